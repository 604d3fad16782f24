// Relations without input.

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "analyzer/python_functions.h"
#include "analyzer/scope.h"
#include "common/names.h"
#include "plan/stored_table.h"

namespace firesteel::analyzer {
namespace {

using namespace plan;

Columns new_columns(std::span<const Field> fields) {
  Columns columns;
  for (const Field& field : fields) columns.push_back(make_column(new_column_id(), field));
  return columns;
}

std::vector<ColumnId> id_list(const Columns& columns) {
  std::vector<ColumnId> ids;
  for (const ColumnPtr& column : columns) ids.push_back(column->id);
  return ids;
}

PlanPtr local_scan(std::shared_ptr<const Table> table, std::span<const Field> fields,
                   std::optional<int64_t> partitions) {
  Columns columns = new_columns(fields);
  return make_node({.kind = LocalScan{std::move(table), id_list(columns), partitions}, .output = std::move(columns)});
}

std::vector<Field> inline_table_fields(const Analysis& analysis, const std::vector<std::vector<Operand>>& rows) {
  std::vector<Field> fields;
  for (size_t i = 0; i < rows[0].size(); ++i) {
    fields.push_back({rows[0][i].name.value_or(fmt::format("col{}", i + 1)), TypeId::Null, false});
  }
  for (const std::vector<Operand>& row : rows) {
    if (row.size() != fields.size()) {
      throw analysis_error(
          "INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH",
          fmt::format("Inline table expected {} columns but found {} columns.", fields.size(), row.size()));
    }
    for (size_t i = 0; i < row.size(); ++i) {
      const std::optional<DataType> wider = wider_without_text(analysis, fields[i].type, row[i].expr->type);
      if (!wider) {
        throw analysis_error(
            "INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE",
            fmt::format("Found incompatible types in the column {} for inline table.", quoted_name(fields[i].name)));
      }
      fields[i].type = *wider;
      fields[i].nullable = fields[i].nullable || row[i].expr->nullable;
    }
  }
  return fields;
}

PlanPtr range_function(Analysis& analysis, const ast::Exprs& arguments) {
  Scope scope(analysis, resolve(analysis, ast::OneRow{}));
  std::vector<int64_t> numbers;
  for (const Operand& argument : scope.resolve_all(arguments)) {
    const Operand number{functions::implicit_cast(argument.expr, TypeId::Long, analysis.context), argument.text};
    const Value value = scope.constant(number, "An argument of range");
    if (value.is_null()) throw analysis_error("UNEXPECTED_INPUT_TYPE", "An argument of range must not be null.");
    numbers.push_back(value.integer());
  }
  if (numbers.empty() || numbers.size() > 4) {
    throw analysis_error("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "The `range` requires 1 to 4 parameters.");
  }
  if (numbers.size() == 1) numbers.insert(numbers.begin(), 0);
  return resolve(analysis, ast::Range{numbers[0], numbers[1], numbers.size() > 2 ? numbers[2] : 1,
                                      numbers.size() > 3 ? std::optional(numbers[3]) : std::nullopt});
}

}  // namespace

PlanPtr resolve(Analysis& /*analysis*/, const ast::Analyzed& analyzed) { return analyzed.plan; }

PlanPtr resolve(Analysis& analysis, const ast::Range& range) {
  const int64_t partitions = range.partitions.value_or(analysis.settings.default_parallelism());
  if (range.step == 0) throw Error(ErrorKind::IllegalArgument, "", "requirement failed: step (0) cannot be 0");
  if (partitions < 1) throw Error(ErrorKind::IllegalArgument, "", "Positive number of partitions required");
  const Int128 span = Int128{range.end} - range.start;
  const Int128 rows = std::max<Int128>(0, (span + range.step + (range.step > 0 ? -1 : 1)) / range.step);
  if (rows > std::numeric_limits<int64_t>::max()) throw unsupported("a range of 2^63 rows or more");
  return make_node({.kind = Range{range.start, range.step, static_cast<int64_t>(rows), partitions},
                    .output = {make_column(new_column_id(), {"id", TypeId::Long, false})}});
}

PlanPtr resolve(Analysis& analysis, const ast::LocalData& data) {
  const auto partitions = data.from_arrow ? std::nullopt : std::optional(analysis.settings.default_parallelism());
  if (!data.schema) return local_scan(data.table, data.table->fields(), partitions);
  const std::span<const Field> declared = data.schema->fields();
  if (!data.table) {
    return local_scan(std::make_shared<Table>(std::vector(declared.begin(), declared.end())), declared, partitions);
  }
  const std::vector<Field>& sent = data.table->fields();
  if (sent.size() != declared.size()) {
    throw analysis_error("",
                         fmt::format("The schema has {} columns, but the data has {}.", declared.size(), sent.size()));
  }
  const auto fits = [](const Field& a, const Field& b) { return a.type.same_shape(b.type); };
  if (std::ranges::equal(sent, declared, fits)) return local_scan(data.table, declared, partitions);

  Node node{.kind = Project{Project::Scope::Closed}, .inputs = {local_scan(data.table, sent, partitions)}};
  node.output = node.defined = new_columns(declared);
  for (const ColumnPtr& column : node.input()->output) {
    const DataType& type = declared[node.exprs.size()].type;
    node.exprs.push_back(
        functions::explicit_cast(operand_of(column), type.as_nullable(), CastMode::Ansi, analysis.context).expr);
  }
  return make_node(std::move(node));
}

PlanPtr resolve(Analysis& /*analysis*/, const ast::OneRow& /*one_row*/) {
  auto table = std::make_shared<Table>(std::vector<Field>());
  table->grow(1);
  return local_scan(std::move(table), {}, 1);
}

PlanPtr resolve(Analysis& analysis, const ast::Values& values) {
  Scope scope(analysis, resolve(analysis, ast::OneRow{}));
  std::vector<std::vector<Operand>> rows;
  for (const ast::Exprs& row : values.rows) rows.push_back(scope.resolve_all(row));
  auto table = std::make_shared<Table>(inline_table_fields(analysis, rows));
  for (const std::vector<Operand>& row : rows) {
    const size_t index = table->grow(1);
    for (size_t i = 0; i < row.size(); ++i) {
      const DataType& type = table->fields()[i].type;
      const Operand value{functions::implicit_cast(row[i].expr, type, analysis.context), row[i].text};
      write_value(type, scope.constant(value, "A value of an inline table"), table->column(i), index);
    }
  }
  return local_scan(table, table->fields(), std::nullopt);
}

PlanPtr resolve(Analysis& analysis, const ast::ReadFiles& read) { return scan_of(analysis.catalog.open_files(read)); }

PlanPtr scan_of(const std::shared_ptr<const FileSet>& files) {
  std::vector<Field> fields = files->data_fields;
  fields.insert(fields.end(), files->partition_fields.begin(), files->partition_fields.end());
  const Columns columns = new_columns(fields);
  Columns shown;
  for (const size_t field : files->shown_fields) shown.push_back(columns[field]);
  return make_node({.kind = FileScan{files, id_list(columns)}, .output = std::move(shown)});
}

PlanPtr resolve(Analysis& analysis, const ast::NamedTable& table) {
  const auto& queries = analysis.named_queries;
  const auto query = std::find_if(queries.rbegin(), queries.rend(), [&](const auto& named) {
    return table.name.size() == 1 && analysis.names.match(named.first, table.name[0]);
  });
  if (query != queries.rend() && !query->second) {
    throw analysis_error("INVALID_RECURSIVE_CTE",
                         fmt::format("Invalid recursive definition of {}. It must be a UNION ALL whose first part does "
                                     "not refer to it.",
                                     quoted(table.name)));
  }
  if (query != queries.rend()) return qualified_as({table.name[0]}, query->second);
  PlanPtr plan = analysis.catalog.table(table.name);
  if (!plan) throw table_not_found(table.name);
  return plan;
}

PlanPtr resolve(Analysis& analysis, const ast::TableFunction& function) {
  if (PlanPtr rows = call_python_table_function(analysis, function)) return rows;
  if (ascii_lower(function.name) == "range") return range_function(analysis, function.arguments);
  return resolve(analysis, ast::LateralView{ast::call(function.name, function.arguments)},
                 resolve(analysis, ast::OneRow{}));
}

}  // namespace firesteel::analyzer
