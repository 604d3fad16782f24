#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "common/names.h"
#include "runtime/text/ascii.h"
#include "runtime/time/civil.h"
#include "sql/literals.h"
#include "sql/types.h"

namespace firesteel::sql {
namespace {

struct Unit {
  std::string_view name;
  IntervalUnit field;
  int64_t size;    // in months or microseconds
  int64_t limit;   // of its value after a larger unit
  char separator;  // between it and a larger unit
};

// The first six are in the order of IntervalUnit.
constexpr std::array<Unit, 9> units = {{
    {"year", IntervalUnit::Year, 12},
    {"month", IntervalUnit::Month, 1, 11, '-'},
    {"day", IntervalUnit::Day, runtime::micros_per_day},
    {"hour", IntervalUnit::Hour, runtime::micros_per_hour, 23, ' '},
    {"minute", IntervalUnit::Minute, runtime::micros_per_minute, 59, ':'},
    {"second", IntervalUnit::Second, runtime::micros_per_second, 59, ':'},
    {"week", IntervalUnit::Day, 7 * runtime::micros_per_day},
    {"millisecond", IntervalUnit::Second, 1000},
    {"microsecond", IntervalUnit::Second, 1},
}};

const Unit* unit_named(std::string_view name) {
  if (name.ends_with('s') || name.ends_with('S')) name.remove_suffix(1);
  const auto* found = std::ranges::find_if(
      units, [name](const Unit& unit) { return runtime::equals_ignoring_ascii_case(unit.name, name); });
  return found != units.end() ? found : nullptr;
}

// Reads the text of an interval from left to right.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) { skip_spaces(); }

  bool done() const { return text_.empty(); }
  bool skip_spaces() {
    return !take_while([](char c) { return c >= 0 && c <= ' '; }).empty();
  }
  std::string_view word() { return take_while(runtime::is_ascii_letter); }

  bool accept(char c) {
    if (!text_.starts_with(c)) return false;
    text_.remove_prefix(1);
    return true;
  }

  int sign() { return accept('+') || !accept('-') ? 1 : -1; }

  std::optional<int64_t> whole() {
    const std::string_view digits = take_while(runtime::is_ascii_digit);
    int64_t value = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc()) return std::nullopt;
    return value;
  }

  // The microseconds after a decimal point.
  std::optional<int64_t> fraction() {
    std::string digits(take_while(runtime::is_ascii_digit));
    if (digits.size() > 9) return std::nullopt;
    digits.resize(6, '0');
    return std::stoll(digits);
  }

  bool at_point() const { return text_.starts_with('.'); }

 private:
  template <class Predicate>
  std::string_view take_while(Predicate wanted) {
    const std::string_view taken(text_.begin(), std::ranges::find_if_not(text_, wanted));
    text_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view text_;
};

struct Interval {
  Int128 amount = 0;
  IntervalUnit first = IntervalUnit::Second;
  IntervalUnit last = IntervalUnit::Year;

  void add(const Unit& unit, Int128 more) {
    amount += more;
    first = std::min(first, unit.field);
    last = std::max(last, unit.field);
  }

  bool is_mixed() const { return first < last && !is_interval_range(first, last); }

  bool fits() const {
    return first <= IntervalUnit::Month ? amount == static_cast<int32_t>(amount)
                                        : amount == static_cast<int64_t>(amount);
  }
};

bool add_term(Scanner& text, Interval& interval) {
  const int sign = text.sign();
  text.skip_spaces();
  const std::optional<int64_t> whole = text.at_point() ? 0 : text.whole();
  const bool has_fraction = text.accept('.');
  const std::optional<int64_t> micros = has_fraction ? text.fraction() : 0;
  if (!whole || !micros || !text.skip_spaces()) return false;
  const Unit* unit = unit_named(text.word());
  if (unit == nullptr || (has_fraction && unit->name != "second")) return false;
  interval.add(*unit, sign * (Int128{*whole} * unit->size + *micros));
  return (text.skip_spaces() || text.done()) && (interval.is_mixed() || interval.fits());
}

// "1 day -2.5 seconds"
std::optional<Interval> parse_terms(std::string_view terms) {
  Scanner text(terms);
  if (const std::string_view prefix = text.word(); !prefix.empty()) {
    if (!runtime::equals_ignoring_ascii_case(prefix, "interval") || !text.skip_spaces()) return std::nullopt;
  }
  Interval interval;
  do {
    if (!add_term(text, interval)) return std::nullopt;
  } while (!text.done());
  return interval;
}

// "1 02:03:04.5" for DAY TO SECOND
std::optional<Interval> parse_range(std::string_view value, int sign, IntervalUnit first, IntervalUnit last) {
  Scanner text(value);
  sign *= text.sign();
  Interval interval;
  for (auto i = static_cast<size_t>(first); i <= static_cast<size_t>(last); ++i) {
    const Unit& unit = units[i];
    const bool leads = unit.field == first;
    if (!leads && !text.accept(unit.separator)) return std::nullopt;
    const auto whole = text.whole();
    if (!whole || (!leads && *whole > unit.limit)) return std::nullopt;
    interval.add(unit, sign * Int128{*whole} * unit.size);
  }
  if (last == IntervalUnit::Second && text.accept('.')) {
    const auto micros = text.fraction();
    if (!micros) return std::nullopt;
    interval.amount += sign * *micros;
  }
  text.skip_spaces();
  return text.done() && interval.fits() ? std::optional(interval) : std::nullopt;
}

// A sign, a value and a unit.
bool at_term(const Cursor& in, size_t ahead) {
  if (in.peek(ahead).is_one_of("+ -")) ++ahead;
  const TokenKind value = in.peek(ahead).kind;
  const Token& unit = in.peek(ahead + 1);
  return (value == TokenKind::Number || value == TokenKind::String) && unit.kind == TokenKind::Word &&
         (unit_named(unit.text) != nullptr || unit.is_one_of("NANOSECOND NANOSECONDS"));
}

struct Term {
  int sign;
  bool is_string;
  std::string value;
  Token unit;
};

Term read_term(Cursor& in) {
  Term term{.sign = in.accept("+") || !in.accept("-") ? 1 : -1};
  term.is_string = in.peek().kind == TokenKind::String;
  term.value = term.is_string ? read_string(in) : std::string(in.next().text);
  term.unit = in.next();
  return term;
}

Error invalid_format(const Cursor& in, const Token& place, std::string_view text) {
  return in.error(place, "INVALID_INTERVAL_FORMAT",
                  fmt::format("Error parsing '{}' to interval. Please ensure that the value provided is in a valid "
                              "format for defining an interval.",
                              text));
}

Interval read_range(Cursor& in, const Token& start, const Term& term) {
  const auto first = interval_unit(term.unit);
  const auto last = interval_unit(in.peek());
  if (!first || !last) throw in.syntax_error();
  in.next();
  if (!term.is_string) throw in.error(start, "", "The value of from-to unit must be a string.");
  const auto interval = parse_range(term.value, term.sign, *first, *last);
  if (!is_interval_range(*first, *last) || !interval) throw invalid_format(in, start, term.value);
  return *interval;
}

Interval read_terms(Cursor& in, const Token& start) {
  std::string terms;
  do {
    Term term = read_term(in);
    if (terms.empty() && in.accept("TO")) return read_range(in, start, term);
    if (std::ranges::any_of(term.value, runtime::is_ascii_letter)) throw invalid_format(in, start, term.value);
    if (term.sign < 0) term.value = term.value.starts_with('-') ? term.value.substr(1) : "-" + term.value;
    terms += fmt::format(" {} {}", term.value, ascii_lower(term.unit.text));
  } while (at_term(in, 0));
  const auto interval = parse_terms(terms);
  if (!interval) throw invalid_format(in, start, terms);
  return *interval;
}

Interval read_quoted_terms(Cursor& in, const Token& start) {
  const std::string terms = read_string(in);
  const auto interval = parse_terms(terms);
  if (!interval) throw invalid_typed_literal(in, start, terms);
  return *interval;
}

}  // namespace

bool at_interval(const Cursor& in) {
  return in.at("INTERVAL") && (at_term(in, 1) || in.peek(1).kind == TokenKind::String);
}

ast::ExprPtr read_interval(Cursor& in) {
  const Token& start = in.next();
  const Interval interval = at_term(in, 0) ? read_terms(in, start) : read_quoted_terms(in, start);
  if (interval.is_mixed()) throw in.error(start, "", "Cannot mix year-month and day-time fields.");
  return ast::literal(DataType::interval(interval.first, interval.last), {static_cast<int64_t>(interval.amount)});
}

}  // namespace firesteel::sql
