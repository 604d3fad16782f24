#pragma once

#include "runtime/text/utf8.h"
#include "runtime/text/window.h"

namespace firesteel::runtime {

// As count_code_points, but faster for short text of unpredictable length.
inline size_t count_characters(std::string_view text) {
  if (text.size() > 32) return count_code_points(text);
  const Window<32> window(text);
  const uint64_t continuations = window.where((window.bytes() & 0xC0) == 0x80);
  return continuations == 0 ? text.size() : text.size() - std::popcount(continuations);
}

}  // namespace firesteel::runtime
