// The ways in that take a fragment of SQL. Whole statements are in statements.cpp.

#include "sql/parser.h"

#include <fmt/core.h>

#include "sql/grammar.h"
#include "sql/types.h"
#include "sql/variables.h"

namespace firesteel::sql {
namespace {

// A field's name is followed by a colon or a type, which follows the first word of no type.
bool at_field(const Cursor& in) {
  const Token& second = in.peek(1);
  if (in.at("INTERVAL") && interval_unit(second)) return false;
  return second.is(":") || (second.is_name() && !second.is_one_of("COLLATE WITH WITHOUT"));
}

// Takes a part in backticks from the start of `text`.
std::optional<std::string> take_quoted_part(std::string_view& text) {
  std::string part;
  for (size_t i = 1; i < text.size(); ++i) {
    if (text.substr(i).starts_with("``")) {
      ++i;
    } else if (text[i] == '`') {
      text.remove_prefix(i + 1);
      return part;
    }
    part += text[i];
  }
  return std::nullopt;
}

std::optional<std::string> take_plain_part(std::string_view& text) {
  const std::string part(text.substr(0, text.find_first_of(".`")));
  text.remove_prefix(part.size());
  return part.empty() ? std::nullopt : std::optional(part);
}

}  // namespace

ast::RelationPtr parse_query(std::string_view text, const plan::Settings& settings) {
  const Parameters none;
  Input in(text, none, settings.case_sensitive());
  ast::RelationPtr query = read_query(in);
  in.expect_end();
  require_defined_windows(in);
  return query;
}

ast::ExprPtr parse_expression(std::string_view text, const plan::Settings& settings) {
  const std::string source = substitute_variables(text, settings);
  const Parameters none;
  Input in(source, none, settings.case_sensitive());
  ast::ExprPtr expression = read_named_expression(in);
  in.expect_end();
  require_defined_windows(in);
  return expression;
}

DataType parse_data_type(std::string_view text) {
  Cursor in(text);
  DataType type = read_type(in, SizedStrings::AsString);
  in.expect_end();
  return type;
}

DataType parse_schema(std::string_view text) {
  Cursor in(text);
  if (in.at_end()) return DataType::structure({});
  DataType type = at_field(in) ? read_fields(in, SizedStrings::Refuse) : read_type(in, SizedStrings::Refuse);
  in.expect_end();
  return type;
}

ast::Name parse_column_name(std::string_view text) {
  if (text.empty()) return {""};
  ast::Name name;
  for (std::string_view rest = text;; rest.remove_prefix(1)) {
    auto part = rest.starts_with('`') ? take_quoted_part(rest) : take_plain_part(rest);
    if (!part || (!rest.empty() && rest[0] != '.')) break;
    name.push_back(std::move(*part));
    if (rest.empty()) return name;
  }
  throw analysis_error("INVALID_ATTRIBUTE_NAME_SYNTAX",
                       fmt::format("Syntax error in the attribute name: {}. Check that backticks appear in pairs, a "
                                   "quoted string is a complete name part and use a backtick only inside quoted name "
                                   "parts.",
                                   text));
}

ast::Name parse_identifier(std::string_view text) {
  Cursor in(text);
  ast::Name name = in.dotted_name();
  in.expect_end();
  return name;
}

}  // namespace firesteel::sql
