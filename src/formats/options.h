#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "common/error.h"
#include "plan/vocabulary.h"

namespace firesteel::formats {

// The options of a reader or writer. Each is taken by the code that honours it, and any that is left is refused.
class Options {
 public:
  explicit Options(plan::Options options) : options_(std::move(options)) {}

  std::optional<std::string> take(std::string_view name);
  // `name` wins over its `alias`.
  std::optional<std::string> take(std::string_view name, std::string_view alias);
  bool take_flag(std::string_view name, bool otherwise);
  int64_t take_integer(std::string_view name, int64_t otherwise);
  // For an option of which only Spark's default is built.
  void take_default(std::string_view name, std::string_view value);
  // For options that have no effect here in Spark either.
  void pass_over(std::initializer_list<std::string_view> names);
  // `user` is such as "the parquet reader".
  void refuse_rest(std::string_view user) const;

 private:
  plan::Options options_;
};

// `expected` completes "The option ... must be".
Error invalid_option(std::string_view name, std::string_view expected, std::string_view value);

}  // namespace firesteel::formats
