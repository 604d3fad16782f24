// Dates, times and durations as text.

#include "runtime/python/datetime/writing.h"

#include <algorithm>
#include <string>
#include <vector>

#include "runtime/number/integer_text.h"
#include "runtime/python/table.h"
#include "runtime/python/text/strings.h"

namespace firesteel::python {

using namespace runtime;

namespace {

void append_offset(TextBuilder& out, Offset offset, std::string_view colon) {
  const uint64_t seconds = magnitude(offset.count);
  out.append(offset.count < 0 ? '-' : '+');
  append_two_digits(out, seconds / 3600);
  out.append(colon);
  append_two_digits(out, seconds / 60 % 60);
  if (seconds % 60 == 0) return;
  out.append(colon);
  append_two_digits(out, seconds % 60);
}

void append_zone_name(TextBuilder& out, Offset offset) {
  out.append("UTC");
  if (offset.count != 0) append_offset(out, offset, ":");
}

void append_year(TextBuilder& out, uint32_t year) {
  append_two_digits(out, year / 100);
  append_two_digits(out, year % 100);
}

class DirectiveWriter {
 public:
  DirectiveWriter(const DateTime& time, TextBuilder& out)
      : time_(time),
        days_(day_of_micros(time.micros)),
        date_(civil_from_days(days_)),
        clock_(time_of_day(time.micros)),
        out_(out) {}

  bool write(std::string_view format) {
    for (size_t at = 0; at < format.size(); ++at) {
      if (format[at] == '\0') return false;
      if (format[at] != '%') {
        out_.append(format[at]);
        continue;
      }
      const bool unpadded = at + 1 < format.size() && format[at + 1] == '-';
      at += unpadded ? 2 : 1;
      if (at >= format.size()) return false;
      if (!write_number(format[at], unpadded) && (unpadded || !write_text(format[at]))) return false;
    }
    return true;
  }

 private:
  [[gnu::always_inline]] bool write_number(char directive, bool unpadded) {
    const auto two_digits = [&](int32_t value) {
      unpadded ? append_unsigned(out_, value) : append_two_digits(out_, value);
      return true;
    };
    const auto padded = [&](int64_t value, size_t width) {
      append_zero_padded(out_, value, unpadded ? 1 : width);
      return true;
    };
    // Whether earlier years are padded depends on the platform and on CPython's patch release.
    const auto year = [&](int32_t value) {
      append_year(out_, value);
      return value >= 1000;
    };
    switch (directive) {
      case 'Y': return year(date_.year);
      case 'm': return two_digits(date_.month);
      case 'd': return two_digits(date_.day);
      case 'H': return two_digits(clock_.hour);
      case 'M': return two_digits(clock_.minute);
      case 'S': return two_digits(clock_.second);
      case 'y': return two_digits(date_.year % 100);
      case 'I': return two_digits((clock_.hour + 11) % 12 + 1);
      case 'j': return padded(day_of_year(date_), 3);
      case 'u': return padded(weekday_of(days_) + 1, 1);
      case 'w': return padded((weekday_of(days_) + 1) % 7, 1);
      case 'U': return two_digits((day_of_year(date_) + 6 - (weekday_of(days_) + 1) % 7) / 7);
      case 'W': return two_digits((day_of_year(date_) + 6 - weekday_of(days_)) / 7);
      case 'V': return two_digits(iso_week_of(days_).week);
      case 'G': return year(iso_week_of(days_).year);
      default: return false;
    }
  }

  bool write_text(char directive) {
    switch (directive) {
      case 'a': out_.append(weekday_names[weekday_of(days_)].substr(0, 3)); break;
      case 'A': out_.append(weekday_names[weekday_of(days_)]); break;
      case 'h':
      case 'b': out_.append(month_names[date_.month - 1].substr(0, 3)); break;
      case 'B': out_.append(month_names[date_.month - 1]); break;
      case 'p': out_.append(clock_.hour < 12 ? "AM" : "PM"); break;
      case 'P': out_.append(clock_.hour < 12 ? "am" : "pm"); break;
      case 'f': append_zero_padded(out_, clock_.microsecond, 6); break;
      case 'z': time_.offset ? append_offset(out_, *time_.offset, "") : void(); break;
      case 'Z': time_.offset ? append_zone_name(out_, *time_.offset) : void(); break;
      case '%': out_.append('%'); break;
      case 'e': return write(date_.day < 10 ? " %-d" : "%d");
      case 'k': return write(clock_.hour < 10 ? " %-H" : "%H");
      case 'l': return write((clock_.hour + 11) % 12 < 9 ? " %-I" : "%I");
      case 'c': return write("%a %b %e %H:%M:%S %Y");
      case 'x':
      case 'D': return write("%m/%d/%y");
      case 'F': return write("%Y-%m-%d");
      case 'X':
      case 'T': return write("%H:%M:%S");
      case 'R': return write("%H:%M");
      default: return false;
    }
    return true;
  }

  DateTime time_;
  int64_t days_;
  CivilDate date_;
  TimeOfDay clock_;
  TextBuilder& out_;
};

using Temporal = OneOf<Kind::Date, Kind::DateTime, Kind::Time>;

DateTime as_datetime(Temporal value) {
  if (value.is(Kind::DateTime)) return DateTime::from(value);
  return value.is(Kind::Date) ? combine(Date::from(value), {})
                              : combine({days_from_civil({1900, 1, 1})}, Time::from(value));
}

constexpr auto digit_pairs = [] {
  std::array<std::array<char, 2>, 100> pairs{};
  for (size_t i = 0; i < pairs.size(); ++i)
    pairs[i] = {static_cast<char>('0' + i / 10), static_cast<char>('0' + i % 10)};
  return pairs;
}();

// A format of strftime. One with only numbers of a fixed width is a text whose pairs of digits are overwritten.
class DateTemplate {
 public:
  static std::unique_ptr<DateTemplate> prepare(Context& context, std::string_view format) {
    format_datetime(context, {}, format);  // Exits now for what it does not know.
    auto result = std::make_unique<DateTemplate>();
    result->format_ = format;
    result->is_ascii_ = is_ascii(format);
    result->is_fixed_ = !context.failed() && result->place_pairs();
    return result;
  }

  [[gnu::always_inline]] Str fill(Context& context, const DateTime& time) const {
    constexpr int64_t year_1000 = days_from_civil({1000, 1, 1}) * micros_per_day;
    if (!is_fixed_ && format_ == "%A") return ascii_str(weekday_names[weekday_of(day_of_micros(time.micros))]);
    if (!is_fixed_ && format_ == "%B")
      return ascii_str(month_names[civil_from_days(day_of_micros(time.micros)).month - 1]);
    if (!is_fixed_ || time.micros < year_1000) return format_datetime(context, time, format_);
    const CivilDate date = civil_from_days(day_of_micros(time.micros));
    const TimeOfDay clock = time_of_day(time.micros);
    const int32_t values[] = {date.year / 100, date.year % 100, date.month,  date.day,
                              clock.hour,      clock.minute,    clock.second};
    char* text = context.allocate(blank_.size() + copy_slack);
    copy_over(text, blank_);
    for (const auto& [offset, value] : pairs_) std::memcpy(text + offset, digit_pairs[values[value]].data(), 2);
    return {{text, blank_.size()}, is_ascii_};
  }

 private:
  bool place_pairs() {
    constexpr std::string_view directives = "YymdHMS";
    const auto add_pair = [&](size_t value) {
      pairs_.emplace_back(blank_.size(), value);
      blank_ += "00";
    };
    for (size_t at = 0; at < format_.size(); ++at) {
      if (format_[at] != '%') {
        blank_ += format_[at];
        continue;
      }
      const size_t value = directives.find(format_[++at]);
      if (value == not_found) return false;
      add_pair(value);
      if (format_[at] == 'Y') add_pair(value + 1);
    }
    return true;
  }

  std::string_view format_;
  bool is_fixed_ = false;
  bool is_ascii_ = false;
  std::string blank_;
  std::vector<std::pair<size_t, size_t>> pairs_;  // where, and which of the values
};

template <class Receiver>
Str format_with(Context& context, Receiver value, Prepared<DateTemplate> format) {
  return format->fill(context, as_datetime(Value(value)));
}

void append_with_spec(Context& context, Value value, std::string_view spec, TextBuilder& out) {
  out.append(format_datetime(context, as_datetime(value), spec).text);
}

void append_iso_date(TextBuilder& out, int64_t days) {
  const CivilDate date = civil_from_days(days);
  append_year(out, date.year);
  out.append('-');
  append_two_digits(out, date.month);
  out.append('-');
  append_two_digits(out, date.day);
}

void append_iso_time(Context& context, int64_t micros, std::string_view precision, TextBuilder& out) {
  const TimeOfDay time = time_of_day(micros);
  if (precision == "auto") precision = time.microsecond != 0 ? "microseconds" : "seconds";
  constexpr std::string_view precisions[] = {"hours", "minutes", "seconds", "milliseconds", "microseconds"};
  const auto parts = std::ranges::find(precisions, precision) - precisions;
  if (parts == std::size(precisions)) context.exit("an unknown timespec");
  const int32_t fields[] = {time.hour, time.minute, time.second};
  for (int i = 0; i < 3 && i <= parts; ++i) {
    if (i > 0) out.append(':');
    append_two_digits(out, fields[i]);
  }
  if (parts < 3) return;
  out.append('.');
  parts == 3 ? append_zero_padded(out, time.microsecond / 1000, 3) : append_zero_padded(out, time.microsecond, 6);
}

Str c_time(Context& context, AnyDate date) { return format_datetime(context, as_datetime(Value(date)), "%c"); }

Str iso_date(Context& context, Date date) {
  TextBuilder out(context.arena(), 10);
  append_iso_date(out, date.count);
  return ascii_str(out.view());
}

Str iso_time(Context& context, Time time, Str precision) {
  TextBuilder out(context.arena());
  append_iso_time(context, time.count, precision.text, out);
  return ascii_str(out.view());
}

Str iso_datetime(Context& context, DateTime time, Str separator, Str precision) {
  if (separator.text.size() != 1) return context.exit();
  TextBuilder out(context.arena());
  append_iso_date(out, day_of_micros(time.micros));
  out.append(separator.text);
  append_iso_time(context, time.micros, precision.text, out);
  if (time.offset) append_offset(out, *time.offset, ":");
  return ascii_str(out.view());
}

void append_duration(Context& context, Value delta, TextBuilder& out) {
  if (const int64_t days = day_of_micros(delta.as_int()); days != 0) {
    append_integer(out, days);
    out.append(magnitude(days) == 1 ? " day, " : " days, ");
  }
  const std::string_view time = iso_time(context, Time::from(delta), {"auto"}).text;
  out.append(time.substr(time.starts_with('0') ? 1 : 0));
}

void append_fields(TextBuilder& out, std::initializer_list<int32_t> fields, size_t at_least) {
  size_t count = fields.size();
  while (count > at_least && fields.begin()[count - 1] == 0) --count;
  for (size_t i = 0; i < count; ++i) {
    if (i > 0) out.append(", ");
    append_integer(out, fields.begin()[i]);
  }
}

void append_duration_fields(TextBuilder& out, int64_t micros) {
  const std::pair<std::string_view, int64_t> fields[] = {
      {"days=", day_of_micros(micros)},
      {"seconds=", floor_mod(micros, micros_per_day) / micros_per_second},
      {"microseconds=", floor_mod(micros, micros_per_second)}};
  std::string_view separator;
  for (const auto& [name, value] : fields) {
    if (value == 0) continue;
    out.append(std::exchange(separator, ", "));
    out.append(name);
    append_integer(out, value);
  }
  if (micros == 0) out.append('0');
}

void append_constructor(Context& context, Value value, TextBuilder& out) {
  out.append(hooks_of(value.kind()).name);
  if (value.is(Kind::TimeZone) && value.payload == 0) return out.append(".utc");
  out.append('(');
  if (value.is(Kind::TimeZone)) {
    append_constructor(context, TimeDelta{value.as_int() * micros_per_second}.boxed(), out);
  } else if (value.is(Kind::TimeDelta)) {
    append_duration_fields(out, value.as_int());
  } else {
    const DateTime whole = as_datetime(value);
    const CivilDate date = civil_from_days(day_of_micros(whole.micros));
    const TimeOfDay time = time_of_day(whole.micros);
    if (!value.is(Kind::Time)) append_fields(out, {date.year, date.month, date.day}, 3);
    if (value.is(Kind::DateTime)) out.append(", ");
    if (!value.is(Kind::Date)) append_fields(out, {time.hour, time.minute, time.second, time.microsecond}, 2);
    if (whole.offset) {
      out.append(", tzinfo=");
      append_constructor(context, whole.offset->boxed(), out);
    }
  }
  out.append(')');
}

void append_text(Context& context, Value value, TextBuilder& out) {
  switch (value.kind()) {
    case Kind::Date: return append_iso_date(out, value.as_int());
    case Kind::Time: return append_iso_time(context, value.as_int(), "auto", out);
    case Kind::DateTime: return out.append(iso_datetime(context, DateTime::from(value), {" "}, {"auto"}).text);
    case Kind::TimeZone: return append_zone_name(out, Offset::from(value));
    default: return append_duration(context, value, out);
  }
}

}  // namespace

Str format_datetime(Context& context, const DateTime& time, std::string_view format) {
  TextBuilder out(context.arena(), format.size() + 16);
  if (!DirectiveWriter(time, out).write(format)) return context.exit("an unusual directive for strftime");
  return {out.view()};
}

void declare_datetime_writing(Table& table) {
  for (const Kind kind : {Kind::Date, Kind::DateTime, Kind::Time, Kind::TimeDelta, Kind::TimeZone}) {
    table.kind(kind).repr = append_constructor;
    table.kind(kind).str = append_text;
    if (Temporal::kinds.overlaps(kind)) table.kind(kind).format = append_with_spec;
  }
  constexpr std::string_view precisions = "['auto', 'hours', 'minutes', 'seconds', 'milliseconds', 'microseconds']";
  for (Entry* entry : {&table.method<format_with<AnyDate>>("datetime.date.strftime(format)"),
                       &table.method<format_with<OneOf<Kind::Time>>>("datetime.time.strftime(format)"),
                       &table.function<format_with<AnyDate>>("datetime.datetime.strftime(self, /, format)")}) {
    entry->samples("format",
                   "['%Y-%m-%d %H:%M:%S.%f%z %Z', '%G-W%V %U %W %j %a %w %u', '%-d %B %y %I%p é%%', '%c', '']");
  }
  table.method<c_time>("datetime.date.ctime()");
  table.method<iso_date>("datetime.date.isoformat()");
  table.method<iso_time>("datetime.time.isoformat(timespec='auto')").samples("timespec", precisions);
  table.method<iso_datetime>("datetime.datetime.isoformat(sep='T', timespec='auto')")
      .samples("sep", "[' ', 'T']")
      .samples("timespec", precisions);
}

}  // namespace firesteel::python
