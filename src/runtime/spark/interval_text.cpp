#include "runtime/spark/interval_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "runtime/decimal/decimal_text.h"
#include "runtime/text/ascii.h"
#include "runtime/time/civil.h"

namespace firesteel::runtime::spark {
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
    {"day", IntervalUnit::Day, micros_per_day},
    {"hour", IntervalUnit::Hour, micros_per_hour, 23, ' '},
    {"minute", IntervalUnit::Minute, micros_per_minute, 59, ':'},
    {"second", IntervalUnit::Second, micros_per_second, 59, ':'},
    {"week", IntervalUnit::Day, 7 * micros_per_day},
    {"millisecond", IntervalUnit::Second, 1000},
    {"microsecond", IntervalUnit::Second, 1},
}};

const Unit* unit_named(std::string_view name) {
  if (name.ends_with('s') || name.ends_with('S')) name.remove_suffix(1);
  const auto* found =
      std::ranges::find_if(units, [name](const Unit& unit) { return equals_ignoring_ascii_case(unit.name, name); });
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
  std::string_view word() { return take_while(is_ascii_letter); }

  bool accept(char c) {
    if (!text_.starts_with(c)) return false;
    text_.remove_prefix(1);
    return true;
  }

  int sign() { return accept('+') || !accept('-') ? 1 : -1; }

  std::optional<int64_t> whole() {
    const std::string_view digits = take_while(is_ascii_digit);
    int64_t value = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc()) return std::nullopt;
    return value;
  }

  // The microseconds after a decimal point.
  std::optional<int64_t> fraction() {
    std::string digits(take_while(is_ascii_digit));
    if (digits.size() > 9) return std::nullopt;
    digits.resize(6, '0');
    return std::stoll(digits);
  }

  bool accept_word(std::string_view wanted) {
    const bool found = equals_ignoring_ascii_case(word(), wanted);
    skip_spaces();
    return found;
  }

  bool at_letter() const { return !done() && is_ascii_letter(text_[0]); }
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

bool add_term(Scanner& text, IntervalTerms& terms) {
  const int sign = text.sign();
  text.skip_spaces();
  const std::optional<int64_t> whole = text.at_point() ? 0 : text.whole();
  const bool has_fraction = text.accept('.');
  const std::optional<int64_t> micros = has_fraction ? text.fraction() : 0;
  if (!whole || !micros || !text.skip_spaces()) return false;
  const Unit* unit = unit_named(text.word());
  if (unit == nullptr || (has_fraction && unit->name != "second")) return false;

  const Int128 amount = sign * (Int128{*whole} * unit->size + *micros);
  const IntervalUnit field = unit->field;
  const auto sum =
      CalendarInterval::checked(terms.sum.months + (field < IntervalUnit::Day ? amount : 0),
                                terms.sum.days + (field == IntervalUnit::Day ? amount / micros_per_day : 0),
                                terms.sum.micros + (field > IntervalUnit::Day ? amount : 0));
  if (!sum) return false;
  terms = {*sum, std::min(terms.first, field), std::max(terms.last, field)};
  return text.skip_spaces() || text.done();
}

const Unit& unit_of(IntervalUnit field) { return units[static_cast<size_t>(field)]; }

std::optional<int64_t> take_fields(Scanner& text, const DataType& type, int sign) {
  sign *= text.sign();
  Int128 amount = 0;
  for (const Unit& unit : std::span(&unit_of(type.first_unit()), &unit_of(type.last_unit()) + 1)) {
    const bool leads = unit.field == type.first_unit();
    if (!leads && !text.accept(unit.separator)) return std::nullopt;
    const auto whole = text.whole();
    if (!whole || (!leads && *whole > unit.limit)) return std::nullopt;
    amount += Int128{*whole} * unit.size;
  }
  if (type.last_unit() == IntervalUnit::Second && text.accept('.')) {
    const auto micros = text.fraction();
    if (!micros) return std::nullopt;
    amount += *micros;
  }
  amount *= sign;
  const bool in_months = type.is(TypeId::YearMonthInterval);
  const auto fitted = CalendarInterval::checked(in_months ? amount : 0, 0, amount);
  return fitted ? std::optional(fitted->micros) : std::nullopt;
}

}  // namespace

std::optional<CalendarInterval> CalendarInterval::checked(Int128 months, Int128 days, Int128 micros) {
  const CalendarInterval cut{static_cast<int32_t>(months), static_cast<int32_t>(days), static_cast<int64_t>(micros)};
  return cut.months == months && cut.days == days && cut.micros == micros ? std::optional(cut) : std::nullopt;
}

void append_calendar_interval(TextBuilder& out, CalendarInterval interval) {
  const size_t start = out.view().size();
  const auto append_part = [&](int64_t amount, int scale, std::string_view unit) {
    if (out.view().size() > start) out.append(' ');
    for (; scale > 0 && amount % 10 == 0; --scale) amount /= 10;
    append_plain_decimal(out, amount, scale);
    out.append(unit);
  };
  const int64_t in_hour = interval.micros % micros_per_hour;
  const std::pair<int64_t, std::string_view> parts[] = {{interval.months / 12, " years"},
                                                        {interval.months % 12, " months"},
                                                        {interval.days, " days"},
                                                        {interval.micros / micros_per_hour, " hours"},
                                                        {in_hour / micros_per_minute, " minutes"}};
  for (const auto& [amount, unit] : parts) {
    if (amount != 0) append_part(amount, 0, unit);
  }
  if (in_hour % micros_per_minute != 0 || interval.bits() == 0) append_part(in_hour % micros_per_minute, 6, " seconds");
}

bool is_term_unit(std::string_view word) { return unit_named(word) != nullptr; }

std::optional<IntervalTerms> read_interval_terms(std::string_view text) {
  Scanner rest(text);
  if (rest.at_letter() && (!equals_ignoring_ascii_case(rest.word(), "interval") || !rest.skip_spaces())) {
    return std::nullopt;
  }
  IntervalTerms terms{.sum = {}, .first = IntervalUnit::Second, .last = IntervalUnit::Year};
  do {
    if (!add_term(rest, terms)) return std::nullopt;
  } while (!rest.done());
  return terms;
}

std::optional<int64_t> read_interval_fields(std::string_view text, const DataType& type, int sign) {
  Scanner rest(text);
  const auto amount = take_fields(rest, type, sign);
  rest.skip_spaces();
  return rest.done() ? amount : std::nullopt;
}

std::optional<int64_t> read_interval(std::string_view text, const DataType& type) {
  Scanner rest(text);
  if (!rest.at_letter()) return read_interval_fields(text, type);
  if (!rest.accept_word("interval")) return std::nullopt;
  const int sign = rest.sign();
  const auto amount = rest.accept('\'') ? take_fields(rest, type, sign) : std::nullopt;
  if (!rest.accept('\'') || !rest.skip_spaces() || !rest.accept_word(unit_of(type.first_unit()).name))
    return std::nullopt;
  const bool is_complete = type.first_unit() == type.last_unit() ||
                           (rest.accept_word("to") && rest.accept_word(unit_of(type.last_unit()).name));
  return is_complete && rest.done() ? amount : std::nullopt;
}

}  // namespace firesteel::runtime::spark
