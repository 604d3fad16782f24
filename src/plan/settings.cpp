#include "plan/settings.h"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <thread>
#include <utility>

#include "common/error.h"
#include "common/names.h"
#include "common/needs_jvm.h"
#include "plan/setting_table.h"
#include "runtime/spark/time_text.h"
#include "runtime/time/time_zone.h"

namespace firesteel::plan {
namespace {

using Kind = SettingInfo::Kind;

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && static_cast<uint8_t>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<uint8_t>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

// Moves `text` past the number.
std::optional<int64_t> take_integer(std::string_view& text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc()) return std::nullopt;
  text = {end, text.end()};
  return number;
}

std::optional<int64_t> parse_integer(std::string_view text) {
  text = trimmed(text);
  const std::optional<int64_t> number = take_integer(text);
  return text.empty() && number && std::in_range<int32_t>(*number) ? number : std::nullopt;
}

std::optional<int64_t> parse_bytes(std::string_view text) {
  text = trimmed(text);
  std::optional<int64_t> number = take_integer(text);
  std::string unit = ascii_lower(text);
  if (unit.ends_with('b')) unit.pop_back();
  if (!number || unit.empty()) return number;
  const size_t power = unit.size() == 1 ? std::string_view("kmgtp").find(unit) : std::string_view::npos;
  if (power == std::string_view::npos || __builtin_mul_overflow(*number, int64_t{1024} << (10 * power), &*number)) {
    return std::nullopt;
  }
  return number;
}

std::string normalized(std::string_view text) { return ascii_lower(trimmed(text)); }

Error invalid_value(std::string_view fault, std::string_view key, std::string_view value, std::string_view advice) {
  return {ErrorKind::IllegalArgument, fmt::format("INVALID_CONF_VALUE.{}", fault),
          fmt::format("The value '{}' in the config \"{}\" is invalid. {}", value, key, advice)};
}

void check_value(const SettingInfo& info, std::string_view key, std::string_view value) {
  const auto require_type = [&](bool matches, std::string_view type) {
    if (!matches) throw invalid_value("TYPE_MISMATCH", key, value, fmt::format("It should be a/an '{}' value.", type));
  };
  const std::string word = normalized(value);
  switch (info.kind) {
    case Kind::Text: return;
    case Kind::TimeZone:
      if (runtime::spark::find_zone(value)) return;
      throw invalid_value("TIME_ZONE", key, value, "Cannot resolve the given timezone.");
    case Kind::Flag: return require_type(word == "true" || word == "false", "boolean");
    case Kind::Integer: return require_type(parse_integer(value).has_value(), "int");
    case Kind::Bytes: return require_type(parse_bytes(value).has_value(), "bytes in BYTE");
    case Kind::Count:
      require_type(parse_integer(value).has_value(), "int");
      if (*parse_integer(value) > 0) return;
      throw invalid_value("REQUIREMENT", key, value, fmt::format("The value of {} must be positive", key));
    case Kind::Choice:
      if (word.find(',') == std::string::npos &&
          fmt::format(", {},", info.choices).find(fmt::format(" {},", word)) != std::string::npos) {
        return;
      }
      throw invalid_value("OUT_OF_RANGE_OF_OPTIONS", key, value,
                          fmt::format("It should be one of '{}'.", info.choices));
    case Kind::Fixed:
      if (word == ascii_lower(info.default_value != nullptr ? info.default_value : "")) return;
      const bool names_classes = key == "spark.sql.extensions" || key.starts_with("spark.sql.catalog.");
      throw(names_classes ? needs_jvm : unsupported)(fmt::format("the setting {}={}", key, value));
  }
}

std::string current_utc_offset() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  const long minutes = std::abs(local.tm_gmtoff) / 60;
  return fmt::format("GMT{}{:02}:{:02}", local.tm_gmtoff < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

// As the JVM finds it: by TZ, then by the system's files, and else as a fixed offset.
std::string find_process_time_zone() {
  const char* variable = std::getenv("TZ");
  std::string zone = variable != nullptr ? variable : "";
  if (zone.starts_with(':')) zone.erase(0, 1);
  if (zone.empty() || zone == "/etc/localtime") {
    std::error_code not_a_link;
    zone = std::filesystem::read_symlink("/etc/localtime", not_a_link);
    if (not_a_link) std::ifstream("/etc/timezone") >> zone;
  }
  constexpr std::string_view database = "zoneinfo/";
  if (const size_t at = zone.find(database); at != std::string::npos) zone.erase(0, at + database.size());
  return runtime::TimeZone::named(zone) ? zone : current_utc_offset();
}

const std::string& process_time_zone() {
  static const std::string zone = find_process_time_zone();
  return zone;
}

// Programs set the JVM's zone by an option, which then is the session's default.
std::string default_time_zone(std::string_view java_options) {
  constexpr std::string_view option = "-Duser.timezone=";
  const size_t at = java_options.rfind(option);
  if (at == std::string_view::npos) return process_time_zone();
  const std::string_view rest = java_options.substr(at + option.size());
  return std::string(rest.substr(0, rest.find(' ')));
}

int64_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : std::thread::hardware_concurrency();
}

}  // namespace

void Settings::set(const std::string& key, const std::string& value) {
  if (const SettingInfo* info = find_setting(key)) check_value(*info, key, value);
  values_[key] = value;
}

void Settings::unset(const std::string& key) { values_.erase(key); }

std::optional<std::string> Settings::get(std::string_view key) const {
  if (const auto found = values_.find(key); found != values_.end()) return found->second;
  const SettingInfo* info = find_setting(key);
  if (info == nullptr) return std::nullopt;
  if (info->kind == Kind::TimeZone) return default_time_zone(get("spark.driver.extraJavaOptions").value_or(""));
  if (info->default_value == nullptr) return std::nullopt;
  return info->default_value;
}

std::string Settings::text(std::string_view key) const {
  const SettingInfo* info = find_setting(key);
  const std::optional<std::string> value = get(key);
  if (info == nullptr || !value) throw internal_error(fmt::format("The setting {} has no default.", key));
  return info->kind == Kind::Choice || info->kind == Kind::Fixed ? normalized(*value) : *value;
}

bool Settings::flag(std::string_view key) const { return normalized(text(key)) == "true"; }

int64_t Settings::number(std::string_view key) const { return parse_bytes(text(key)).value(); }

int64_t Settings::default_parallelism() const {
  for (const std::string_view key : {"spark.sql.leafNodeDefaultParallelism", "spark.default.parallelism"}) {
    if (values_.contains(key)) return number(key);
  }
  const std::string master = text("spark.master");
  if (master == "local") return 1;
  constexpr std::string_view local = "local[";
  std::string_view threads = master.starts_with(local) ? std::string_view(master).substr(local.size()) : "";
  return std::max<int64_t>(take_integer(threads).value_or(usable_cores()), 1);
}

}  // namespace firesteel::plan
