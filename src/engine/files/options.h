#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "plan/vocabulary.h"

namespace firesteel::engine {

// The options of a reader or writer. Each is taken by the code that honours it, and any that is left is refused.
class FileOptions {
 public:
  explicit FileOptions(plan::Options options) : options_(std::move(options)) {}

  std::optional<std::string> take(std::string_view name);
  bool take_flag(std::string_view name, bool otherwise);
  // `user` is such as "the parquet reader".
  void refuse_rest(std::string_view user) const;

 private:
  plan::Options options_;
};

}  // namespace firesteel::engine
