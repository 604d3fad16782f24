#include <fmt/format.h>

#include <algorithm>

#include "common/names.h"
#include "plan/field_metadata.h"
#include "sql/catalog_grammar.h"
#include "sql/literals.h"
#include "sql/types.h"

namespace firesteel::sql {
namespace {

std::string read_property_value(Input& in) {
  if (in.peek().kind == TokenKind::Number) return std::string(in.next().text);
  return in.peek().is_one_of("TRUE FALSE") ? ascii_lower(in.next().text) : read_string(in);
}

std::pair<std::string, ast::ExprPtr> read_partition_value(Input& in) {
  std::string column = in.name();
  return {std::move(column), in.accept("=") ? read_value_expression(in) : nullptr};
}

}  // namespace

std::string read_property_key(Input& in) {
  return in.peek().is_name() ? fmt::format("{}", fmt::join(in.dotted_name(), ".")) : read_string_token(in);
}

plan::Properties read_properties(Input& in) {
  plan::Properties properties;
  in.expect("(");
  do {
    const Token& place = in.peek();
    const std::string key = read_property_key(in);
    in.accept("=");
    if (!properties.emplace(key, read_property_value(in)).second) {
      throw in.error(place, "DUPLICATE_KEY", fmt::format("Found duplicate keys {}.", quoted_name(key)));
    }
  } while (in.accept(","));
  in.expect(")");
  return properties;
}

plan::Properties read_table_properties(Input& in) {
  const Token& place = in.peek();
  plan::Properties properties = read_properties(in);
  for (const char* key : {"location", "provider", "owner", "external"}) {
    if (!properties.contains(key)) continue;
    throw in.error(place, "UNSUPPORTED_FEATURE.SET_TABLE_PROPERTY",
                   fmt::format("The feature is not supported: {} is a reserved table property.", key));
  }
  return properties;
}

ast::PartitionSpec read_partition_clause(Input& in) {
  if (!in.accept("PARTITION (")) return {};
  ast::PartitionSpec values = in.comma_separated([&] { return read_partition_value(in); });
  in.expect(")");
  return values;
}

Field read_column_definition(Input& in) {
  Field field{.name = in.name()};
  const size_t type_start = in.position();
  const Token& type = in.peek();
  const bool is_sized = type.is_one_of("CHAR CHARACTER VARCHAR");
  field.type = read_type(in, SizedStrings::AsString);
  for (size_t i = type_start + 1; i < in.position(); ++i) {
    if (in.token_at(i).is_one_of("CHAR CHARACTER VARCHAR") && in.token_at(i + 1).is("(")) {
      throw unsupported("CHAR and VARCHAR inside an array, map or struct");
    }
  }
  if (is_sized) {
    plan::set_metadata(
        field, plan::sized_string_key,
        fmt::format("{}({})", type.is("VARCHAR") ? "varchar" : "char", in.token_at(type_start + 2).text));
  }
  for (std::vector<std::string_view> seen;;) {
    if (accept_once(in, "COMMENT", seen)) {
      plan::set_metadata(field, plan::comment_key, read_string(in));
    } else if (accept_once(in, "DEFAULT", seen)) {
      const size_t start = in.position();
      read_expression(in);
      plan::set_metadata(field, plan::default_key, text_since(in, start));
    } else if (in.peek().is_one_of("GENERATED PRIMARY UNIQUE CHECK REFERENCES CONSTRAINT")) {
      throw unsupported("generated columns and constraints");
    } else if (!accept_once(in, "NOT NULL", seen)) {  // Spark's file tables forget it.
      return field;
    }
  }
}

std::string text_since(const Cursor& in, size_t first) {
  return {in.token_at(first).text.begin(), in.token_at(in.position() - 1).text.end()};
}

bool accept_once(Input& in, std::string_view clause, std::vector<std::string_view>& seen) {
  if (!in.at(clause)) return false;
  if (std::ranges::count(seen, clause) > 0) {
    throw in.error(in.peek(), "DUPLICATE_CLAUSES",
                   fmt::format("Found duplicate clauses: {}. Please, remove one of them.", clause));
  }
  seen.push_back(clause);
  return in.accept(clause);
}

}  // namespace firesteel::sql
