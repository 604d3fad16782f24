#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "runtime/python/containers.h"

namespace firesteel::python {

// What a constant table of str.translate does to ASCII, where each character becomes at most one other such.
struct AsciiTranslation {
  static constexpr uint8_t removed = 0x80;

  static std::optional<AsciiTranslation> of(const Dict& table);

  const Dict* table;
  std::array<uint8_t, 0x80> becomes;
  bool leaves_others;  // it has no key beyond ASCII
};

}  // namespace firesteel::python
