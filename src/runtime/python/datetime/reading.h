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
  // A step, and where it lies in a text whose numbers all have their full width.
  struct PlacedStep : Step {
    size_t offset;
  };
  class Matcher;

  bool has(Field field) const { return (fields_ >> static_cast<int>(field) & 1) != 0; }
  bool add_directive(char letter);
  bool is_coherent() const;
  void place_steps();
  Date date_of(Context& context, Matcher& found) const;
  Failure mismatch(Context& context, std::string_view text, size_t matched) const;

  std::string_view format_;
  std::vector<Step> steps_;
  uint32_t fields_ = 0;
  // Most texts have this shape, which needs no search. The size is zero if there is none.
  size_t usual_size_ = 0;
  std::vector<PlacedStep> usual_literals_;
  std::vector<PlacedStep> usual_numbers_;
};

}  // namespace firesteel::python
