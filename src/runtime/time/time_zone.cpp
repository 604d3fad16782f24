#include "runtime/time/time_zone.h"

#include <cctz/time_zone.h>

#include <algorithm>

#include "runtime/text/ascii.h"
#include "runtime/time/civil.h"

namespace firesteel::runtime {
namespace {

using Instant = cctz::time_point<cctz::seconds>;

// cctz would also open any file by its path, and has names of its own such as "localtime".
bool is_zone_name(std::string_view name) {
  const auto allowed = [](char c) { return is_ascii_alnum(c) || c == '/' || c == '_' || c == '+' || c == '-'; };
  return !name.empty() && is_ascii_upper(name[0]) && std::ranges::all_of(name, allowed);
}

int64_t shifted(int64_t micros, int64_t seconds) {
  return static_cast<int64_t>(static_cast<uint64_t>(micros) + static_cast<uint64_t>(seconds * micros_per_second));
}

}  // namespace

struct TimeZone::Rules {
  cctz::time_zone zone;
};

TimeZone TimeZone::fixed(int32_t offset) {
  TimeZone zone;
  zone.offset_ = offset;
  return zone;
}

std::optional<TimeZone> TimeZone::named(std::string_view name) {
  cctz::time_zone loaded;
  if (!is_zone_name(name) || !cctz::load_time_zone(std::string(name), &loaded)) return std::nullopt;
  cctz::time_zone::civil_transition change;
  if (!loaded.next_transition(Instant::min(), &change)) return fixed(loaded.lookup(Instant()).offset);
  TimeZone zone;
  zone.rules_ = std::make_shared<const Rules>(Rules{loaded});
  return zone;
}

int64_t TimeZone::to_local(int64_t utc_micros) const {
  return shifted(utc_micros, offset_at(floor_div(utc_micros, micros_per_second)));
}

int64_t TimeZone::to_utc(int64_t local_micros) const {
  return shifted(local_micros, -offsets_at_local(floor_div(local_micros, micros_per_second)).before);
}

bool TimeZone::is_daylight_time(int64_t utc_seconds) const {
  return rules_ && rules_->zone.lookup(Instant(cctz::seconds(utc_seconds))).is_dst;
}

int32_t TimeZone::lookup_offset(int64_t utc_seconds) const {
  return rules_->zone.lookup(Instant(cctz::seconds(utc_seconds))).offset;
}

LocalOffsets TimeZone::lookup_local(int64_t local_seconds) const {
  const CivilDate date = civil_from_days(floor_div(local_seconds, seconds_per_day));
  const TimeOfDay time = time_of_day(floor_mod(local_seconds, seconds_per_day) * micros_per_second);
  const auto found =
      rules_->zone.lookup(cctz::civil_second(date.year, date.month, date.day, time.hour, time.minute, time.second));
  return {static_cast<int32_t>(local_seconds - found.pre.time_since_epoch().count()),
          static_cast<int32_t>(local_seconds - found.post.time_since_epoch().count())};
}

}  // namespace firesteel::runtime
