#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace firesteel::plan {

// A session's configuration. Copyable, so that a query keeps the settings that it began with.
class Settings {
 public:
  // Refuses a malformed value, and one that would change answers in a way that is not built.
  void set(const std::string& key, const std::string& value);
  void unset(const std::string& key);
  // What was set, else Spark's default.
  std::optional<std::string> get(std::string_view key) const;
  const std::map<std::string, std::string, std::less<>>& explicit_values() const { return values_; }

  // These take a key that has a default.
  std::string text(std::string_view key) const;  // one of a set of choices comes in lower case
  bool flag(std::string_view key) const;
  int64_t number(std::string_view key) const;  // sizes such as "128m" come in bytes

  bool ansi() const { return flag("spark.sql.ansi.enabled"); }
  bool case_sensitive() const { return flag("spark.sql.caseSensitive"); }
  std::string time_zone() const { return text("spark.sql.session.timeZone"); }
  // How many partitions a range or local data gets.
  int64_t default_parallelism() const;

  // What USE has chosen. It is no key, so SET does not show it.
  const std::string& database() const { return database_; }
  void use_database(std::string name) { database_ = std::move(name); }

 private:
  std::map<std::string, std::string, std::less<>> values_;
  std::string database_ = "default";
};

}  // namespace firesteel::plan
