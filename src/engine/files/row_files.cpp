#include "engine/files/row_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "engine/files/in_parallel.h"
#include "engine/files/paths.h"
#include "engine/files/scatter.h"
#include "engine/lowering/expression_sql.h"
#include "engine/lowering/placed_rows.h"
#include "functions/functions.h"

namespace firesteel::engine {
namespace {

using namespace plan;

// The buffered rows as a source, whose first columns get these names.
Fragment read_back(Query& query, const std::vector<RowBuffer>& pieces, const Texts& names, const Needs& needs) {
  RowSource source{.rows = 0, .pieces = pieces.size()};
  for (size_t i = 0; i < names.size(); ++i) source.columns.emplace_back(names[i], pieces[0].types()[i]);
  std::vector<RowRun> runs;
  for (const RowBuffer& piece : pieces) {
    runs.push_back({.ordinal = static_cast<int64_t>(source.rows)});
    source.rows += piece.rows();
  }
  const PlaceColumns place(source, needs, {});
  source.open = [&pieces, runs, place, columns = names.size()](size_t piece) -> PieceReader {
    const auto cursor = std::make_shared<RowBuffer::Cursor>(pieces[piece]);
    return place.reader(runs[piece], [cursor, columns](duck::DataChunk& chunk) -> size_t {
      if (!cursor->next()) return 0;
      for (size_t i = 0; i < columns; ++i) chunk.GetVector(i).Reference(cursor->chunk().GetVector(i));
      return cursor->chunk().GetRowCount();
    });
  };
  return {query.add(std::move(source)), place.placement()};
}

// Makes a file for each key: the values of the folder columns, and then the partition.
class KeyedFiles {
 public:
  KeyedFiles(Lowering& lowering, const FileLayout& layout, FileWriter& writer, StagedOutput& output)
      : lowering_(lowering), layout_(layout), writer_(writer), output_(output) {
    // Names of their own, as a column may be written twice.
    for (const ColumnPtr& column : layout.data) {
      names_.push_back(column_name(new_column_id()));
      types_.push_back(column->field.type);
    }
    for (const ColumnPtr& column : layout.folders) {
      types_.push_back(column->field.type.is(TypeId::Binary) ? TypeId::String : column->field.type);
      keys_.push_back({new_column_id()});
    }
    types_.emplace_back(TypeId::Int);
    keys_.push_back({new_column_id()});
    for (const OrderKey& key : keys_) names_.push_back(column_name(key.column));
  }

  void write(Fragment rows) {
    const bool has_keys = !layout_.folders.empty() || rows.placement.partitions.column;
    rows.from = with_keys(rows);
    if (!has_keys) return write_runs(rows);
    if (!rows.placement.order.arrives || layout_.rows_per_file != SIZE_MAX) return write_runs(sorted(rows));
    Scattered scattered = scatter_rows(lowering_.query, final_select(rows, names_), types_, keys_.size());
    write_files(std::exchange(scattered.groups, {}));
    if (!scattered.rest.empty())
      write_runs(sorted(read_back(lowering_.query, scattered.rest, names_, {.order = true})));
  }

 private:
  std::string with_keys(const Fragment& rows) const {
    Texts values;
    for (const ColumnPtr& column : layout_.data) values.push_back(column_name(column->id));
    for (const ColumnPtr& column : layout_.folders) values.push_back(key_sql(*column));
    const std::optional<ColumnId>& partition = rows.placement.partitions.column;
    values.push_back(partition ? column_name(*partition) : "0::INTEGER");
    for (size_t i = 0; i < values.size(); ++i) values[i] += " AS " + names_[i];
    for (const OrderKey& key : rows.placement.order.keys) values.push_back(column_name(key.column));
    return fmt::format("(SELECT {} FROM {})", joined(values), rows.from);
  }

  // The empty string has the folder of null.
  std::string key_sql(const Column& column) const {
    const DataType& type = column.field.type;
    if (!type.is(TypeId::String) && !type.is(TypeId::Binary)) return column_name(column.id);
    return fmt::format("nullif({}, '')", ExpressionSql(lowering_).write(*as_text(column.ref)));
  }

  ExprPtr as_text(const ExprPtr& value) const {
    return functions::explicit_cast({value}, TypeId::String, CastMode::Ansi, {lowering_.settings}).expr;
  }

  Fragment sorted(Fragment rows) const {
    RowOrder& order = rows.placement.order;
    order.keys.insert(order.keys.begin(), keys_.begin(), keys_.end());
    order.arrives = false;
    return rows;
  }

  // For rows whose equal keys are neighbours. Several files are written together, so that small ones use all cores.
  void write_runs(const Fragment& rows) {
    constexpr size_t most_waiting = 64;
    const bool is_limited = layout_.rows_per_file != SIZE_MAX;
    std::vector<KeyedRows> waiting;
    size_t pieces = 0;
    const auto add = [&](const Value::List& key, RowBuffer run) {
      if (waiting.empty() || is_limited || waiting.back().key != key) {
        if (pieces >= most_waiting) write_files(std::exchange(waiting, {}));
        if (waiting.empty()) pieces = 0;
        waiting.push_back({key});
      }
      waiting.back().pieces.push_back(std::move(run));
      ++pieces;
    };
    read_runs(lowering_.query, final_select(rows, names_), types_, keys_.size(),
              is_limited ? layout_.rows_per_file : rows_per_piece, add);
    write_files(std::move(waiting));
  }

  void write_files(std::vector<KeyedRows> groups) {
    std::vector<std::unique_ptr<formats::ByteSink>> files;
    files.reserve(groups.size());
    for (const KeyedRows& group : groups)
      files.push_back(output_.create_part(folder_of(group.key), group.key.back().integer(), writer_.extension()));
    const Texts values(names_.begin(), names_.begin() + std::ssize(layout_.data));
    const size_t threads = std::max<size_t>(std::thread::hardware_concurrency(), output_.concurrency());
    in_parallel(groups.size(), threads, [&](size_t i) {
      const std::vector<RowBuffer> pieces = std::move(groups[i].pieces);
      Query query(lowering_.query.database(), lowering_.query.cancellation());
      writer_.write(query, read_back(query, pieces, values, {}), values, std::move(files[i]));
    });
  }

  std::string folder_of(const Value::List& key) const {
    Texts parts;
    for (size_t i = 0; i < layout_.folders.size(); ++i) {
      PartitionFolder folder{layout_.folders[i]->field.name};
      if (!key[i].is_null())
        folder.value = as_text(literal(types_[layout_.data.size() + i], key[i]))->as<Literal>()->value.text();
      parts.push_back(folder_name(folder));
    }
    return joined(parts, "/");
  }

  Lowering& lowering_;
  const FileLayout& layout_;
  FileWriter& writer_;
  StagedOutput& output_;
  Texts names_;  // of the values, and then of the keys
  std::vector<DataType> types_;
  std::vector<OrderKey> keys_;
};

}  // namespace

void write_rows(Lowering& lowering, const Node& plan, const FileLayout& layout, FileWriter& writer,
                StagedOutput& output) {
  Fragment rows = lowering.lower(plan, {.order = true, .partition = ends_in_repartition(plan)});
  RowOrder& order = rows.placement.order;
  // A sort for an order that nobody asked for is not worth its time.
  if (!order.arrives && !order.was_asked_for && estimate_rows(plan) > few_rows) order = {};
  if (rows.placement.partitions.column || !layout.folders.empty() || layout.rows_per_file != SIZE_MAX) {
    KeyedFiles(lowering, layout, writer, output).write(rows);
    if (!layout.folders.empty() || !output.folders().empty()) return;
    rows.from = "(FROM " + rows.from + " LIMIT 0)";  // A file without rows keeps the schema.
  }
  Texts values;
  for (const ColumnPtr& column : layout.data) values.push_back(column_name(column->id));
  writer.write(lowering.query, rows, values, output.create_part("", 0, writer.extension()));
}

}  // namespace firesteel::engine
