// Dates and times from text: strptime and fromisoformat.

#include "runtime/python/datetime/reading.h"

#include <algorithm>
#include <span>

#include "runtime/decimal/wide_integer.h"
#include "runtime/python/table.h"
#include "runtime/python/text/characters.h"
#include "runtime/python/text/strings.h"
#include "runtime/text/unicode.h"

namespace firesteel::python {

using namespace runtime;

namespace {

// Reads exactly `count` digits.
bool take_digits(std::string_view& text, size_t count, int32_t& value) {
  if (text.size() < count) return false;
  value = 0;
  for (size_t i = 0; i < count; ++i) {
    if (!is_ascii_digit(text[i])) return false;
    value = value * 10 + (text[i] - '0');
  }
  text.remove_prefix(count);
  return true;
}

bool take(std::string_view& text, char c) {
  const bool found = text.starts_with(c);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

// Z, +HHMM or +HH:MM.
bool take_offset(std::string_view& text, int32_t& seconds) {
  seconds = 0;
  if (take(text, 'Z')) return true;
  const bool negative = take(text, '-');
  int32_t hours = 0;
  int32_t minutes = 0;
  if ((!negative && !take(text, '+')) || !take_digits(text, 2, hours)) return false;
  take(text, ':');
  if (!take_digits(text, 2, minutes) || minutes > 59) return false;
  seconds = (negative ? -60 : 60) * (hours * 60 + minutes);
  return true;
}

// Whether `re` might take it for a digit, a space or an ASCII letter.
bool resembles_ascii(char32_t c) {
  return c >= 0x80 &&
         (!is_settled(c) || is_decimal(c) || is_space(c) || c == 0x130 || c == 0x131 || c == 0x17F || c == 0x212A);
}

}  // namespace

class DateLayout::Matcher {
 public:
  explicit Matcher(std::span<const Step> steps) : end_(steps.data() + steps.size()) {}

  int32_t& operator[](Field field) { return values_[static_cast<size_t>(field)]; }
  std::string_view rest() const { return rest_; }
  bool is_unsure() const { return is_unsure_; }

  // The first way in which the steps match the start of `text`.
  bool match(const Step* step, std::string_view text) {
    for (; step != end_; ++step) {
      if (step->syntax == Syntax::Literal) {
        if (text.empty() || to_ascii_lower(text[0]) != step->letter) return false;
        text.remove_prefix(1);
      } else if (step->syntax == Syntax::Digits) {
        return match_digits(step, text);
      } else if (!take_other(*step, text)) {
        return false;
      }
    }
    rest_ = text;
    return true;
  }

 private:
  bool match_digits(const Step* step, std::string_view text) {
    const size_t most = step->field == Field::Day && take(text, ' ') ? 1 : step->max_digits;
    for (size_t count = most; count >= step->min_digits; --count) {
      std::string_view after = text;
      int32_t value = 0;
      if (!take_digits(after, count, value) || value < step->lowest || value > step->highest) continue;
      (*this)[step->field] = step->field == Field::Fraction ? value * powers_of_ten<int64_t>[6 - count] : value;
      if (match(step + 1, after)) return true;
    }
    return false;
  }

  bool take_name(const Step& step, std::span<const std::string_view> names, std::string_view& text) {
    if (text.size() < 2) return false;
    const auto start_of = [](std::string_view name) { return load_unaligned<uint16_t>(name.begin()) | 0x2020; };
    for (size_t i = 0; i < names.size(); ++i) {
      if (start_of(names[i]) != start_of(text)) continue;
      const std::string_view name = step.syntax == Syntax::ShortName ? names[i].substr(0, 3) : names[i];
      if (!equals_ignoring_ascii_case(text.substr(0, name.size()), name)) continue;
      (*this)[step.field] = static_cast<int32_t>(i) + step.lowest;
      text.remove_prefix(name.size());
      return true;
    }
    return false;
  }

  bool take_other(const Step& step, std::string_view& text) {
    if (step.syntax == Syntax::Spaces) {
      const size_t before = text.size();
      while (!text.empty() && is_space(text[0])) text.remove_prefix(1);
      return text.size() < before;
    }
    switch (step.field) {
      case Field::Month: return take_name(step, month_names, text);
      case Field::Weekday: return take_name(step, weekday_names, text);
      case Field::Afternoon: return take_name(step, std::array<std::string_view, 2>{"AM", "PM"}, text);
      case Field::ZoneName:  // The names of the local zone would do too.
        is_unsure_ |= !take_name(step, std::array<std::string_view, 2>{"UTC", "GMT"}, text);
        return true;
      default:
        if (!take_offset(text, (*this)[step.field])) return false;
        is_unsure_ |= std::abs((*this)[step.field]) >= seconds_per_day || text.find_first_of(":0123456789") == 0;
        return true;
    }
  }

  const Step* end_;
  std::array<int32_t, static_cast<size_t>(Field::End)> values_{1900, 0, 1, 1};
  std::string_view rest_;
  bool is_unsure_ = false;
};

bool DateLayout::add_directive(char letter) {
  static constexpr Step directives[] = {
      {Syntax::Digits, 'Y', Field::Year, 4, 4, 0, 9999},
      {Syntax::Digits, 'y', Field::ShortYear, 2, 2, 0, 99},
      {Syntax::Digits, 'm', Field::Month, 1, 2, 1, 12},
      {Syntax::Digits, 'd', Field::Day, 1, 2, 1, 31},
      {Syntax::Digits, 'j', Field::DayOfYear, 1, 3, 1, 366},
      {Syntax::Digits, 'H', Field::Hour, 1, 2, 0, 23},
      {Syntax::Digits, 'I', Field::HalfDayHour, 1, 2, 1, 12},
      {Syntax::Digits, 'M', Field::Minute, 1, 2, 0, 59},
      {Syntax::Digits, 'S', Field::Second, 1, 2, 0, 61},
      {Syntax::Digits, 'f', Field::Fraction, 1, 6, 0, 999'999},
      {Syntax::ShortName, 'b', Field::Month, 0, 0, 1},
      {Syntax::FullName, 'B', Field::Month, 0, 0, 1},
      {Syntax::Digits, 'U', Field::SundayWeek, 1, 2, 0, 53},
      {Syntax::Digits, 'W', Field::MondayWeek, 1, 2, 0, 53},
      {Syntax::Digits, 'G', Field::IsoYear, 4, 4, 0, 9999},
      {Syntax::Digits, 'V', Field::IsoWeekNumber, 1, 2, 0, 53},
      {Syntax::Digits, 'w', Field::Weekday, 1, 1, 0, 6},
      {Syntax::Digits, 'u', Field::Weekday, 1, 1, 1, 7},
      {Syntax::ShortName, 'a', Field::Weekday, 0, 0, 1},
      {Syntax::FullName, 'A', Field::Weekday, 0, 0, 1},
      {Syntax::FullName, 'p', Field::Afternoon},
      {Syntax::FullName, 'Z', Field::ZoneName},
      {Syntax::Signed, 'z', Field::ZoneOffset},
  };
  const Step* found = std::ranges::find(directives, letter, &Step::letter);
  if (found == std::end(directives) || has(found->field)) return false;
  steps_.push_back(*found);
  fields_ |= 1U << static_cast<int>(found->field);
  return true;
}

// Whether nothing is said twice, and an ISO week is named whole.
bool DateLayout::is_coherent() const {
  using enum Field;
  const auto at_most_one = [&](auto... fields) { return (int{has(fields)} + ...) <= 1; };
  return at_most_one(Year, ShortYear, IsoYear) && at_most_one(Hour, HalfDayHour) && at_most_one(ZoneOffset, ZoneName) &&
         at_most_one(DayOfYear, SundayWeek, MondayWeek, IsoWeekNumber) && has(IsoYear) == has(IsoWeekNumber) &&
         (!has(IsoYear) || has(Weekday));
}

void DateLayout::find_shape() {
  Shape shape;
  for (const Step& step : steps_) {
    const bool is_number = step.syntax == Syntax::Digits && std::string_view("YymdHMSf").find(step.letter) != not_found;
    const size_t size = is_number ? step.max_digits : 1;
    if ((!is_number && step.syntax > Syntax::Spaces) || shape.size + size > Shape::largest) return;
    if (is_number) {
      shape.places[static_cast<size_t>(step.field)] = static_cast<uint8_t>(shape.size);
      shape.digits |= ((uint64_t{1} << size) - 1) << shape.size;
    } else {
      shape.literals[shape.size] = step.syntax == Syntax::Spaces ? ' ' : to_ascii_upper(step.letter);
    }
    shape.size += size;
  }
  usual_ = shape;
}

std::optional<DateTime> DateLayout::read_usual(std::string_view text) const {
  using enum Field;
  if (text.size() != usual_.size || text.empty()) return std::nullopt;
  const Window<Shape::largest> window(text);
  Window<Shape::largest>::Bytes literals;
  std::memcpy(&literals, usual_.literals.data(), sizeof literals);
  const uint64_t fitting = (window.where(window.bytes() - '0' < 10) & usual_.digits) |
                           (window.where(window.bytes() == literals) & ~usual_.digits);
  if (fitting != window.all()) return std::nullopt;

  const auto pair = [&](Field field, size_t skipped = 0) {
    const char* digits = text.data() + usual_.places[static_cast<size_t>(field)] + skipped;
    return digits[0] * 10 + digits[1] - 11 * '0';
  };
  const auto number = [&](Field field, int32_t otherwise) { return has(field) ? pair(field) : otherwise; };
  const int32_t short_year = number(ShortYear, 0);
  const int32_t year =
      has(Year) ? pair(Year) * 100 + pair(Year, 2) : short_year + (has(ShortYear) && short_year <= 68 ? 2000 : 1900);
  const CivilDate date{year, number(Month, 1), number(Day, 1)};
  const TimeOfDay time{number(Hour, 0), number(Minute, 0), number(Second, 0),
                       has(Fraction) ? (pair(Fraction) * 100 + pair(Fraction, 2)) * 100 + pair(Fraction, 4) : 0};
  if (year == 0 || !is_valid_date(year, date.month, date.day) || time.hour > 23 || time.minute > 59 || time.second > 59)
    return std::nullopt;
  return combine({days_from_civil(date)}, {micros_since_midnight(time)});
}

std::unique_ptr<DateLayout> DateLayout::prepare(Context& context, std::string_view format) {
  auto layout = std::make_unique<DateLayout>();
  layout->format_ = format;
  std::vector<Step>& steps = layout->steps_;
  bool is_usual = true;
  for (const char32_t c : CodePoints(format)) is_usual &= c < 0x80 || !(resembles_ascii(c) || is_cased(c));
  while (is_usual && !format.empty()) {
    const bool is_directive = take(format, '%');
    if (format.empty() || (is_directive && format[0] != '%')) {
      is_usual = !format.empty() && layout->add_directive(format[0]);
    } else if (!is_space(format[0])) {
      steps.push_back({Syntax::Literal, to_ascii_lower(format[0])});
    } else if (steps.empty() || steps.back().syntax != Syntax::Spaces) {
      steps.push_back({Syntax::Spaces});
    }
    format.remove_prefix(format.empty() ? 0 : 1);
  }
  if (!is_usual || !layout->is_coherent()) return context.exit("an unusual format for strptime");
  layout->find_shape();
  return layout;
}

Failure DateLayout::mismatch(Context& context, std::string_view text, size_t matched) const {
  for (const char32_t c : CodePoints(is_ascii(text) ? "" : text)) {
    if (resembles_ascii(c)) return context.exit();
  }
  if (matched != not_found) {
    return raise_with(context, Raise::ValueError, {"unconverted data remains: ", text.substr(matched)});
  }
  return raise_with(context, Raise::ValueError,
                    {"time data ", repr_of(context, Str{text}.boxed()).text, " does not match format ",
                     repr_of(context, Str{format_}.boxed()).text});
}

Date DateLayout::date_of(Context& context, Matcher& found) const {
  using enum Field;
  if (has(ShortYear)) found[Year] = found[ShortYear] + (found[ShortYear] <= 68 ? 2000 : 1900);
  if (!has(Year) && !has(ShortYear) && found[Month] == 2 && found[Day] == 29) return context.exit();
  const bool by_week = has(Weekday) && (has(SundayWeek) || has(MondayWeek));
  if (has(IsoYear)) return from_iso_week(context, found[IsoYear], found[IsoWeekNumber], (found[Weekday] + 6) % 7 + 1);
  if (!has(DayOfYear) && !by_week) return make_date(context, found[Year], found[Month], found[Day]);

  const int64_t new_year = make_date(context, found[Year], 1, 1).count;
  int64_t days = new_year + found[DayOfYear] - 1;
  if (by_week) {
    const int64_t shift = has(SundayWeek) ? 1 : 0;
    const int64_t week = found[has(SundayWeek) ? SundayWeek : MondayWeek];
    const int64_t first_weekday = (weekday_of(new_year) + shift) % 7;
    const int64_t start = week == 0 ? -first_weekday : (7 - first_weekday) % 7 + 7 * (week - 1);
    days = new_year + start + (found[Weekday] + 6 + shift) % 7;
  }
  return context.failed() || civil_from_days(days).year == found[Year] ? Date{days} : context.exit();
}

DateLayout::Reading DateLayout::read(Context& context, std::string_view text) const {
  Matcher found(steps_);
  const bool matches = found.match(steps_.data(), text);
  if (found.is_unsure()) return context.exit();
  if (!matches || !found.rest().empty())
    return mismatch(context, text, matches ? text.size() - found.rest().size() : not_found);

  using enum Field;
  if (has(HalfDayHour)) found[Hour] = found[HalfDayHour] % 12 + 12 * found[Afternoon];
  return {date_of(context, found),
          {found[Hour], found[Minute], found[Second], found[Fraction]},
          has(ZoneOffset) ? std::optional(Offset{found[ZoneOffset]}) : std::nullopt,
          has(Weekday) ? std::optional((found[Weekday] + 6) % 7) : std::nullopt};
}

namespace {

DateTime at_time(Context& context, Date date, TimeOfDay time, std::optional<Offset> offset) {
  if (context.failed()) return {};
  return combine(date, make_time(context, time.hour, time.minute, time.second, time.microsecond), offset);
}

DateTime parse_datetime(Context& context, Str text, Prepared<DateLayout> layout) {
  if (const std::optional<DateTime> usual = layout->read_usual(text.text)) return *usual;
  const DateLayout::Reading found = layout->read(context, text.text);
  return at_time(context, found.date, found.time, found.offset);
}

// Raises where no form of ISO 8601 starts so, and leaves the rarer forms to the interpreter.
Failure not_usual_iso(Context& context, Str text) {
  std::string_view rest = text.text;
  int32_t year = 0;
  if (!is_ascii(rest) || (rest.size() >= 7 && take_digits(rest, 4, year) && rest.find_first_of("-W0123456789") == 0)) {
    return context.exit();
  }
  return raise_with(context, Raise::ValueError, {"Invalid isoformat string: ", repr_of(context, text.boxed()).text});
}

// YYYY-MM-DD or YYYYMMDD.
[[gnu::always_inline]] inline bool take_iso_date(std::string_view& text, CivilDate& date) {
  if (!take_digits(text, 4, date.year)) return false;
  const bool dashed = take(text, '-');
  return take_digits(text, 2, date.month) && take(text, '-') == dashed && take_digits(text, 2, date.day);
}

// HH:MM[:SS[.fraction]].
[[gnu::always_inline]] inline bool take_iso_time(std::string_view& text, TimeOfDay& time) {
  if (!take_digits(text, 2, time.hour) || !take(text, ':') || !take_digits(text, 2, time.minute)) return false;
  if (!take(text, ':')) return true;
  if (!take_digits(text, 2, time.second)) return false;
  if (!take(text, '.')) return true;
  const size_t count = std::ranges::find_if_not(text, is_ascii_digit) - text.begin();
  const size_t used = std::min<size_t>(count, 6);
  take_digits(text, used, time.microsecond);
  time.microsecond *= powers_of_ten<int64_t>[6 - used];
  text.remove_prefix(count - used);
  return count > 0;
}

Date date_from_iso(Context& context, Str text) {
  std::string_view rest = text.text;
  CivilDate date{};
  if (!take_iso_date(rest, date) || !rest.empty()) return not_usual_iso(context, text);
  return make_date(context, date.year, date.month, date.day);
}

DateTime datetime_from_iso(Context& context, Str text) {
  std::string_view rest = text.text;
  CivilDate date{};
  TimeOfDay time{};
  int32_t seconds = 0;
  if (!take_iso_date(rest, date) ||
      ((take(rest, 'T') || take(rest, ' ')) ? !take_iso_time(rest, time) : !rest.empty())) {
    return not_usual_iso(context, text);
  }
  const bool is_aware = !rest.empty();
  if (is_aware && (!take_offset(rest, seconds) || !rest.empty() || std::abs(seconds) >= seconds_per_day))
    return context.exit();
  return at_time(context, make_date(context, date.year, date.month, date.day), time,
                 is_aware ? std::optional(Offset{seconds}) : std::nullopt);
}

}  // namespace

void declare_datetime_reading(Table& table) {
  constexpr std::string_view texts =
      "['2024-02-29', '2023-02-29', '2024-2-3', '20240229', '2024-02-03 ', '2024-01-05T10:00:01.5Z', '5 Mar 2023', '', "
      "'2024-01-05 24:00', '2024-01-05T10:00:01+05:30', '2024-W01-1', '٢٠٢٤-01-02', 'n/a']";
  table.function<parse_datetime>("datetime.datetime.strptime(text, format, /)")
      .rejects_none()
      .samples("text", texts)
      .samples("format", "['%Y-%m-%d', '%Y%m%d', '%d %b %Y', '%Y-%m-%dT%H:%M:%S%z']");
  table.function<date_from_iso>("datetime.date.fromisoformat(text, /)").rejects_none().samples("text", texts);
  table.function<datetime_from_iso>("datetime.datetime.fromisoformat(text, /)").rejects_none().samples("text", texts);
}

}  // namespace firesteel::python
