#include <fmt/core.h>

#include <utility>

#include "common/names.h"
#include "common/needs_jvm.h"
#include "connect/translation.h"
#include "plan/view_names.h"

namespace firesteel::connect {
namespace {

plan::SaveMode read_save_mode(Message write) {
  const std::string_view mode = write.enum_name("mode");
  if (mode == "SAVE_MODE_UNSPECIFIED" || mode == "SAVE_MODE_ERROR_IF_EXISTS") return plan::SaveMode::ErrorIfExists;
  if (mode == "SAVE_MODE_APPEND") return plan::SaveMode::Append;
  if (mode == "SAVE_MODE_OVERWRITE") return plan::SaveMode::Overwrite;
  if (mode == "SAVE_MODE_IGNORE") return plan::SaveMode::Ignore;
  throw write.refusal("mode");
}

bool is_file_format(const std::string& format) {
  const std::string name = ascii_lower(format);
  return name.empty() || name == "parquet" || name == "csv" || name == "json" || name == "text" || name == "orc";
}

plan::Buckets read_buckets(Message write) {
  plan::Buckets buckets{.sort_columns = write.texts("sort_column_names")};
  if (write.has("bucket_by")) {
    const Message by = write.child("bucket_by");
    buckets.count = by.integer("num_buckets");
    buckets.columns = by.texts("bucket_column_names");
  } else if (!buckets.sort_columns.empty()) {
    throw analysis_error("SORT_BY_WITHOUT_BUCKETING", "sortBy must be used together with bucketBy.");
  }
  return buckets;
}

void refuse_buckets(Message write, std::string_view method) {
  if (!read_buckets(write).columns.empty())
    throw analysis_error("", fmt::format("'{}' does not support bucketBy right now.", method));
}

ast::Insert read_insert(Message write, const std::string& table, Scope& scope) {
  refuse_buckets(write, "insertInto");
  if (!write.texts("partitioning_columns").empty()) {
    throw analysis_error(
        "PARTITION_BY_NOT_ALLOWED_WITH_INSERT_INTO",
        fmt::format("partitionBy() cannot be used with insertInto(). Partition columns for table {} are "
                    "determined by the table definition.",
                    table));
  }
  // Spark goes by the table's own.
  write.skip("source");
  write.skip("options");
  return {sql::parse_identifier(table), read_relation(write.child("input"), scope),
          read_save_mode(write) == plan::SaveMode::Overwrite};
}

ast::CatalogCommand read_table_write(Message write, Scope& scope) {
  const Message table = write.child("table");
  const std::string& name = table.text("table_name");
  if (table.enum_name("save_method") == "TABLE_SAVE_METHOD_INSERT_INTO") return read_insert(write, name, scope);
  return ast::CreateTable{sql::parse_identifier(name),
                          read_save_mode(write),
                          {.format = write.text("source"),
                           .options = read_properties(write, "options"),
                           .buckets = read_buckets(write),
                           .cluster_by = write.texts("clustering_columns")},
                          write.texts("partitioning_columns"),
                          read_relation(write.child("input"), scope)};
}

// Spark's own catalog lets writeTo do nothing but create a table.
ast::CatalogCommand read_write_to(Message write, Scope& scope) {
  ast::CreateTable create{.name = sql::parse_identifier(write.text("table_name")),
                          .table = {.properties = read_properties(write, "table_properties"),
                                    .format = write.text("provider"),
                                    .options = read_properties(write, "options"),
                                    .cluster_by = write.texts("clustering_columns")},
                          .query = read_relation(write.child("input"), scope)};
  for (const ast::ExprPtr& key : read_expressions(write, "partitioning_columns", scope)) {
    const auto* column = key->as<ast::Column>();
    if (column == nullptr || column->name.size() != 1) throw unsupported("partitioning by anything but a column");
    create.partition_by.push_back(column->name[0]);
  }
  if (!is_file_format(create.table.format))
    throw unsupported(fmt::format("the file format \"{}\"", create.table.format));
  write.skip("overwrite_condition");
  const std::string_view mode = write.enum_name("mode");
  if (mode == "MODE_CREATE") return create;
  return ast::ImpossibleOperation{create.name, mode.ends_with("REPLACE") ? "REPLACE TABLE AS SELECT" : "writeTo"};
}

ast::WriteFiles read_write(Message message, Scope& scope) {
  refuse_buckets(message, "save");
  message.skip("clustering_columns");  // Spark's files do not show them either.
  ast::WriteFiles write{read_relation(message.child("input"), scope),
                        message.text("source"),
                        message.text("path"),
                        read_save_mode(message),
                        read_options(message),
                        message.texts("partitioning_columns")};
  if (auto path = write.options.extract("path")) {
    if (message.has("path")) {
      throw analysis_error("", "There is a 'path' option set and save() is called with a path parameter.");
    }
    write.path = std::move(path.mapped());
  }
  // A format that needs no path, such as JDBC, is a connector.
  if (write.path.empty() && !is_file_format(write.format)) {
    throw needs_jvm(fmt::format("the data source \"{}\"", write.format));
  }
  if (write.path.empty()) throw Error(ErrorKind::IllegalArgument, "", "'path' is not specified.");
  return write;
}

ast::Name parse_view_name(const std::string& text) {
  try {
    return sql::parse_identifier(text);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Parse) throw;
    throw analysis_error("", fmt::format("Invalid view name: {}.", text));
  }
}

ast::CreateView read_view(Message view, Scope& scope) {
  return {plan::temporary_view_name(parse_view_name(view.text("name")), view.flag("is_global")),
          read_relation(view.child("input"), scope), view.flag("replace")};
}

}  // namespace

sql::Statement read_command(Message command, Scope& scope) {
  const std::string_view kind = command.which("command_type");
  if (kind == "write_operation") {
    const Message write = command.child(kind);
    return write.has("table") ? sql::Statement(read_table_write(write, scope)) : read_write(write, scope);
  }
  if (kind == "write_operation_v2") return read_write_to(command.child(kind), scope);
  if (kind == "create_dataframe_view") return read_view(command.child(kind), scope);
  if (kind == "register_function") return ast::RegisterFunction{read_python_function(command.child(kind))};
  if (kind == "register_table_function") return ast::RegisterFunction{read_table_function(command.child(kind))};
  throw command.refusal(kind);
}

}  // namespace firesteel::connect
