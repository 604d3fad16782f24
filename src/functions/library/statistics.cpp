#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "functions/library/aggregates.h"
#include "functions/ordering.h"
#include "functions/registry.h"

namespace firesteel::functions {
namespace {

using MaybeDouble = std::optional<double>;

ExprPtr of_doubles(const Call& call, const std::string& function) {
  return aggregate(call, {function}, call.all_as(TypeId::Double), TypeId::Double);
}

ExprPtr as_in_duckdb(Call& call) { return of_doubles(call, call.name()); }
ExprPtr sample_deviation(Call& call) { return of_doubles(call, "stddev_samp"); }
ExprPtr sample_variance(Call& call) { return of_doubles(call, "var_samp"); }
ExprPtr pair_count(Call& call) { return call.invoke("count", {call.number(0), call.number(1)}); }

// Sums of products of deviations, for the arguments y and x.
Exprs comoments(const Call& call) {
  return {of_doubles(call, "regr_sxy"), of_doubles(call, "regr_sxx"), of_doubles(call, "regr_syy")};
}

ExprPtr correlation(Call& call) {
  return call.rows(comoments(call), TypeId::Double, [](double xy, double xx, double yy) {
    return xx * yy == 0 ? std::nullopt : MaybeDouble(xy / std::sqrt(xx * yy));
  });
}

ExprPtr slope(Call& call) {
  return call.rows(comoments(call), TypeId::Double,
                   [](double xy, double xx, double /*yy*/) { return xx == 0 ? std::nullopt : MaybeDouble(xy / xx); });
}

ExprPtr determination(Call& call) {
  return call.rows(comoments(call), TypeId::Double, [](double xy, double xx, double yy) {
    return xx == 0 ? std::nullopt : MaybeDouble(yy == 0 ? 1 : xy * xy / (xx * yy));
  });
}

ExprPtr intercept(Call& call) {
  return call.rows({slope(call), of_doubles(call, "regr_avgx"), of_doubles(call, "regr_avgy")}, TypeId::Double,
                   [](double steepness, double x, double y) { return y - steepness * x; });
}

// The sums of the second, third and fourth powers of the distances from the mean. All are zero for equal values.
std::array<double, 3> central_moments(Elements values) {
  const double origin = values[0].as<double>();
  double shift = 0;
  for (const Ref value : values) shift += value.as<double>() - origin;
  shift /= static_cast<double>(values.size);
  std::array<double, 3> sums{};
  for (const Ref value : values) {
    const double distance = value.as<double>() - origin - shift;
    double power = distance;
    for (double& sum : sums) sum += power *= distance;
  }
  return sums;
}

// DuckDB's own are corrected for the size of the sample, and lose digits.
ExprPtr shape(Call& call) {
  return call.dynamic({gather(call, call.as(0, TypeId::Double), false)}, TypeId::Double,
                      [is_skewness = call.name() == "skewness"](const Row& row) {
                        const auto [second, third, fourth] = central_moments(row[0].elements());
                        const auto count = static_cast<double>(row[0].elements().size);
                        if (second == 0) return row.result.set_null();
                        row.result.set(is_skewness ? std::sqrt(count) * third / std::sqrt(second * second * second)
                                                   : count * fourth / (second * second) - 3);
                      });
}

struct Fractions {
  std::vector<double> values;
  bool as_array;
};

Fractions fractions_at(const Call& call, size_t index) {
  const bool as_array = call.type(index).is(TypeId::Array);
  const Value given = call.constant(index, as_array ? DataType::array(TypeId::Double) : TypeId::Double);
  Fractions fractions{{}, as_array};
  for (const Value& fraction : as_array && !given.is_null() ? given.list() : Value::List{given}) {
    if (fraction.is_null()) throw call.mismatch("UNEXPECTED_NULL", "The percentage must not be null.");
    if (fraction.floating() < 0 || fraction.floating() > 1) {
      throw call.mismatch(
          "VALUE_OUT_OF_RANGE",
          fmt::format("The percentage must be between [0.0, 1.0] (current value = {}).", call.text(index)));
    }
    fractions.values.push_back(fraction.floating());
  }
  return fractions;
}

// `pick` gets the sorted values, which are of the type of `value`, and one fraction.
ExprPtr quantiles(Call& call, const ExprPtr& value, const Fractions& fractions, const DataType& type, bool ascending,
                  std::function<void(Elements, double, Slot)> pick) {
  const ExprPtr sorted = call.sql(ascending ? "list_sort($0, 'ASC')" : "list_sort($0, 'DESC')",
                                  {gather(call, value, false)}, DataType::array(value->type, false));
  return call.dynamic({sorted}, fractions.as_array ? DataType::array(type, false) : type,
                      [fractions, pick = std::move(pick)](const Row& row) {
                        if (fractions.values.empty()) return row.result.set_null();
                        Slot next = fractions.as_array ? row.result.make_list(fractions.values.size()) : row.result;
                        for (const double fraction : fractions.values) pick(row[0].elements(), fraction, next++);
                      });
}

ExprPtr as_double(const Call& call, const ExprPtr& value) {
  if (is_interval(value->type)) throw unsupported(call.name() + " of intervals");
  return call.cast(value->type.is_numeric() ? value : call.number(0), TypeId::Double);
}

ExprPtr interpolated(Call& call, const ExprPtr& value, const Fractions& fractions, bool ascending = true) {
  return quantiles(call, as_double(call, value), fractions, TypeId::Double, ascending,
                   [](Elements sorted, double fraction, Slot result) {
                     const double position = static_cast<double>(sorted.size - 1) * fraction;
                     const double low = sorted[static_cast<size_t>(position)].as<double>();
                     const double high = sorted[static_cast<size_t>(std::ceil(position))].as<double>();
                     result.set(low == high || position == std::floor(position)
                                    ? low
                                    : low + (position - std::floor(position)) * (high - low));
                   });
}

// The first value that has at least that fraction of all at or below it.
ExprPtr ranked(Call& call, const ExprPtr& value, const Fractions& fractions, bool ascending = true) {
  return quantiles(
      call, value, fractions, value->type, ascending,
      [type = value->type](Elements sorted, double fraction, Slot result) {
        result.copy(
            type,
            sorted[static_cast<size_t>(std::max(std::ceil(fraction * static_cast<double>(sorted.size)), 1.0)) - 1]);
      });
}

ExprPtr median(Call& call) { return interpolated(call, call[0], {{0.5}, false}); }

ExprPtr percentile(Call& call) {
  call.set_default(2, integer_literal(1));
  if (call.known(2, TypeId::Long) != Value{int64_t{1}}) throw unsupported("percentile with a frequency");
  return interpolated(call, call[0], fractions_at(call, 1));
}

// The exact value is within any accuracy, and is the one that Spark gives for some thousands of rows.
ExprPtr percentile_approx(Call& call) {
  call.set_default(2, integer_literal(10'000));
  const Value accuracy = call.constant(2, TypeId::Long);
  if (accuracy.is_null() || accuracy.integer() <= 0) {
    throw call.mismatch(
        "VALUE_OUT_OF_RANGE",
        fmt::format("The accuracy must be between (0, 2147483647] (current value = {}).", call.text(2)));
  }
  return ranked(call, is_datetime(call.type(0)) || is_interval(call.type(0)) ? call[0] : call.number(0),
                fractions_at(call, 1));
}

ExprPtr percentile_within_group(Call& call) {
  if (call.source().within_group.size() != 1) {
    throw analysis_error(
        "INVALID_WITHIN_GROUP_EXPRESSION.WITHIN_GROUP_MISSING",
        fmt::format("Invalid function `{}` with WITHIN GROUP. One ordering is required.", call.name()));
  }
  const auto& [key, direction] = call.source().within_group[0];
  call.set_text(
      fmt::format("{} WITHIN GROUP (ORDER BY {}{})", call.text(), key.text, direction.ascending ? "" : " DESC"));
  if (!key.expr->type.is_numeric()) throw unsupported(call.name() + " of anything but numbers");
  if (call.name() == "percentile_cont") return interpolated(call, key.expr, fractions_at(call, 0), direction.ascending);
  return ranked(call, as_double(call, key.expr), fractions_at(call, 0), direction.ascending);
}

// Of values that are equally frequent Spark may give any, unless it is asked for the lowest.
ExprPtr mode(Call& call) {
  if (!call.source().within_group.empty() || call.size() == 0) throw unsupported("mode with WITHIN GROUP");
  call.show_as("mode", 1);
  if (call.size() == 2 && call.constant(1, TypeId::Boolean) == Value{true})
    call.set_text(fmt::format("mode() WITHIN GROUP (ORDER BY {} DESC)", call.text(0)));
  const ExprPtr sorted = call.invoke("sort_array", {gather(call, normalize_key(call.orderable(0)), false)});
  return call.dynamic({sorted}, call.type(0), [type = call.type(0)](const Row& row) {
    const Elements values = row[0].elements();
    size_t best = 0;
    size_t best_count = 1;
    for (size_t i = 1; i < values.size; ++i) {
      if (compare(type, values[i], values[i - best_count]) != 0) continue;
      best = i;
      ++best_count;
    }
    row.result.copy(type, values[best]);
  });
}

constexpr Function functions[] = {
    {"stddev_samp, stddev, std", 1, 1, sample_deviation, Aggregate},
    {"stddev_pop", 1, 1, as_in_duckdb, Aggregate},
    {"var_samp, variance", 1, 1, sample_variance, Aggregate},
    {"var_pop", 1, 1, as_in_duckdb, Aggregate},
    {"skewness", 1, 1, shape, Aggregate},
    {"kurtosis", 1, 1, shape, Aggregate},
    {"covar_samp", 2, 2, as_in_duckdb, Aggregate},
    {"covar_pop", 2, 2, as_in_duckdb, Aggregate},
    {"corr", 2, 2, correlation, Aggregate},
    {"regr_count", 2, 2, pair_count, Aggregate},
    {"regr_avgx", 2, 2, as_in_duckdb, Aggregate},
    {"regr_avgy", 2, 2, as_in_duckdb, Aggregate},
    {"regr_sxx", 2, 2, as_in_duckdb, Aggregate},
    {"regr_sxy", 2, 2, as_in_duckdb, Aggregate},
    {"regr_syy", 2, 2, as_in_duckdb, Aggregate},
    {"regr_r2", 2, 2, determination, Aggregate},
    {"regr_slope", 2, 2, slope, Aggregate},
    {"regr_intercept", 2, 2, intercept, Aggregate},
    {"median", 1, 1, median, Aggregate},
    {"percentile", 2, 3, percentile, Aggregate},
    {"percentile_approx, approx_percentile", 2, 3, percentile_approx, Aggregate},
    {"percentile_cont", 1, 1, percentile_within_group, Aggregate | WithinGroup},
    {"percentile_disc", 1, 1, percentile_within_group, Aggregate | WithinGroup},
    {"mode", 0, 2, mode, Aggregate | WithinGroup},
};

}  // namespace

const Family statistics_family{"Statistics", functions};

}  // namespace firesteel::functions
