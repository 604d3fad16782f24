#include "runtime/text/window.h"

namespace firesteel::runtime {

void copy_padded(std::string_view text, char* to, size_t width) {
  std::fill_n(to, width, 0);
  text.copy(to, width);
}

}  // namespace firesteel::runtime
