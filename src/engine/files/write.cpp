#include "engine/files/write.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/analysis.h"
#include "common/names.h"
#include "engine/files/format.h"
#include "engine/files/paths.h"
#include "engine/files/row_files.h"

namespace firesteel::engine {
namespace {

using namespace plan;

FileLayout split_columns(const Node& plan, const ast::WriteFiles& command, const Settings& settings) {
  const std::vector<std::string>& partition_by = command.partition_by;
  const analyzer::Names names(settings.case_sensitive());
  if (format_name(command.format, settings) != "csv")
    names.require_distinct(analyzer::names_of(fields_of(plan.output)));
  names.require_distinct(partition_by);
  FileLayout layout{plan.output};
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
  FileLayout layout = split_columns(plan, command, lowering.settings);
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
