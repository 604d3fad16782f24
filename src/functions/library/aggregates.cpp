#include "functions/library/aggregates.h"

#include <fmt/core.h>

#include "functions/library/collections.h"
#include "functions/ordering.h"
#include "functions/registry.h"
#include "runtime/spark/hyper_log_log.h"

namespace firesteel::functions {
namespace {

using runtime::Int256;
constexpr int max_precision = DataType::max_decimal_precision;
// Spark leaves this many digits for the count of what it sums.
constexpr int sum_headroom = 10;

ExprPtr is_present(const Call& call, const ExprPtr& value) {
  return value->nullable ? call.invoke("isnotnull", {value}) : nullptr;
}

ExprPtr count_of(const Call& call, const ExprPtr& value, const ExprPtr& filter = nullptr) {
  return retype(aggregate(call, {"count"}, {value}, TypeId::Long, filter), TypeId::Long, false);
}

ExprPtr count(Call& call) {
  for (const ExprPtr& value : call.arguments()) {
    if (call.source().distinct && value->type.contains(TypeId::Variant)) call.require_orderable(value->type);
  }
  if (call.size() == 1) return count_of(call, call[0]);
  ExprPtr all_present = boolean_literal(true);
  for (const ExprPtr& value : call.arguments())
    all_present = conjunction(all_present, call.invoke("isnotnull", {value}));
  return count_of(call, call.source().distinct ? call.invoke("struct", call.arguments()) : integer_literal(1),
                  all_present);
}

ExprPtr count_if(Call& call) { return count_of(call, call.as(0, TypeId::Boolean), call.as(0, TypeId::Boolean)); }

// Gathers the distinct updates of Spark's sketch, of which there are few, and then builds it.
ExprPtr approx_count_distinct(Call& call) {
  call.show_as(call.name(), 1);
  const Value error = call.size() == 2 ? call.constant(1, TypeId::Double) : Value{0.05};
  const runtime::spark::HyperLogLog sketch(error.is_null() ? 0 : error.floating());
  const ExprPtr hash = call.invoke("xxhash64", {call[0]});
  const ExprPtr update = call.rows({hash}, TypeId::Long, [sketch](int64_t bits) { return sketch.update_for(bits); });
  const ExprPtr updates =
      gather_distinct(call, call.sql("CASE WHEN $0 IS NOT NULL THEN $1 END", {call[0], update}, TypeId::Long));
  return call.dynamic({updates}, TypeId::Long, [sketch](const Row& row) {
    std::vector<int64_t> seen;
    for (const Ref element : row[0].elements()) seen.push_back(element.as<int64_t>());
    row.result.set(sketch.estimate(std::move(seen)));
  });
}

// DuckDB sums integers in 128 bits.
ExprPtr wide_sum(const Call& call, const ExprPtr& value) {
  return aggregate(call, {"sum"}, {value},
                   DataType::decimal(max_precision, value->type.is(TypeId::Decimal) ? value->type.scale() : 0));
}

ExprPtr sum_of_integers(Call& call, const ExprPtr& value, const DataType& type, EvalMode mode) {
  // It would take billions of rows to overflow.
  if (value->type.id() < TypeId::Long) return aggregate(call, {"sum"}, {value}, type);
  return call.rows(
      {wide_sum(call, value)}, type,
      [mode, range = IntegerRange(type)](Int128 sum) -> std::optional<int64_t> {
        if (mode == EvalMode::Legacy || (sum >= range.min() && sum <= range.max)) return static_cast<int64_t>(sum);
        if (mode == EvalMode::Ansi) throw_overflow("try_add");
        return std::nullopt;
      },
      mode == EvalMode::Ansi ? MayFail : 0);
}

ExprPtr sum_of_decimals(Call& call, const ExprPtr& value, EvalMode mode) {
  const DataType type = bounded_decimal(value->type.precision() + sum_headroom, value->type.scale());
  if (value->type.precision() + sum_headroom <= max_precision || mode == EvalMode::Ansi || call.source().distinct) {
    return aggregate(call, {"sum"}, {value}, type);
  }
  // An overflow is an error in DuckDB and must be null here, so the two halves are summed apart.
  const ExprPtr high = call.rows({value}, TypeId::Long, [](Int128 x) { return static_cast<int64_t>(x >> 64); });
  const ExprPtr low = call.rows({value}, DataType::decimal(20, 0), [](Int128 x) { return x & UINT64_MAX; });
  return call.rows({wide_sum(call, high), wide_sum(call, low)}, type,
                   [target = DecimalTarget(type, mode)](Int128 upper, Int128 lower) {
                     return target.fit_wide(Int256{upper} * (Int256{1} << 64) + lower, target.scale());
                   });
}

EvalMode mode_of(const Call& call) { return call.name().starts_with("try_") ? EvalMode::Try : call.mode(); }

ExprPtr sum(Call& call) {
  const EvalMode mode = mode_of(call);
  if (is_interval(call.type(0)))
    return sum_of_integers(call, call[0], call.type(0), mode == EvalMode::Try ? mode : EvalMode::Ansi);
  const ExprPtr value = call.number(0);
  if (value->type.is_integral()) return sum_of_integers(call, value, TypeId::Long, mode);
  if (value->type.is(TypeId::Decimal)) return sum_of_decimals(call, value, mode);
  return aggregate(call, {"sum"}, {call.cast(value, TypeId::Double)}, TypeId::Double);
}

ExprPtr average_of_decimals(Call& call, const ExprPtr& value) {
  const int scale = value->type.scale();
  const DataType type = bounded_decimal(value->type.precision() + 4, scale + 4);
  const DecimalTarget target(type, mode_of(call));
  const Exprs parts = {sum_of_decimals(call, value, mode_of(call)), count_of(call, value)};
  constexpr int double_digits = 15;
  if (type.precision() <= double_digits) {  // Spark goes through a double here.
    return call.rows(
        parts, type,
        [target, unit = static_cast<double>(runtime::powers_of_ten<int64_t>[scale])](Int128 total, int64_t rows) {
          return target.fit_double(static_cast<double>(total) / static_cast<double>(rows) / unit);
        });
  }
  return call.rows(
      parts, type,
      [target, factor = runtime::powers_of_ten<int64_t>[type.scale() - scale]](Int128 total, int64_t rows) {
        return target.fit_wide(
            runtime::divide_rounding<Int256>(Int256{total} * factor, rows, runtime::Rounding::HalfUp), target.scale());
      },
      type.precision() == max_precision && mode_of(call) == EvalMode::Ansi ? MayFail : 0);
}

ExprPtr average(Call& call) {
  if (is_interval(call.type(0))) {
    return call.rows({wide_sum(call, call[0]), count_of(call, call[0])}, call.type(0).id(),
                     [](Int128 total, int64_t rows) {
                       return runtime::divide_rounding<Int128>(total, rows, runtime::Rounding::HalfUp);
                     });
  }
  const ExprPtr value = call.number(0);
  if (value->type.is(TypeId::Decimal)) return average_of_decimals(call, value);
  return aggregate(call, {"avg"}, {call.cast(value, TypeId::Double)}, TypeId::Double);
}

ExprPtr extreme(Call& call) {
  const ExprPtr value = call.orderable(0);
  if (!value->type.is_nested()) return aggregate(call, {call.name()}, {value}, value->type);
  return aggregate(call, {"arg_" + call.name()}, {value, order_key(value)}, value->type);
}

ExprPtr extremes_by(const Call& call) {
  constexpr int64_t most = 100'000;
  const Value count = call.constant(2, TypeId::Int);
  if (count.is_null() || count.integer() < 1 || count.integer() > most) {
    throw call.mismatch("VALUE_OUT_OF_RANGE",
                        fmt::format("The `k` must be between [1, {}] (current value = {}).", most, call.text(2)));
  }
  // DuckDB passes over null values, but not over a struct that holds one.
  const ExprPtr boxed = call.invoke("named_struct", {text_literal("value"), call[0]});
  const ExprPtr best = aggregate(call, {call.name() == "min_by" ? "arg_min" : "arg_max"},
                                 {boxed, order_key(call.orderable(1)), integer_literal(count.integer(), TypeId::Long)},
                                 DataType::array(boxed->type), is_present(call, call[1]));
  return extract({best}, {text_literal("value")}, call.context()).expr;
}

ExprPtr extreme_by(Call& call) {
  if (call.size() == 3) return extremes_by(call);
  return aggregate(call, {call.name() == "min_by" ? "arg_min_null" : "arg_max_null"},
                   {call[0], order_key(call.orderable(1))}, call.type(0), is_present(call, call[1]));
}

ExprPtr at_end(Call& call) {
  call.show_as(call.name(), 1);
  return aggregate(call, {.function = call.name().starts_with("last") ? "last" : "first", .sees_row_order = true},
                   {call[0]}, call.type(0), ignores_nulls(call, 1) ? is_present(call, call[0]) : nullptr);
}

ExprPtr or_empty(const Call& call, const ExprPtr& list) {
  return call.invoke("coalesce", {list, plan::literal(list->type, {Value::List()})});
}

ExprPtr collect_list(Call& call) {
  call.show_as("collect_list");
  if (call.source().ignore_nulls != false) return or_empty(call, gather(call, call[0], true));
  return or_empty(
      call, aggregate(call, {.function = "list", .sees_row_order = true}, {call[0]}, DataType::array(call.type(0))));
}

ExprPtr collect_set(Call& call) {
  if (call.source().ignore_nulls == false) throw unsupported("collect_set with RESPECT NULLS");
  if (call.type(0).contains(TypeId::Map))
    throw call.mismatch("UNSUPPORTED_INPUT_TYPE", R"(The input of `collect_set` can't be "MAP" type data.)");
  // Spark promises no order. Sorted, the result is at least the same on every run.
  return call.invoke("sort_array", {gather_distinct(call, call[0])});
}

ExprPtr collect_union(Call& call) {
  const ExprPtr all = call.invoke("flatten", {gather_distinct(call, call.array(0))});
  return call.invoke("sort_array", {call.invoke("array_compact", {call.invoke("array_distinct", {all})})});
}

ExprPtr list_aggregate(Call& call) {
  const DataType type = call.type(0).is(TypeId::Binary) ? TypeId::Binary : TypeId::String;
  call.set_default(1, plan::literal(TypeId::Null, {}));
  if (!call.source().within_group.empty()) call.show_as("listagg");
  const Value separator = call.constant(1, type);
  const ExprPtr value = call.as(0, type);
  plan::AggregateCall function{.function = "list", .sees_row_order = true};
  Exprs arguments = {value};
  std::string order;
  for (const auto& [key, direction] : call.source().within_group) {
    arguments.push_back(sort_key(key));
    function.order.push_back(direction);
    order += fmt::format("{}{} {} NULLS {}", order.empty() ? "" : ", ", key.text, direction.ascending ? "ASC" : "DESC",
                         direction.nulls_first ? "FIRST" : "LAST");
  }
  if (!order.empty()) call.set_text(fmt::format("{} WITHIN GROUP (ORDER BY {})", call.text(), order));
  const ExprPtr texts = aggregate(call, function, arguments, DataType::array(type, false), is_present(call, value));
  return join_texts(call, {texts, plan::literal(type, separator.is_null() ? Value{std::string()} : separator)});
}

ExprPtr all_true(Call& call) { return aggregate(call, {"bool_and"}, {call.as(0, TypeId::Boolean)}, TypeId::Boolean); }
ExprPtr any_true(Call& call) { return aggregate(call, {"bool_or"}, {call.as(0, TypeId::Boolean)}, TypeId::Boolean); }

ExprPtr bitwise(Call& call) {
  if (!call.type(0).is_integral()) throw call.wrong_type(0, R"("INTEGRAL")");
  return aggregate(call, {call.name()}, {call[0]}, call.type(0));
}

ExprPtr product(Call& call) { return aggregate(call, {"product"}, {call.as(0, TypeId::Double)}, TypeId::Double); }

constexpr Function functions[] = {
    {"count", 1, any_number, count, Aggregate},
    {"count_if", 1, 1, count_if, Aggregate},
    {"approx_count_distinct", 1, 2, approx_count_distinct, Aggregate},
    {"sum", 1, 1, sum, Aggregate},
    {"try_sum", 1, 1, sum, Aggregate},
    {"avg, mean", 1, 1, average, Aggregate},
    {"try_avg", 1, 1, average, Aggregate},
    {"product", 1, 1, product, Aggregate},
    {"min", 1, 1, extreme, Aggregate},
    {"max", 1, 1, extreme, Aggregate},
    {"min_by", 2, 3, extreme_by, Aggregate},
    {"max_by", 2, 3, extreme_by, Aggregate},
    {"first, first_value, any_value", 1, 2, at_end, Aggregate | IgnoreNulls},
    {"last, last_value", 1, 2, at_end, Aggregate | IgnoreNulls},
    {"collect_list, array_agg", 1, 1, collect_list, Aggregate | IgnoreNulls},
    {"collect_set", 1, 1, collect_set, Aggregate | IgnoreNulls},
    {"collect_union", 1, 1, collect_union, Aggregate},
    {"listagg, string_agg", 1, 2, list_aggregate, Aggregate | WithinGroup},
    {"bool_and, every", 1, 1, all_true, Aggregate},
    {"bool_or, any, some", 1, 1, any_true, Aggregate},
    {"bit_and", 1, 1, bitwise, Aggregate},
    {"bit_or", 1, 1, bitwise, Aggregate},
    {"bit_xor", 1, 1, bitwise, Aggregate},
};

}  // namespace

const Family aggregate_family{"Aggregates", functions};

ExprPtr aggregate(const Call& call, plan::AggregateCall function, Exprs arguments, const DataType& type,
                  const ExprPtr& filter) {
  if (call.source().distinct) {
    function.distinct = true;
    for (ExprPtr& argument : arguments) argument = normalize_key(argument);
  }
  function.has_filter = filter != nullptr;
  if (filter) arguments.push_back(filter);
  return plan::make_expr(std::move(function), std::move(arguments), type, true);
}

ExprPtr gather(const Call& call, const ExprPtr& value, bool in_order) {
  return aggregate(call, {.function = "list", .sees_row_order = in_order && !call.source().distinct}, {value},
                   DataType::array(value->type, false), is_present(call, value));
}

ExprPtr gather_distinct(const Call& call, const ExprPtr& value) {
  return or_empty(call, aggregate(call, {.function = "list", .distinct = true}, {normalize_key(value)},
                                  DataType::array(value->type, false), is_present(call, value)));
}

bool ignores_nulls(const Call& call, size_t index) {
  return call.source().ignore_nulls.value_or(index < call.size() &&
                                             call.constant(index, TypeId::Boolean) == Value{true});
}

}  // namespace firesteel::functions
