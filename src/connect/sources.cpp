// Relations that read or make rows.

#include <fmt/core.h>

#include <utility>

#include "arrow/ipc.h"
#include "common/names.h"
#include "connect/translation.h"
#include "connect/types.h"

namespace firesteel::connect {
namespace {

ast::RelationPtr read_frame(Message frame, Scope& scope) {
  return ast::relation(ast::Analyzed{scope.find_frame(frame.text("relation_id"))});
}

ast::RelationPtr read_range(Message range, Scope& /*scope*/) {
  return ast::relation(ast::Range{range.integer("start"), range.integer("end"), range.integer("step"),
                                  range.optional_integer("num_partitions")});
}

DataType local_schema(std::string_view text) {
  DataType type = parse_schema_text(std::string(text));
  return type.is(TypeId::Struct) ? std::move(type) : DataType::structure({{"value", type}});
}

ast::RelationPtr read_local_data(Message local, Scope& scope) {
  ast::LocalData data;
  if (local.has("schema")) data.schema = local_schema(local.text("schema"));
  const auto [stream, from_list] = local.has("data") ? AttachedData{local.text("data")} : scope.local_data;
  data.from_arrow = !from_list;
  if (!stream.empty()) data.table = std::make_shared<const Table>(arrow::decode(stream));
  if (!data.table && !data.schema) throw invalid_message("local data has neither rows nor a schema");
  return ast::relation(std::move(data));
}

ast::RelationPtr read_uploaded_data(Message uploaded, Scope& scope) {
  ast::LocalData data;
  data.from_arrow = true;
  if (uploaded.has("schemaHash")) data.schema = local_schema(scope.find_blob(uploaded.text("schemaHash")));
  std::shared_ptr<Table> table;
  for (const std::string& hash : uploaded.texts("dataHashes")) {
    const Table piece = arrow::decode(scope.find_blob(hash));
    if (!table) table = std::make_shared<Table>(piece.fields());
    if (piece.fields() != table->fields()) throw invalid_message("the pieces of local data differ in their columns");
    table->append({piece.views(), piece.rows()});
  }
  if (!table) throw invalid_message("local data has no pieces");
  data.table = std::move(table);
  return ast::relation(std::move(data));
}

ast::RelationPtr read_files(Message source) {
  ast::ReadFiles files{source.text("format"), source.texts("paths"), read_options(source)};
  if (auto path = files.options.extract("path")) {
    if (!files.paths.empty()) {
      throw analysis_error("", "There is a 'path' option set and load() is called with path parameters.");
    }
    files.paths.push_back(std::move(path.mapped()));
  }
  if (const std::string& schema = source.text("schema"); !schema.empty()) {
    files.schema = parse_schema_text(schema);
    if (!files.schema->is(TypeId::Struct)) {
      throw analysis_error("INVALID_SCHEMA.NON_STRUCT_TYPE",
                           fmt::format("The input schema \"{}\" is not a valid schema string. The input expression "
                                       "should be evaluated to struct type, but got \"{}\".",
                                       schema, files.schema->sql()));
    }
  }
  return ast::relation(std::move(files));
}

ast::RelationPtr read_table_or_files(Message read, Scope& /*scope*/) {
  if (read.which("read_type") == "data_source") return read_files(read.child("data_source"));
  return ast::relation(ast::NamedTable{sql::parse_identifier(read.child("named_table").text("unparsed_identifier"))});
}

ast::RelationPtr read_parse(Message parse, Scope& scope) {
  const std::string format = ascii_lower(parse.enum_name("format").substr(std::string_view("PARSE_FORMAT_").size()));
  if (format != "csv" && format != "json") throw unsupported(fmt::format("the file format \"{}\"", format));
  ast::ParseText text{format, read_options(parse)};
  if (parse.has("schema")) text.schema = read_type(parse.child("schema"));
  if (text.schema && !text.schema->is(TypeId::Struct)) throw invalid_message("a schema is not a struct");
  return over_input(parse, scope, std::move(text));
}

ast::RelationPtr read_table_function(Message function, Scope& scope) {
  return ast::relation(
      ast::TableFunction{function.text("function_name"), read_expressions(function, "arguments", scope)});
}

constexpr RelationReader readers[] = {
    {"cached_remote_relation", read_frame},
    {"chunked_cached_local_relation", read_uploaded_data},
    {"local_relation", read_local_data},
    {"parse", read_parse},
    {"range", read_range},
    {"read", read_table_or_files},
    {"unresolved_table_valued_function", read_table_function},
};

}  // namespace

std::span<const RelationReader> source_readers() { return readers; }

plan::Properties read_properties(Message owner, std::string_view field) {
  plan::Properties properties;
  for (const Message entry : owner.children(field)) properties[entry.text("key")] = entry.text("value");
  return properties;
}

plan::StorageLevel read_storage_level(Message owner) {
  if (!owner.has("storage_level")) return {};
  const Message level = owner.child("storage_level");
  return {level.flag("use_disk"), level.flag("use_memory"), level.flag("use_off_heap"), level.flag("deserialized"),
          level.integer("replication")};
}

plan::Options read_options(Message owner) {
  plan::Options options;
  for (const auto& [key, value] : read_properties(owner, "options")) {
    const auto [option, is_new] = options.emplace(ascii_lower(key), value);
    // The later one would win, but the message does not keep their order.
    if (option->second != value) throw unsupported(fmt::format("two spellings of the option {}", option->first));
  }
  return options;
}

}  // namespace firesteel::connect
