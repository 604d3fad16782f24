#include <fmt/core.h>

#include <utility>

#include "common/names.h"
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

ast::WriteFiles read_write(Message message, Scope& scope) {
  if (message.has("table")) throw message.refusal("table");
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
  // A format that needs no path, such as JDBC, is one that is not built.
  if (write.path.empty() && !is_file_format(write.format)) {
    throw unsupported(fmt::format("writing the format {} without a path", write.format));
  }
  if (write.path.empty()) throw Error(ErrorKind::IllegalArgument, "", "'path' is not specified.");
  return write;
}

std::string parse_view_name(const std::string& text) {
  ast::Name name;
  try {
    name = sql::parse_identifier(text);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Parse) throw;
    throw analysis_error("", fmt::format("Invalid view name: {}.", text));
  }
  if (name.size() != 1) {
    throw analysis_error("TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS",
                         fmt::format("CREATE TEMPORARY VIEW or the corresponding Dataset APIs only accept single-part "
                                     "view names, but got: {}.",
                                     text));
  }
  return name.front();
}

ast::CreateView read_view(Message view, Scope& scope) {
  ast::Name name{parse_view_name(view.text("name"))};
  if (view.flag("is_global")) name.emplace(name.begin(), plan::global_view_database);
  return {plan::view_name(name).value(), read_relation(view.child("input"), scope), view.flag("replace")};
}

}  // namespace

ast::Command read_command(Message command, Scope& scope) {
  const std::string_view kind = command.which("command_type");
  if (kind == "write_operation") return read_write(command.child(kind), scope);
  if (kind == "create_dataframe_view") return read_view(command.child(kind), scope);
  if (kind == "register_function") return ast::RegisterFunction{read_python_function(command.child(kind))};
  if (kind == "register_table_function") return ast::RegisterFunction{read_table_function(command.child(kind))};
  throw command.refusal(kind);
}

}  // namespace firesteel::connect
