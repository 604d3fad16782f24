#include "runtime/text/text_builder.h"

namespace firesteel::runtime {

char* TextBuilder::relocate(Arena& arena, std::string_view text, size_t capacity) {
  if (capacity < text.size()) throw ArenaFull();  // The size wrapped around.
  char* moved = arena.allocate(capacity);
  copy_bytes(moved, text.data(), text.size());
  return moved;
}

}  // namespace firesteel::runtime
