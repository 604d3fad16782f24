#include "compiler/bounds.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include "runtime/python/datetime/objects.h"
#include "runtime/python/iteration.h"
#include "runtime/python/table.h"

namespace firesteel::compiler {
namespace {

using python::Context;
using python::Entry;
using python::Kind;
using python::KindSet;
using python::Order;
using python::Value;

constexpr KindSet amount_kinds = python::number_kinds | Kind::Decimal | Kind::TimeDelta;
constexpr KindSet quantity_kinds = amount_kinds | Kind::Date | Kind::DateTime;

struct CallAt {
  Context& context;
  const Entry& entry;
  std::span<const Bounds> arguments;

  bool only_varies(size_t position) const {
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (i != position && !arguments[i].is_point) return false;
    }
    return true;
  }
  std::vector<Value> lows() const {
    std::vector<Value> values;
    for (const Bounds& argument : arguments) values.push_back(argument.low);
    return values;
  }
};

using Rule = std::optional<Bounds> (*)(const CallAt& call);

Order order_of(Context& context, Value a, Value b) {
  const Order order = python::compare(context, a, b, "<");
  if (!context.failed()) return order;
  context.recover();
  return Order::Unordered;
}

bool lies_apart(Context& context, const Bounds& a, const Bounds& b) {
  return order_of(context, a.high, b.low) == Order::Less || order_of(context, b.high, a.low) == Order::Less;
}

Bounds zero_like(const Bounds& amount) {
  return Bounds::point(amount.kinds == Kind::TimeDelta ? python::TimeDelta{0}.boxed() : Value::integer(0));
}

// For a call that is monotonic in each argument, and that cannot fail between arguments for which it does not.
std::optional<Bounds> at_corners(const CallAt& call) {
  std::vector<Value> corner = call.lows();
  std::vector<size_t> varying;
  for (size_t i = 0; i < corner.size(); ++i) {
    if (!call.arguments[i].is_point) varying.push_back(i);
  }
  std::vector<Value> results;
  for (size_t highs = 0; highs < size_t{1} << varying.size(); ++highs) {
    for (size_t bit = 0; bit < varying.size(); ++bit) {
      const Bounds& argument = call.arguments[varying[bit]];
      corner[varying[bit]] = (highs >> bit & 1) != 0 ? argument.high : argument.low;
    }
    const std::optional<Value> result = try_call(call.context, call.entry, corner);
    if (!result || (!results.empty() && result->kind() != results[0].kind())) return std::nullopt;
    results.push_back(*result);
  }
  return Bounds::around(call.context, results);
}

std::optional<Bounds> arithmetic(const CallAt& call) {
  const auto is_quantity = [](const Bounds& argument) { return argument.kinds.within(quantity_kinds); };
  return std::ranges::all_of(call.arguments, is_quantity) ? at_corners(call) : std::nullopt;
}

std::optional<Bounds> division(const CallAt& call) {
  const Bounds& divisor = call.arguments[1];
  return lies_apart(call.context, divisor, zero_like(divisor)) ? arithmetic(call) : std::nullopt;
}

// A float's quotient is found from its remainder, and may be off by one once it has no fraction to spare.
std::optional<Bounds> floor_division(const CallAt& call) {
  constexpr double largest_exact = 0x1p50;
  const std::optional<Bounds> result = division(call);
  if (!result || result->kinds != Kind::Float) return result;
  const bool is_exact = result->is_known && std::max(-result->low.as_float(), result->high.as_float()) < largest_exact;
  return is_exact ? result : Bounds{Kind::Float};
}

std::optional<Bounds> remainder(const CallAt& call) {
  const Bounds& divisor = call.arguments[1];
  const bool is_plain = call.arguments[0].kinds == Kind::Int && divisor.kinds == Kind::Int && divisor.low.as_int() > 0;
  if (!is_plain) return std::nullopt;
  return Bounds::around(call.context, std::array{Value::integer(0), Value::integer(divisor.high.as_int() - 1)});
}

std::optional<Bounds> monotonic(const CallAt& call) {
  return call.only_varies(0) && call.arguments[0].kinds.within(quantity_kinds) ? at_corners(call) : std::nullopt;
}

// libm is within an ulp or so of a monotonic function.
std::optional<Bounds> padded(std::optional<Bounds> result) {
  if (!result || result->kinds != Kind::Float || !result->is_known) return result;
  constexpr int ulps = 8;
  result->is_point = false;
  for (int i = 0; i < ulps; ++i) {
    result->low = Value::floating(std::nextafter(result->low.as_float(), -HUGE_VAL));
    result->high = Value::floating(std::nextafter(result->high.as_float(), HUGE_VAL));
  }
  return std::isfinite(result->high.as_float() - result->low.as_float()) ? result : Bounds{Kind::Float};
}

std::optional<Bounds> nearly_monotonic(const CallAt& call) { return padded(monotonic(call)); }

std::optional<Bounds> turns_at_zero(const CallAt& call) {
  const Bounds& amount = call.arguments[0];
  const std::optional<Bounds> ends = monotonic(call);
  if (!ends || !ends->is_known || !amount.kinds.within(amount_kinds)) return ends;
  if (lies_apart(call.context, amount, zero_like(amount))) return ends;
  if (!amount.kinds.within(python::number_kinds)) return Bounds{ends->kinds};
  std::vector<Value> at_zero = call.lows();
  at_zero[0] = Value::of(amount.low.kind(), 0);
  const std::optional<Value> turn = try_call(call.context, call.entry, at_zero);
  return turn ? std::optional(Bounds::around(call.context, std::array{ends->low, ends->high, *turn})) : std::nullopt;
}

std::optional<Bounds> square(const CallAt& call) { return padded(turns_at_zero(call)); }

std::optional<Bounds> ordering(const CallAt& call) { return at_corners(call); }

std::optional<Bounds> equality(const CallAt& call) {
  const std::optional<Bounds> ends = at_corners(call);
  const bool has_none = call.arguments[0].kinds == Kind::None || call.arguments[1].kinds == Kind::None;
  return !ends || has_none || lies_apart(call.context, call.arguments[0], call.arguments[1]) ? ends
                                                                                             : Bounds{Kind::Bool};
}

// `x in keys` and `table.get(x)` are the same for every x that is no key.
std::optional<Bounds> lookup(const CallAt& call) {
  constexpr size_t most_keys = 64;
  const Value keys = call.arguments[0].low;
  const KindSet containers = Kind::Tuple | Kind::List | Kind::Set | Kind::Dict;
  if (!call.only_varies(1) || !keys.is(containers) || python::size_of(keys) > most_keys) return std::nullopt;
  Context& context = call.context;
  for (int64_t at = python::first_position(context, keys); python::has_item(context, keys, at);
       at = python::next_position(keys, at)) {
    if (!lies_apart(context, call.arguments[1], Bounds::point(python::item_at(context, keys, at)))) return std::nullopt;
  }
  const std::optional<Value> result = try_call(context, call.entry, call.lows());
  return result && !context.failed() ? std::optional(Bounds::point(*result)) : std::nullopt;
}

int64_t year_of(Value date) { return runtime::civil_from_days(python::days_of(date)).year; }
int64_t month_of(Value date) {
  constexpr int months = 12;
  return year_of(date) * months + runtime::civil_from_days(python::days_of(date)).month;
}
int64_t day_of(Value date) { return python::days_of(date); }

// A field that counts from `least` to at most `most` within each period.
template <int64_t (*period_of)(Value), int least, int most>
std::optional<Bounds> calendar_field(const CallAt& call) {
  const Bounds& date = call.arguments[0];
  if (!date.kinds.within(Kind::Date | Kind::DateTime)) return std::nullopt;
  if (period_of(date.low) == period_of(date.high)) return at_corners(call);
  return Bounds{Kind::Int, true, Value::integer(least), Value::integer(most)};
}

std::optional<Bounds> date_from_fields(const CallAt& call) {
  constexpr int days_in_every_month = 28;
  const Bounds& day = call.arguments[2];
  return day.kinds == Kind::Int && day.high.as_int() <= days_in_every_month ? at_corners(call) : std::nullopt;
}

// Whether the call writes the fields from the year down, with nothing between them that depends on the date.
bool writes_in_order(const CallAt& call) {
  struct Sample {
    runtime::CivilDate date;
    int64_t seconds;
    std::string_view digits;
  };
  static constexpr std::array samples = {Sample{{2345, 6, 7}, 18 * 3600 + 9 * 60 + 1, "23450607180901"},
                                         Sample{{1789, 11, 23}, 4 * 3600 + 56 * 60 + 30, "17891123045630"},
                                         // Its week belongs to the year before.
                                         Sample{{2021, 1, 2}, 3 * 3600 + 4 * 60 + 5, "20210102030405"}};
  std::vector<Value> arguments = call.lows();
  return std::ranges::all_of(samples, [&](const Sample& sample) {
    const python::Date date{runtime::days_from_civil(sample.date)};
    const python::Time time{sample.seconds * runtime::micros_per_second};
    arguments[0] = arguments[0].is(Kind::Date) ? date.boxed() : python::combine(date, time).boxed();
    const std::optional<Value> text = try_call(call.context, call.entry, arguments);
    if (!text || !text->is(Kind::Str)) return false;
    std::string digits(python::Str::from(*text).text);
    std::erase_if(digits, [](char c) { return std::string_view(" -/.:_T").find(c) != std::string_view::npos; });
    return sample.digits.starts_with(digits);
  });
}

std::optional<Bounds> date_text(const CallAt& call) {
  constexpr int first_four_digit_year = 1000;
  const Bounds& date = call.arguments[0];
  const bool is_naive = date.kinds.within(Kind::Date | Kind::DateTime) && date.low.extra() == 0;
  return is_naive && year_of(date.low) >= first_four_digit_year && call.only_varies(0) && writes_in_order(call)
             ? at_corners(call)
             : std::nullopt;
}

// text[:n]
std::optional<Bounds> prefix(const CallAt& call) {
  const std::vector<Value> at = call.lows();
  const bool from_start = at[1].is(Kind::None) || (at[1].is(Kind::Int) && at[1].as_int() == 0);
  const bool is_prefix = from_start && at[2].is(Kind::Int) && at[2].as_int() >= 0 && at[3].is(Kind::None);
  return at[0].is(Kind::Str) && call.only_varies(0) && is_prefix ? at_corners(call) : std::nullopt;
}

struct NamedRule {
  Rule rule;
  std::initializer_list<std::string_view> names;
};

std::unordered_map<const Entry*, Rule> rules_by_entry() {
  const NamedRule rules[] = {
      {arithmetic, {"operator.add", "operator.sub", "operator.mul", "operator.iadd", "operator.isub", "operator.imul"}},
      {division, {"operator.truediv", "operator.itruediv", "native.divide"}},
      {floor_division, {"operator.floordiv", "operator.ifloordiv"}},
      {remainder, {"operator.mod"}},
      {monotonic,
       {"operator.neg", "operator.pos", "int", "float", "round", "math.floor", "math.ceil", "math.trunc", "math.sqrt",
        "math.radians", "math.degrees", "math.isnan", "math.isinf", "math.isfinite", "native.is_nan", "native.rint",
        "native.floor", "native.ceil", "native.to_float32"}},
      {monotonic,
       {"datetime.date.year", "datetime.date.toordinal", "datetime.date.fromtimestamp", "datetime.datetime.date",
        "datetime.datetime.fromtimestamp", "datetime.datetime.utcfromtimestamp", "datetime.timedelta.days",
        "datetime.timedelta.total_seconds"}},
      {nearly_monotonic, {"math.exp", "math.log", "math.log2", "math.log10", "math.log1p"}},
      {turns_at_zero, {"abs", "math.fabs", "bool", "native.fits"}},
      {square, {"native.square"}},
      {ordering, {"operator.lt", "operator.le", "operator.gt", "operator.ge"}},
      {equality, {"operator.eq", "operator.ne"}},
      {lookup, {"operator.contains", "dict.get"}},
      {calendar_field<year_of, 1, 12>, {"datetime.date.month"}},
      {calendar_field<month_of, 1, 31>, {"datetime.date.day"}},
      {calendar_field<day_of, 0, 23>, {"datetime.datetime.hour"}},
      {date_from_fields, {"datetime.date"}},
      {date_text, {"str", "datetime.date.strftime", "datetime.date.isoformat", "datetime.datetime.isoformat"}},
      {prefix, {"native.slice"}},
  };
  std::unordered_map<const Entry*, Rule> found;
  for (const Entry& entry : python::library().entries()) {
    for (const NamedRule& named : rules) {
      if (std::ranges::count(named.names, entry.name) > 0) found[&entry] = named.rule;
    }
  }
  return found;
}

}  // namespace

Bounds Bounds::around(Context& context, std::span<const Value> values) {
  Bounds bounds = point(values[0]);
  const Bounds unknown{bounds.kinds};
  for (const Value value : values) {
    const Order to_low = order_of(context, value, bounds.low);
    if (to_low == Order::Unordered) return unknown;
    if (to_low == Order::Less) bounds.low = value;
    if (order_of(context, value, bounds.high) == Order::Greater) bounds.high = value;
    bounds.is_point &= to_low == Order::Equal;
  }
  // Decimals may be equal and yet differ, as may 0.0 and -0.0.
  bounds.is_point &= bounds.kinds != Kind::Decimal;
  if (bounds.kinds != Kind::Float) return bounds;
  bounds.is_point &= bounds.low.as_float() != 0;
  // Arithmetic on a range with an infinite end may give NaN inside it.
  const bool is_finite = std::isfinite(bounds.low.as_float()) && std::isfinite(bounds.high.as_float());
  return is_finite || bounds.is_point ? bounds : unknown;
}

std::optional<Value> try_call(Context& context, const Entry& entry, std::span<const Value> arguments) {
  Value result;
  try {
    result = entry.thunk(context, arguments.data(), arguments.size());
  } catch (const python::RowTooLarge&) {
    context.exit();
  }
  if (!context.failed()) return result;
  context.recover();
  return std::nullopt;
}

std::optional<Bounds> bounds_of_call(Context& context, const Entry& entry, std::span<const Bounds> arguments) {
  static const std::unordered_map<const Entry*, Rule> rules = rules_by_entry();
  const auto rule = rules.find(&entry);
  if (rule == rules.end() || !std::ranges::all_of(arguments, &Bounds::is_known)) return std::nullopt;
  return rule->second({context, entry, arguments});
}

}  // namespace firesteel::compiler
