#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace firesteel::runtime {

// The offsets on either side of a time on the wall clock. They differ where the clock jumped over that time
// (before < after) or showed it twice (before > after).
struct LocalOffsets {
  int32_t before;
  int32_t after;
};

// Times are seconds since 1970, and offsets are seconds east of UTC. Cheap to copy, and safe to share among threads.
class TimeZone {
 public:
  TimeZone() = default;  // UTC
  static TimeZone fixed(int32_t offset);
  // By its name in the system's time zone database, such as "Europe/Berlin".
  static std::optional<TimeZone> named(std::string_view name);

  bool is_fixed() const { return !rules_; }
  int32_t offset_at(int64_t utc_seconds) const { return rules_ ? lookup_offset(utc_seconds) : offset_; }
  LocalOffsets offsets_at_local(int64_t local_seconds) const {
    return rules_ ? lookup_local(local_seconds) : LocalOffsets{offset_, offset_};
  }

  bool is_daylight_time(int64_t utc_seconds) const;

  // The wall clock at an instant, in microseconds. Like `to_utc`, it wraps around at the ends of the 64-bit range.
  int64_t to_local(int64_t utc_micros) const;
  // Where the clock jumped, uses the offset before the jump, as java.time does and Python does with fold=0.
  int64_t to_utc(int64_t local_micros) const;

 private:
  struct Rules;
  int32_t lookup_offset(int64_t utc_seconds) const;
  LocalOffsets lookup_local(int64_t local_seconds) const;

  std::shared_ptr<const Rules> rules_;
  int32_t offset_ = 0;
};

}  // namespace firesteel::runtime
