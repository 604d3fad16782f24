#include "common/error.h"

#include <fmt/core.h>

#include <utility>

namespace firesteel {

Error::Error(ErrorKind kind, std::string condition, std::string_view message)
    : std::runtime_error(condition.empty() ? std::string(message) : fmt::format("[{}] {}", condition, message)),
      kind_(kind),
      condition_(std::move(condition)) {}

Error analysis_error(std::string condition, std::string_view message) {
  return {ErrorKind::Analysis, std::move(condition), message};
}

Error unsupported(std::string_view feature) {
  return {ErrorKind::Unsupported, "FIRESTEEL_UNSUPPORTED", fmt::format("Firesteel does not support {} yet.", feature)};
}

Error internal_error(std::string_view message) { return {ErrorKind::Internal, "INTERNAL_ERROR", message}; }

}  // namespace firesteel
