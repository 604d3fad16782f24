#include "formats/io/bytes.h"

#include <fmt/core.h>

namespace firesteel::formats {
namespace {

std::string as_sentence(std::string_view text) { return fmt::format("{}{}", text, text.ends_with('.') ? "" : "."); }

}  // namespace

FileError::FileError(std::string_view path, std::string_view reason, bool is_missing)
    : Error(ErrorKind::Execution, "", fmt::format("Cannot access {}: {}", path, as_sentence(reason))),
      reason_(as_sentence(reason)),
      is_missing_(is_missing) {}

std::string InputFile::read_range(uint64_t offset, size_t size) {
  std::string bytes(size, '\0');
  read(bytes.data(), size, offset);
  return bytes;
}

}  // namespace firesteel::formats
