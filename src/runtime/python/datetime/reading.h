#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "runtime/python/datetime/objects.h"

namespace firesteel::python {

// A format of strptime. CPython makes a regular expression of it, whose backtracking is followed here.
class DateLayout {
 public:
  struct Reading {
    Date date;
    runtime::TimeOfDay time;  // the second may be 60 or 61
    std::optional<Offset> offset;
    std::optional<int32_t> weekday;  // as the text names it, right or wrong
  };

  static std::unique_ptr<DateLayout> prepare(Context& context, std::string_view format);

  bool names_zone() const { return has(Field::ZoneName) || has(Field::ZoneOffset); }
  Reading read(Context& context, std::string_view text) const;
  // Nothing unless the text has the usual shape and is valid.
  std::optional<DateTime> read_usual(std::string_view text) const;

 private:
  enum class Field : uint8_t {
    Year,
    ShortYear,
    Month,
    Day,
    DayOfYear,
    Hour,
    HalfDayHour,
    Minute,
    Second,
    Fraction,
    Afternoon,
    Weekday,  // 1 is Monday, and both 0 and 7 are Sunday
    SundayWeek,
    MondayWeek,
    IsoYear,
    IsoWeekNumber,
    ZoneOffset,
    ZoneName,
    End,
  };
  enum class Syntax : uint8_t { Literal, Spaces, Digits, ShortName, FullName, Signed };
  struct Step {
    Syntax syntax;
    char letter;  // the literal, in lower case, or the directive
    Field field;
    uint8_t min_digits, max_digits;
    int32_t lowest, highest;
  };
  // Most texts have every number at its full width, and need no search.
  struct Shape {
    static constexpr size_t largest = 32;

    size_t size = 0;  // zero if the format has no such shape
    std::array<char, largest> literals{};
    uint64_t digits = 0;                                            // a bit for each place that holds one
    std::array<uint8_t, static_cast<size_t>(Field::End)> places{};  // of the fields that it has
  };
  class Matcher;

  bool has(Field field) const { return (fields_ >> static_cast<int>(field) & 1) != 0; }
  bool add_directive(char letter);
  bool is_coherent() const;
  void find_shape();
  Date date_of(Context& context, Matcher& found) const;
  Failure mismatch(Context& context, std::string_view text, size_t matched) const;

  std::string_view format_;
  std::vector<Step> steps_;
  uint32_t fields_ = 0;
  Shape usual_;
};

}  // namespace firesteel::python
