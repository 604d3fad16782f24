#include "engine/files/write.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/analysis.h"
#include "common/names.h"
#include "engine/duck/row_buffer.h"
#include "engine/files/format.h"
#include "engine/files/paths.h"
#include "engine/files/staged_output.h"
#include "engine/lowering/expression_sql.h"

namespace firesteel::engine {
namespace {

using namespace plan;

struct Layout {
  Columns data;
  Columns folders;
  size_t rows_per_file = SIZE_MAX;
};

Layout split_columns(const Node& plan, const ast::WriteFiles& command, const Settings& settings) {
  const std::vector<std::string>& partition_by = command.partition_by;
  const analyzer::Names names(settings.case_sensitive());
  if (format_name(command.format, settings) != "csv")
    names.require_distinct(analyzer::names_of(fields_of(plan.output)));
  names.require_distinct(partition_by);
  Layout layout{plan.output};
  for (const std::string& name : partition_by) {
    const std::optional<analyzer::NamedColumn> found = names.find({name}, plan.output);
    if (!found)
      throw analysis_error("", fmt::format("Partition column {} not found in schema {}.", analyzer::quoted({name}),
                                           DataType::structure(fields_of(plan.output)).simple_string()));
    layout.folders.push_back(found->column);
    std::erase(layout.data, found->column);
  }
  check_layout(layout.data.size(), fields_of(layout.folders));
  return layout;
}

// The buffered rows as a source for the statement that writes them.
Fragment read_back(Query& query, const RowBuffer& rows, const Texts& names) {
  RowSource source{.rows = rows.rows(), .pieces = 1};
  for (size_t i = 0; i < names.size(); ++i) source.columns.emplace_back(names[i], rows.types()[i]);
  source.open = [&rows, columns = names.size()](size_t /*piece*/) -> PieceReader {
    return [cursor = std::make_shared<RowBuffer::Cursor>(rows), columns](duck::DataChunk& chunk) {
      if (!cursor->next()) return;
      for (size_t i = 0; i < columns; ++i) chunk.GetVector(i).Reference(cursor->chunk().GetVector(i));
    };
  };
  return {query.add(std::move(source)), {}};
}

// Sorts the rows by folder and partition, and makes a file of each run.
void write_runs(Lowering& lowering, Fragment rows, const Layout& layout, const Texts& values, FileWriter& writer,
                StagedOutput& output) {
  ExpressionSql sql(lowering);
  SelectList select;
  select.pass(layout.data).pass(rows.placement);
  std::vector<DataType> types;
  for (const ColumnPtr& column : layout.data) types.push_back(column->field.type);
  std::vector<OrderKey> keys;
  for (const ColumnPtr& column : layout.folders) {
    const ExprPtr text =
        functions::explicit_cast(analyzer::operand_of(column), TypeId::String, CastMode::Ansi, {lowering.settings})
            .expr;
    keys.push_back({select.add(fmt::format("nullif({}, '')", sql.write(*text)))});
    types.emplace_back(TypeId::String);
  }
  const std::optional<ColumnId>& partition = rows.placement.partitions.column;
  keys.push_back({select.add(partition ? column_name(*partition) : "0::INTEGER")});
  types.emplace_back(TypeId::Int);

  Texts columns = values;
  for (const OrderKey& key : keys) columns.push_back(column_name(key.column));
  rows.from = select.from(rows.from);
  RowOrder& order = rows.placement.order;
  order.keys.insert(order.keys.begin(), keys.begin(), keys.end());
  order.arrives = false;
  Texts names;  // of their own, as a column may be written twice
  for (size_t i = 0; i < values.size(); ++i) names.push_back(fmt::format("value{}", i));
  const auto write_run = [&](const Value::List& key, const RowBuffer& run) {
    Texts folder;
    for (size_t i = 0; i < layout.folders.size(); ++i) {
      folder.push_back(
          folder_name({layout.folders[i]->field.name, key[i].is_null() ? std::nullopt : std::optional(key[i].text())}));
    }
    Query query(lowering.query.database(), lowering.query.cancellation());
    writer.write(query, read_back(query, run, names), names,
                 output.create_part(joined(folder, "/"), key.back().integer(), writer.extension()));
  };
  read_runs(lowering.query, final_select(rows, columns), types, keys.size(), layout.rows_per_file, write_run);
}

void write_rows(Lowering& lowering, const Node& plan, const Layout& layout, FileWriter& writer, StagedOutput& output) {
  Fragment rows = lowering.lower(plan, {.order = true, .partition = ends_in_repartition(plan)});
  RowOrder& order = rows.placement.order;
  // A sort for an order that nobody asked for is not worth its time.
  if (!order.arrives && !order.was_asked_for && estimate_rows(plan) > few_rows) order = {};
  Texts values;
  for (const ColumnPtr& column : layout.data) values.push_back(column_name(column->id));
  if (rows.placement.partitions.column || !layout.folders.empty() || layout.rows_per_file != SIZE_MAX) {
    write_runs(lowering, rows, layout, values, writer, output);
    if (!layout.folders.empty() || !output.folders().empty()) return;
    rows.from = "(FROM " + rows.from + " LIMIT 0)";  // A file without rows keeps the schema.
  }
  writer.write(lowering.query, rows, values, output.create_part("", 0, writer.extension()));
}

// Only an overwrite may remove anything, even what appears while it runs.
StagedOutput::Replaces take_replaced(const ast::WriteFiles& command, formats::Options& options,
                                     const Settings& settings) {
  constexpr std::string_view name = "partitionOverwriteMode";
  const std::string mode =
      ascii_lower(options.take(name).value_or(settings.text("spark.sql.sources.partitionOverwriteMode")));
  if (mode != "static" && mode != "dynamic") throw formats::invalid_option(name, "static or dynamic", mode);
  if (command.mode != SaveMode::Overwrite) return StagedOutput::Replaces::Nothing;
  return mode == "dynamic" && !command.partition_by.empty() ? StagedOutput::Replaces::Partitions
                                                            : StagedOutput::Replaces::Everything;
}

}  // namespace

void check_layout(size_t data_columns, std::span<const Field> partition_columns) {
  for (const Field& field : partition_columns) {
    if (!field.type.is_nested() && !field.type.is(TypeId::Null) && !field.type.is(TypeId::Variant)) continue;
    throw analysis_error("INVALID_PARTITION_COLUMN_DATA_TYPE",
                         fmt::format("Cannot use \"{}\" for partition column.", field.type.sql()));
  }
  if (data_columns > 0) return;
  if (partition_columns.empty())
    throw analysis_error("EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE", "A DataFrame without columns cannot be written.");
  throw analysis_error("ALL_PARTITION_COLUMNS_NOT_ALLOWED", "Cannot use all columns for partition columns.");
}

Written write_files(Lowering& lowering, const Node& plan, const ast::WriteFiles& command) {
  for (const ColumnPtr& column : plan.output) {
    if (!column->field.type.contains(TypeId::CalendarInterval)) continue;
    throw analysis_error("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
                         fmt::format("The datasource doesn't support the column {} of the type \"{}\".",
                                     quoted_name(column->field.name), column->field.type.sql()));
  }
  Layout layout = split_columns(plan, command, lowering.settings);
  formats::Options options(command.options);
  const std::unique_ptr<FileWriter> writer =
      make_writer(command.format, fields_of(layout.data), options, lowering.settings);
  const std::string path_option = options.take("path").value_or("");
  const std::string target = absolute_path(command.path.empty() ? path_option : command.path);
  const StagedOutput::Replaces replaces = take_replaced(command, options, lowering.settings);
  const int64_t most_rows =
      options.take_integer("maxRecordsPerFile", lowering.settings.number("spark.sql.files.maxRecordsPerFile"));
  if (most_rows > 0) layout.rows_per_file = most_rows;
  refuse_other_options(options, fmt::format("the {} writer", format_name(command.format, lowering.settings)));
  const Cancellation& cancellation = lowering.query.cancellation();
  try {
    const bool needs_new_path = command.mode == SaveMode::Ignore || command.mode == SaveMode::ErrorIfExists;
    if (needs_new_path && is_taken(*file_system(target, lowering.settings, cancellation), target)) {
      if (command.mode == SaveMode::Ignore) return {target};
      throw analysis_error(
          "PATH_ALREADY_EXISTS",
          fmt::format("Path {} already exists. Set mode as \"overwrite\" to overwrite the existing path.",
                      qualified(target)));
    }
    StagedOutput output(target, replaces, lowering.settings, cancellation);
    write_rows(lowering, plan, layout, *writer, output);
    output.commit();
    return {target, output.folders()};
  } catch (const formats::FileError& failure) {
    throw Error(ErrorKind::Execution, "TASK_WRITE_FAILED",
                fmt::format("Cannot write to {}: {}", target, failure.reason()));
  }
}

}  // namespace firesteel::engine
