#pragma once

#include <string_view>

namespace firesteel::plan {

struct SettingInfo {
  enum class Kind {
    Text,
    Flag,
    Integer,
    Count,  // a positive integer
    Bytes,
    Choice,
    TimeZone,
    Fixed,  // another value than the default would change answers in a way that is not built
  };

  std::string_view key;
  Kind kind;
  const char* default_value = nullptr;
  std::string_view choices;  // with ", " between them
};

// Null for a setting that cannot change an answer, such as those that tune Spark or describe a cluster.
const SettingInfo* find_setting(std::string_view key);

}  // namespace firesteel::plan
