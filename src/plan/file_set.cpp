#include "plan/file_set.h"

#include <fmt/core.h>

namespace firesteel::plan {

std::string file_uri(std::string_view path) {
  constexpr std::string_view reserved = " \"#%<>?[\\]^`{|}";
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const bool escapes = static_cast<uint8_t>(c) < ' ' || reserved.find(c) != std::string_view::npos;
    uri += escapes ? fmt::format("%{:02X}", static_cast<uint8_t>(c)) : std::string(1, c);
  }
  return uri;
}

}  // namespace firesteel::plan
