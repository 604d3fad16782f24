#include "engine/result_limit.h"

#include <fmt/core.h>

#include <utility>

#include "common/error.h"

namespace firesteel::engine {
namespace {

std::string size_text(uint64_t bytes) {
  auto size = static_cast<double>(bytes);
  for (const char* unit : {"B", "KiB", "MiB"}) {
    if (size < 2048) return fmt::format("{:.1f} {}", size, unit);
    size /= 1024;
  }
  return fmt::format("{:.1f} GiB", size);
}

}  // namespace

ResultLimit::ResultLimit(const plan::Settings& settings) : limit_(settings.number("spark.driver.maxResultSize")) {}

void ResultLimit::add(uint64_t bytes) {
  const uint64_t total = total_ += bytes;
  if (limit_ <= 0 || std::cmp_less_equal(total, limit_)) return;
  throw Error(
      ErrorKind::Execution, "",
      fmt::format("Total size of serialized results so far ({}) is bigger than spark.driver.maxResultSize ({}). "
                  "Write the result to files, read it with toLocalIterator(), or raise that setting.",
                  size_text(total), size_text(static_cast<uint64_t>(limit_))));
}

}  // namespace firesteel::engine
