#include "functions/registry.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "common/names.h"
#include "functions/library/variants.h"
#include "functions/value_text.h"

namespace firesteel::functions {
namespace {

constexpr const Family* families[] = {
    &arithmetic_family, &math_family,         &predicate_family,       &conditional_family, &string_family,
    &likeness_family,   &pattern_family,      &formatting_family,      &encoding_family,    &url_family,
    &hash_family,       &date_family,         &time_conversion_family, &array_family,       &map_family,
    &struct_family,     &range_family,        &lambda_family,          &json_family,        &record_family,
    &variant_family,    &variant_edit_family, &aggregate_family,       &statistics_family,  &vector_family,
    &bitmap_family,     &window_family,       &generator_family,       &position_family,    &calendar_interval_family,
    &xml_family,        &miscellaneous_family};

std::vector<std::string_view> names_of(const Function& function) {
  std::vector<std::string_view> names;
  for (std::string_view rest = function.names; !rest.empty();) {
    names.push_back(rest.substr(0, rest.find(", ")));
    rest.remove_prefix(std::min(rest.size(), names.back().size() + 2));
  }
  return names;
}

const Function* find_function(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Function*> table;
    for (const Family* family : families) {
      for (const Function& function : family->functions) {
        for (const std::string_view alias : names_of(function)) table.emplace(alias, &function);
      }
    }
    return table;
  }();
  const auto found = by_name.find(name);
  return found != by_name.end() ? found->second : nullptr;
}

Error unknown_function(const std::string& name) {
  if (is_unbuilt_function(ascii_lower(name))) return unsupported("the function " + quoted_name(name));
  return analysis_error("UNRESOLVED_ROUTINE",
                        fmt::format("Cannot resolve routine {} on search path [`system`.`builtin`, `system`.`session`, "
                                    "`spark_catalog`.`default`].",
                                    quoted_name(name)));
}

void check_syntax(const Function& function, const Call& call) {
  const auto check = [&](bool used, Syntax syntax, std::string_view words) {
    if (!used || (function.syntax & syntax) != 0) return;
    throw analysis_error(
        "INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
        fmt::format("Invalid SQL syntax: The function {} does not support {}.", quoted_name(call.name()), words));
  };
  const FunctionCall& source = call.source();
  check(source.distinct, Aggregate, "DISTINCT");
  check(source.ignore_nulls.value_or(false), IgnoreNulls, "IGNORE NULLS");
  check(!source.within_group.empty(), WithinGroup, "WITHIN GROUP (ORDER BY ...)");
  for (const Argument& argument : source.arguments) {
    if (!argument.keyword.empty()) throw unsupported("named arguments of " + quoted_name(call.name()));
  }

  const auto [names, min, max, bind, syntax] = function;
  if (call.size() >= min && call.size() <= max) return;
  if (max == any_number) throw call.wrong_count(fmt::format("> {}", min - 1));
  std::string counts = std::to_string(min);
  for (size_t count = min + 1; count <= max; ++count) counts += fmt::format(", {}", count);
  throw call.wrong_count(min == max ? counts : fmt::format("[{}]", counts));
}

}  // namespace

Operand bind(const FunctionCall& source, const Context& context) {
  const Function* function = find_function(ascii_lower(source.name));
  if (function == nullptr) throw unknown_function(source.name);
  Call call(function->names.substr(0, function->names.find(',')), source, context);
  check_syntax(*function, call);
  ExprPtr result = function->bind(call);
  return {std::move(result), call.text()};
}

bool is_aggregate(std::string_view name) {
  const Function* function = find_function(ascii_lower(name));
  return function != nullptr && (function->syntax & Aggregate) != 0;
}

std::vector<FunctionFamily> list_functions() {
  std::vector<FunctionFamily> list;
  for (const Family* family : families) {
    std::vector<std::string_view>& names = list.emplace_back(FunctionFamily{family->title}).names;
    for (const Function& function : family->functions) std::ranges::copy(names_of(function), std::back_inserter(names));
    std::erase_if(names, [](std::string_view name) { return name.find(' ') != std::string_view::npos; });
    std::ranges::sort(names);
  }
  return list;
}

Operand literal(const DataType& type, const Value& value, const Context& context) {
  const runtime::TimeZone zone = type.contains(TypeId::Timestamp) ? session_zone(context) : runtime::TimeZone();
  return {plan::literal(type, value), literal_text(type, value, zone)};
}

std::optional<DataType> wider_type(const DataType& a, const DataType& b, const Context& context) {
  return common_type(a, b, context.settings.ansi());
}

}  // namespace firesteel::functions
