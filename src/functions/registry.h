#pragma once

// The table of functions. Each file of library/ defines one family of them.

#include <cstddef>
#include <span>
#include <string_view>

#include "functions/call.h"

namespace firesteel::functions {

// What a call may have beyond its arguments.
enum Syntax : uint8_t { Aggregate /* DISTINCT */ = 1 << 0, IgnoreNulls = 1 << 1, WithinGroup = 1 << 2 };

inline constexpr size_t any_number = SIZE_MAX;

struct Function {
  std::string_view names;  // "upper, ucase"; one with a space in it is only for the SQL parser
  size_t min_arguments;
  size_t max_arguments;
  ExprPtr (*bind)(Call&);
  int syntax = 0;
};

// A function that its C++ signature describes in full: see typed_rows.h.
template <auto function, int properties = 0>
constexpr Function row_function(std::string_view names) {
  constexpr size_t count = []<class Result, class... Parameters>(Result (*)(Parameters...)) {
    return (size_t{0} + ... + (std::is_same_v<Parameters, Arena&> ? 0 : 1));
  }(function);
  return {names, count, count, [](Call& call) { return call.rows(as_lambda<function>, properties); }};
}

struct Family {
  std::string_view title;
  std::span<const Function> functions;
};

extern const Family aggregate_family, arithmetic_family, array_family, bitmap_family, calendar_interval_family,
    likeness_family, conditional_family, date_family, encoding_family, formatting_family, generator_family, hash_family,
    json_family, record_family, lambda_family, map_family, math_family, miscellaneous_family, pattern_family,
    position_family, predicate_family, url_family, range_family, statistics_family, string_family, struct_family,
    time_conversion_family, vector_family, window_family, xml_family;

// Whether Spark has a function of this name that no family defines.
bool is_unbuilt_function(std::string_view name);

}  // namespace firesteel::functions
