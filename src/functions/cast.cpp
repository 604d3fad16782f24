#include "functions/cast.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/names.h"
#include "functions/coercion.h"
#include "functions/value_text.h"
#include "functions/variant_casts.h"
#include "runtime/spark/number_text.h"
#include "runtime/spark/time_text.h"

namespace firesteel::functions {
namespace {

using enum TypeId;

bool all_fields(const DataType& from, const DataType& to, auto test) {
  return from.id() == to.id() && std::ranges::equal(from.fields(), to.fields(), test);
}

bool is_exact_number(const DataType& type) { return type.is_integral() || type.is(Decimal); }

bool can_cast_atom(const DataType& from, const DataType& to, bool legacy) {
  if (from.id() == to.id() || (from.is(String) && !to.is(Null))) return true;
  if (to.is_numeric()) {
    return from.is_numeric() || from.is(Boolean) || from.is(Timestamp) || (legacy && from.is(Date)) ||
           (is_interval(from) && is_exact_number(to));
  }
  if (to.is(Boolean)) return from.is_numeric() || (legacy && (from.is(Date) || from.is(Timestamp)));
  if (to.is(Binary)) return legacy && from.is_integral();
  if (is_interval(to)) return is_exact_number(from);
  if (to.is(Timestamp) && (from.is_numeric() || (legacy && from.is(Boolean)))) return true;
  return is_datetime(from) && is_datetime(to);
}

// Whether every value keeps its size, if not all its digits.
bool always_fits(const DataType& from, const DataType& to) {
  if (!to.is(Decimal)) return to.is_floating() || from.is(Boolean) || from.id() <= to.id();
  if (!is_exact_number(from) && !from.is(Boolean)) return false;
  const DataType source = decimal_for(from);
  const int spare_digits = (to.precision() - to.scale()) - (source.precision() - source.scale());
  return spare_digits > 0 || (spare_digits == 0 && to.scale() >= source.scale());
}

bool can_fail(const DataType& from, const DataType& to, EvalMode mode) {
  if (from.is(Null) || from.same_shape(to)) return false;
  if (from.is(Variant) || to.is(Variant)) return true;
  if (to.is(String)) return from.contains(Binary);
  if (to.is_nested()) {
    return !all_fields(from, to, [mode](const Field& a, const Field& b) { return !can_fail(a.type, b.type, mode); });
  }
  if (is_interval(from) || is_interval(to)) return from.id() != to.id();
  if (mode != EvalMode::Ansi || to.is(Binary)) return false;
  if (from.is(String)) return true;
  return to.is(Timestamp) ? from.is_floating() : to.is_numeric() && !always_fits(from, to);
}

// Casts that lose nothing, or round as IEEE 754 says. DuckDB can see through these to a column's statistics.
bool duckdb_agrees(const DataType& from, const DataType& to) {
  if (from.is_integral() && to.is(String)) return true;
  if (to.is(Double)) return from.is_integral() || from.is(Float);
  if (!is_exact_number(to) || !always_fits(from, to)) return false;
  return !from.is(Decimal) || to.scale() >= from.scale();
}

// Spark reads these words only in a literal. Null for anything else.
plan::ExprPtr special_time(const plan::ExprPtr& value, const DataType& type, const Context& context) {
  const auto* literal = value->as<plan::Literal>();
  if (literal == nullptr || literal->value.is_null() || !value->type.is(String) || !is_datetime(type)) return nullptr;
  const std::string word = ascii_lower(runtime::spark::java_trim(literal->value.text()));
  if (word == "epoch") return plan::literal(type, {int64_t{0}});
  if (word == "now") return cast(query_start(), type, EvalMode::Ansi, context);
  if (word != "yesterday" && word != "today" && word != "tomorrow") return nullptr;
  const Operand today{cast(query_start(), Date, EvalMode::Ansi, context)};
  const Operand days{plan::literal(Int, {int64_t{word == "today" ? 0 : word == "tomorrow" ? 1 : -1}})};
  return cast(bind({"date_add", {{today}, {days}}}, context).expr, type, EvalMode::Ansi, context);
}

// Spark declares the result of any other try_cast nullable.
bool is_up_cast(const DataType& from, const DataType& to) {
  if (to.is_nested())
    return all_fields(from, to, [](const Field& a, const Field& b) { return is_up_cast(a.type, b.type); });
  if (from.same_shape(to) || to.is(String) || to.is(Binary) || (is_datetime(from) && is_datetime(to))) return true;
  if (to.is(Decimal)) return from.is_numeric() && always_fits(from, to) && to.scale() >= decimal_for(from).scale();
  return from.is_numeric() && to.is_numeric() && from.id() < to.id();
}

Error impossible_cast(std::string_view text, const DataType& from, const DataType& to, EvalMode mode) {
  const bool date_and_number = (from.is(Date) && to.is_numeric()) || (from.is_numeric() && to.is(Date));
  const bool by_function = mode == EvalMode::Ansi && date_and_number;
  const bool by_setting = mode == EvalMode::Ansi && can_cast(from, to, EvalMode::Legacy);
  return analysis_error(
      fmt::format("DATATYPE_MISMATCH.CAST_{}_SUGGESTION", by_function  ? "WITH_FUNC"
                                                          : by_setting ? "WITH_CONF"
                                                                       : "WITHOUT"),
      fmt::format("Cannot resolve \"{}\" due to data type mismatch: cannot cast {} to {}{}.", text, quoted_type(from),
                  quoted_type(to), by_setting && !by_function ? " with ANSI mode on" : ""));
}

}  // namespace

EvalMode session_mode(const Context& context) { return context.settings.ansi() ? EvalMode::Ansi : EvalMode::Legacy; }

runtime::TimeZone session_zone(const Context& context) {
  return runtime::spark::zone_named(context.settings.time_zone());
}

plan::ExprPtr query_start() { return plan::make_expr(plan::QueryStart{}, {}, Timestamp, false); }

bool can_cast(const DataType& from, const DataType& to, EvalMode mode) {
  if (from.is(Null) || to.is(String)) return true;
  if (from.is(Variant)) return !to.is(Null) && fits_variant(to, true) && to == to.as_nullable();
  if (to.is(Variant)) return fits_variant(from, false);
  if (!from.is_nested() && !to.is_nested()) return can_cast_atom(from, to, mode == EvalMode::Legacy);
  return all_fields(from, to, [mode](const Field& a, const Field& b) {
    const bool may_be_null = a.nullable || (mode != EvalMode::Ansi && may_cast_to_null(a.type, b.type));
    return can_cast(a.type, b.type, mode) && (b.nullable || !may_be_null);
  });
}

bool may_cast_to_null(const DataType& from, const DataType& to) {
  if (from.is(Variant)) return !to.is(Variant);
  if (from.is(Null) || from.same_shape(to) || to.is(String) || to.is_nested()) return false;
  if (from.is(String)) return !to.is(Binary);
  if (to.is(Timestamp)) return from.is_floating();
  if (from.is(Timestamp) && to.is_integral()) return !to.is(Long);
  if (to.is(Date)) return !from.is(Timestamp);
  if (from.is(Date)) return true;
  if (to.is(Decimal)) return !always_fits(from, to);
  return to.is_integral() && (from.is_floating() || from.is(Decimal));
}

plan::ExprPtr retype(const plan::ExprPtr& value, const DataType& type, bool nullable) {
  if (value->type == type && value->nullable == nullable) return value;
  return plan::make_expr(value->kind, value->children, type, nullable);
}

plan::ExprPtr cast(const plan::ExprPtr& value, const DataType& type, EvalMode mode, const Context& context) {
  const DataType& from = value->type;
  if (from.same_shape(type)) return retype(value, type, value->nullable);
  const bool is_literal = value->as<plan::Literal>() != nullptr;
  if (from.is(Null) && !value->has(plan::CanFail | plan::HasAggregate | plan::HasWindow | plan::HasUdf))
    return plan::literal(type, {});
  if (const plan::ExprPtr time = special_time(value, type, context)) return retype(time, type, true);

  plan::Routine routine{.name = "cast", .can_fail = can_fail(from, type, mode)};
  if (!is_literal && duckdb_agrees(from, type)) {
    routine.sql = "CAST($0 AS $T)";
  } else {
    // Only a cast that can fail under ANSI depends on the mode, apart from how decimals are written.
    const bool modal = can_fail(from, type, EvalMode::Ansi) || from.contains(Decimal);
    routine.variant = fmt::format("{} {}", modal ? static_cast<int>(mode) : -1, context.settings.time_zone());
    routine.native = cast_routine(from, type, mode, session_zone(context));
  }
  const bool try_may_fail = mode == EvalMode::Try && !is_up_cast(from, type);
  return plan::call(std::move(routine), {value}, type, value->nullable || try_may_fail || may_cast_to_null(from, type));
}

plan::ExprPtr implicit_cast(const plan::ExprPtr& value, const DataType& type, const Context& context) {
  const EvalMode mode = session_mode(context);
  if (!value->type.same_shape(type) && !can_cast(value->type, type.as_nullable(), mode)) {
    throw impossible_cast(fmt::format("CAST(... AS {})", type.sql()), value->type, type, mode);
  }
  return cast(value, type, mode, context);
}

Operand explicit_cast(const Operand& value, const DataType& type, plan::CastMode mode, const Context& context) {
  const EvalMode chosen = mode == plan::CastMode::Session ? session_mode(context)
                          : mode == plan::CastMode::Try   ? EvalMode::Try
                          : mode == plan::CastMode::Ansi  ? EvalMode::Ansi
                                                          : EvalMode::Legacy;
  std::string text =
      type.is_nested() ? value.text
                       : fmt::format("{}CAST({} AS {})", chosen == EvalMode::Try ? "TRY_" : "", value.text, type.sql());
  if (!can_cast(value.expr->type, type, chosen)) throw impossible_cast(text, value.expr->type, type, chosen);
  return {cast(value.expr, type, chosen, context), std::move(text)};
}

}  // namespace firesteel::functions
