#include <fmt/core.h>

#include <algorithm>

#include "engine/files/format.h"
#include "engine/insight/recording.h"
#include "engine/lowering/expression_sql.h"

namespace firesteel::engine {
namespace {

using namespace plan;

struct FilePartitions {
  int32_t first;
  int64_t rows_each;    // of a file that is split
  int64_t rows_before;  // of other files in its first partition
};

// Spark's rule: small files share a partition, and a large one is split, so that each core has some.
std::vector<FilePartitions> assign_partitions(const FileSet& files, const FileRows& rows, const Settings& settings,
                                              int64_t& count) {
  const int64_t open_cost = settings.number("spark.sql.files.openCostInBytes");
  const int64_t cores = settings.default_parallelism();
  int64_t total = 0;
  for (const DataFile& file : files.files) total += static_cast<int64_t>(file.size) + open_cost;
  const int64_t most = std::max<int64_t>(
      1, std::min(settings.number("spark.sql.files.maxPartitionBytes"), std::max(open_cost, total / cores)));

  std::vector<FilePartitions> assigned;
  int64_t filled = most;
  int64_t rows_before = 0;
  count = 0;
  for (const DataFile& file : files.files) {
    const auto size = static_cast<int64_t>(file.size);
    const FileExtent& extent = rows.extents[assigned.size()];
    const int64_t needed = extent.split == FileExtent::Split::Never ? 1 : (size + most - 1) / most;
    int64_t splits = needed;
    if (splits > cores) splits = (splits + cores - 1) / cores * cores;  // so that no core idles in the last round
    if (filled + size > most) {
      ++count;
      filled = rows_before = 0;
    }
    const bool is_exact = extent.split == FileExtent::Split::AtOffsets && splits == needed;
    const int64_t rows_each = is_exact ? most : static_cast<int64_t>(extent.row_end) / splits + 1;
    assigned.push_back({static_cast<int32_t>(count - 1), splits == 1 ? INT64_MAX : rows_each, rows_before});
    rows_before += static_cast<int64_t>(extent.row_end);
    count += splits - 1;
    filled += size + open_cost;
  }
  return assigned;
}

// SQL for the value that belongs to the row's file.
std::string by_file(ExpressionSql& sql, const FileRows& rows, const DataType& type,
                    const std::function<Value(size_t)>& value_of) {
  const auto values = std::make_shared<OwnedColumn>(type, rows.extents.size());
  for (size_t file = 0; file < values->rows(); ++file) write_value(type, value_of(file), *values, file);
  const auto look_up = [type, values, view = values->view()](const Batch& batch, ColumnWriter& result) {
    for (size_t row = 0; row < batch.rows; ++row)
      copy_rows(type, view, batch.columns[0].at<int64_t>(row), result, row, 1);
  };
  return sql.native(look_up, {TypeId::Long}, {rows.file}, type, Purity::Infallible);
}

Placement place_rows(Lowering& lowering, const FileSet& files, const FileRows& rows, const Needs& needs,
                     SelectList& select) {
  ExpressionSql sql(lowering);
  Placement placement;
  if (needs.order)
    placement.order.keys = {
        {.column = select.add(fmt::format("({} << 40) | {}", rows.file, rows.row)), .is_ordinal = true}};
  if (needs.file_name) {
    placement.file_name = select.add(
        by_file(sql, rows, TypeId::String, [&](size_t file) { return Value{file_uri(files.files[file].path)}; }));
  }
  const std::vector<FilePartitions> assigned =
      assign_partitions(files, rows, lowering.settings, placement.partitions.count);
  const auto add_column = [&](TypeId type, auto value_of) {
    const auto fill = [assigned, value_of](const Batch& batch, ColumnWriter& result) {
      for (size_t row = 0; row < batch.rows; ++row) {
        const auto value = value_of(assigned[batch.columns[0].at<int64_t>(row)], batch.columns[1].at<int64_t>(row));
        result.cells<std::remove_const_t<decltype(value)>>()[row] = value;
      }
    };
    return select.add(sql.native(fill, {TypeId::Long, TypeId::Long}, {rows.file, rows.row}, type, Purity::Infallible));
  };
  if (needs.partition && placement.partitions.count > 1) {
    placement.partitions.column = add_column(TypeId::Int, [](const FilePartitions& file, int64_t row) {
      return file.first + static_cast<int32_t>(row / file.rows_each);
    });
  }
  const auto counts_rows = [](const FileExtent& extent) { return extent.split == FileExtent::Split::Evenly; };
  if (needs.index && std::ranges::all_of(rows.extents, counts_rows)) {
    placement.index = add_column(
        TypeId::Long, [](const FilePartitions& file, int64_t row) { return file.rows_before + row % file.rows_each; });
  }
  return placement;
}

}  // namespace

Fragment lower(Lowering& lowering, const Node& node, const FileScan& scan, const Needs& needs) {
  const FileSet& files = *scan.files;
  SelectList select;
  if (files.files.empty()) {
    for (const ColumnPtr& column : node.output) select.define(column->id, "NULL::" + type_sql(column->field.type));
    return {select.from("range(0)"), {}};
  }
  std::vector<size_t> data_fields;
  std::vector<size_t> partition_fields;
  for (const ColumnPtr& column : node.output) {
    const size_t field = std::ranges::find(scan.columns, column->id) - scan.columns.begin();
    (field < files.data_fields.size() ? data_fields : partition_fields).push_back(field);
  }
  formats::Options options(files.options);
  const FileRows rows = make_reader(files.format, options, lowering.settings)->scan(lowering, files, data_fields);
  recorded::files(files, rows.extents);
  for (size_t i = 0; i < data_fields.size(); ++i) select.define(scan.columns[data_fields[i]], rows.values[i]);
  ExpressionSql sql(lowering);
  for (const size_t field : partition_fields) {
    const size_t level = field - files.data_fields.size();
    const auto value_of = [&](size_t file) { return files.files[file].partition_values[level]; };
    select.define(scan.columns[field], by_file(sql, rows, files.partition_fields[level].type, value_of));
  }
  const Placement placement = place_rows(lowering, files, rows, needs, select);
  return {select.from(rows.from), placement};
}

PlanPtr prune_files(Lowering& lowering, const PlanPtr& scan, const Exprs& conditions) {
  const FileScan& all = *scan->as<FileScan>();
  const FileSet& files = *all.files;
  std::vector<ColumnId> ids(all.columns.begin() + std::ssize(files.data_fields), all.columns.end());
  const ColumnSet partition_ids(ids.begin(), ids.end());
  Exprs on_folders;
  std::ranges::copy_if(conditions, std::back_inserter(on_folders), [&](const ExprPtr& condition) {
    return condition->has(HasColumn) && !condition->has(Nondeterministic | HasSubquery) &&
           uses_only(condition, partition_ids);
  });
  if (on_folders.empty()) return scan;

  // The same conditions, on a table with a row for each file.
  std::vector<Field> fields = files.partition_fields;
  fields.push_back({"file", TypeId::Long, false});
  ids.push_back(new_column_id());
  const auto table = std::make_shared<Table>(fields);
  table->grow(files.files.size());
  Node folders{.kind = LocalScan{table, ids, 1}};
  for (size_t i = 0; i < fields.size(); ++i) {
    folders.output.push_back(make_column(ids[i], fields[i]));
    for (size_t file = 0; file < files.files.size(); ++file) {
      const Value::List& values = files.files[file].partition_values;
      write_value(fields[i].type, i < values.size() ? values[i] : Value{static_cast<int64_t>(file)}, table->column(i),
                  file);
    }
  }
  const Node filter{
      .kind = Filter{}, .inputs = {make_node(folders)}, .exprs = on_folders, .output = {folders.output.back()}};
  const auto kept = std::make_shared<FileSet>(files);
  kept->files.clear();
  lowering.query.read(lowering.statement(filter), {{TypeId::Long}}, [&](const Batch& batch) {
    for (size_t row = 0; row < batch.rows; ++row) kept->files.push_back(files.files[batch.columns[0].at<int64_t>(row)]);
  });
  return make_node({.kind = FileScan{kept, all.columns}, .output = scan->output});
}

}  // namespace firesteel::engine
