#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "connect/translation.h"
#include "connect/types.h"

namespace firesteel::connect {
namespace {

ast::ExprPtr read_child(Message owner, std::string_view field, Scope& scope) {
  return read_expression(owner.child(field), scope);
}

ast::ExprPtr read_attribute(Message attribute, Scope& /*scope*/) {
  return ast::make(ast::Column{sql::parse_column_name(attribute.text("unparsed_identifier")),
                               attribute.optional_integer("plan_id")});
}

ast::ExprPtr read_star(Message star, Scope& /*scope*/) {
  ast::Name qualifier;
  if (star.has("unparsed_target")) {
    const std::string_view target = star.text("unparsed_target");
    if (!target.ends_with(".*")) throw invalid_message("the target of a star does not end in .*");
    qualifier = sql::parse_column_name(target.substr(0, target.size() - 2));
  }
  return ast::make(ast::Star{std::move(qualifier), star.optional_integer("plan_id")});
}

// Only what stands in backticks is a pattern.
ast::ExprPtr read_regex(Message regex, Scope& /*scope*/) {
  const std::string& name = regex.text("col_name");
  const std::optional<int64_t> plan_id = regex.optional_integer("plan_id");
  if (name.size() < 3 || !name.ends_with('`')) return ast::make(ast::Column{sql::parse_column_name(name), plan_id});
  if (!name.starts_with('`')) throw unsupported("colRegex with a table's name");
  return ast::make(ast::ColumnsMatching{name.substr(1, name.size() - 2)});
}

// What zipWithIndex adds: the number of each row, from 0 and without gaps.
ast::ExprPtr row_index() {
  const ast::Over in_order{{}, {ast::make(ast::Sorted{}, {ast::call("monotonically_increasing_id")})}};
  const ast::ExprPtr one = ast::literal(TypeId::Long, {int64_t{1}});
  return ast::call("-", {ast::make(in_order, {ast::call("row_number")}), one});
}

ast::ExprPtr read_function(Message function, Scope& scope) {
  function.skip("is_internal");
  if (function.text("function_name") == "distributed_sequence_id") return row_index();
  return ast::make(ast::Call{function.text("function_name"), function.flag("is_distinct")},
                   read_expressions(function, "arguments", scope));
}

ast::ExprPtr read_call_by_name(Message call, Scope& scope) {
  const std::string& text = call.text("function_name");
  const ast::Name name = sql::parse_identifier(text);
  if (name.size() != 1) throw unsupported("the qualified function name " + text);
  return ast::call(name.front(), read_expressions(call, "arguments", scope));
}

ast::ExprPtr read_python_call(Message call, Scope& scope) {
  return ast::make(ast::PythonCall{read_python_function(call)}, read_expressions(call, "arguments", scope));
}

ast::ExprPtr read_named_argument(Message argument, Scope& scope) {
  return ast::make(ast::NamedArgument{argument.text("key")}, {read_child(argument, "value", scope)});
}

ast::ExprPtr read_sql(Message text, Scope& scope) {
  return sql::parse_expression(text.text("expression"), scope.settings);
}

plan::CastMode read_cast_mode(Message cast) {
  const std::string_view mode = cast.enum_name("eval_mode");
  if (mode == "EVAL_MODE_UNSPECIFIED") return plan::CastMode::Session;
  if (mode == "EVAL_MODE_LEGACY") return plan::CastMode::Legacy;
  if (mode == "EVAL_MODE_ANSI") return plan::CastMode::Ansi;
  if (mode == "EVAL_MODE_TRY") return plan::CastMode::Try;
  throw cast.refusal("eval_mode");
}

ast::ExprPtr read_cast(Message cast, Scope& scope) {
  DataType type = cast.has("type") ? read_type(cast.child("type")) : sql::parse_data_type(cast.text("type_str"));
  return ast::make(ast::Cast{std::move(type), read_cast_mode(cast)}, {read_child(cast, "expr", scope)});
}

ast::ExprPtr read_extract(Message extract, Scope& scope) {
  return ast::make(ast::Extract{}, {read_child(extract, "child", scope), read_child(extract, "extraction", scope)});
}

ast::ExprPtr read_update(Message update, Scope& scope) {
  ast::Exprs children{read_child(update, "struct_expression", scope)};
  if (update.has("value_expression")) children.push_back(read_child(update, "value_expression", scope));
  const std::string& field = update.text("field_name");
  return ast::make(ast::UpdateField{field.empty() ? ast::Name{""} : sql::parse_identifier(field)}, std::move(children));
}

ast::ExprPtr read_lambda(Message lambda, Scope& scope) {
  std::vector<std::string> parameters;
  for (const Message parameter : lambda.children("arguments")) {
    const ast::Name name = parameter.texts("name_parts");
    if (name.size() != 1) throw invalid_message("a lambda's parameter does not have one name");
    parameters.push_back(name.front());
  }
  return ast::make(ast::Lambda{std::move(parameters)}, {read_child(lambda, "function", scope)});
}

ast::ExprPtr read_lambda_variable(Message variable, Scope& /*scope*/) {
  ast::Name name = variable.texts("name_parts");
  if (name.empty()) throw invalid_message("a lambda's variable has no name");
  return ast::make(ast::Column{std::move(name)});
}

ast::FrameBound read_bound(Message bound, ast::FrameBound::Kind unbounded, Scope& scope) {
  const std::string_view kind = bound.which("boundary");
  if (kind == "value") return {ast::FrameBound::Kind::Offset, read_child(bound, kind, scope)};
  bound.skip(kind);
  return {kind == "unbounded" ? unbounded : ast::FrameBound::Kind::CurrentRow};
}

ast::Frame read_frame(Message frame, Scope& scope) {
  const std::string_view type = frame.enum_name("frame_type");
  if (type != "FRAME_TYPE_ROW" && type != "FRAME_TYPE_RANGE") throw frame.refusal("frame_type");
  return {type == "FRAME_TYPE_ROW", read_bound(frame.child("lower"), ast::FrameBound::Kind::UnboundedPreceding, scope),
          read_bound(frame.child("upper"), ast::FrameBound::Kind::UnboundedFollowing, scope)};
}

ast::ExprPtr read_window(Message window, Scope& scope) {
  ast::Over over{read_expressions(window, "partition_spec", scope)};
  for (const Message order : window.children("order_spec")) over.order_by.push_back(read_sort_order(order, scope));
  if (window.has("frame_spec")) over.frame = read_frame(window.child("frame_spec"), scope);
  return ast::make(std::move(over), {read_child(window, "window_function", scope)});
}

plan::SubqueryKind read_subquery_kind(Message subquery) {
  const std::string_view type = subquery.enum_name("subquery_type");
  if (type == "SUBQUERY_TYPE_SCALAR") return plan::SubqueryKind::Scalar;
  if (type == "SUBQUERY_TYPE_EXISTS") return plan::SubqueryKind::Exists;
  if (type == "SUBQUERY_TYPE_IN") return plan::SubqueryKind::In;
  throw subquery.refusal("subquery_type");
}

ast::ExprPtr read_table_argument(Message options, ast::RelationPtr query, Scope& scope) {
  ast::TableArgument table{std::move(query), read_expressions(options, "partition_spec", scope)};
  for (const Message order : options.children("order_spec")) table.order_by.push_back(read_sort_order(order, scope));
  table.single_partition = options.flag("with_single_partition");
  return ast::make(std::move(table));
}

ast::ExprPtr read_subquery(Message subquery, Scope& scope) {
  const auto query = scope.references.find(subquery.integer("plan_id"));
  if (query == scope.references.end()) throw unsupported("a subquery in this place");
  if (subquery.enum_name("subquery_type") == "SUBQUERY_TYPE_TABLE_ARG")
    return read_table_argument(subquery.child("table_arg_options"), query->second, scope);
  return ast::make(ast::Subquery{read_subquery_kind(subquery), query->second},
                   read_expressions(subquery, "in_subquery_values", scope));
}

// Python's protobuf nests at most 100 messages, so our client sends a deep expression in packed parts.
ast::ExprPtr read_packed(Message any, Scope& scope) {
  const std::optional<Message> expression = any.unpack("Expression");
  if (!expression) throw unsupported("Spark Connect's extensions");
  return read_expression(*expression, scope);
}

struct ExpressionReader {
  std::string_view name;
  ast::ExprPtr (*read)(Message, Scope&);
};

constexpr ExpressionReader readers[] = {
    {"literal", [](Message literal, Scope&) { return read_literal(literal); }},
    {"unresolved_attribute", read_attribute},
    {"unresolved_function", read_function},
    {"alias", read_alias},
    {"call_function", read_call_by_name},
    {"cast", read_cast},
    {"common_inline_user_defined_function", read_python_call},
    {"expression_string", read_sql},
    {"extension", read_packed},
    {"lambda_function", read_lambda},
    {"named_argument_expression", read_named_argument},
    {"sort_order", read_sort_order},
    {"subquery_expression", read_subquery},
    {"unresolved_extract_value", read_extract},
    {"unresolved_named_lambda_variable", read_lambda_variable},
    {"unresolved_regex", read_regex},
    {"unresolved_star", read_star},
    {"update_fields", read_update},
    {"window", read_window},
};

}  // namespace

ast::ExprPtr read_expression(Message expression, Scope& scope) {
  expression.skip("common");  // where the user wrote it
  const std::string_view kind = expression.which("expr_type");
  const ExpressionReader* reader = std::ranges::find(readers, kind, &ExpressionReader::name);
  if (reader == std::end(readers)) throw expression.refusal(kind);
  return reader->read(expression.child(kind), scope);
}

ast::Exprs read_expressions(Message owner, std::string_view field, Scope& scope) {
  ast::Exprs expressions;
  for (const Message expression : owner.children(field)) expressions.push_back(read_expression(expression, scope));
  return expressions;
}

ast::ExprPtr read_alias(Message alias, Scope& scope) {
  std::vector<std::string> names = alias.texts("name");
  if (names.empty()) throw invalid_message("an alias has no name");
  return ast::make(ast::Alias{std::move(names), alias.optional_text("metadata")}, {read_child(alias, "expr", scope)});
}

ast::ExprPtr read_sort_order(Message order, Scope& scope) {
  const plan::SortDirection direction{order.enum_name("direction") == "SORT_DIRECTION_ASCENDING",
                                      order.enum_name("null_ordering") == "SORT_NULLS_FIRST"};
  return ast::make(ast::Sorted{direction}, {read_child(order, "child", scope)});
}

ast::ExprPtr int_literal(int64_t value) { return ast::literal(TypeId::Int, {value}); }

}  // namespace firesteel::connect
