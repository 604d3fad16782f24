#pragma once

// Python counts characters, and UTF-8 has offsets in bytes. Near either end of a string the bytes are scanned. Further
// in, the row remembers where it last looked, so that a loop over `s[i]` stays linear.

#include <cstddef>
#include <cstdint>

#include "runtime/python/text/strings.h"
#include "runtime/text/character_count.h"

namespace firesteel::python {

size_t scan_length(Context& context, std::string_view text);
size_t scan_for_offset(Context& context, std::string_view text, int64_t index);
size_t scan_for_index(Context& context, std::string_view text, size_t offset);

inline constexpr size_t max_scanned_afresh = 128;

template <class Text>
size_t length_of(Context& context, Text text) {
  const std::string_view view = view_of(text);
  if (is_narrow(text)) return view.size();
  return view.size() <= max_scanned_afresh ? runtime::count_characters(view) : scan_length(context, view);
}

// A negative index counts from the end. The length itself is in range; for all that is not, gives `not_found`.
template <class Text>
size_t offset_of(Context& context, Text text, int64_t index) {
  const std::string_view view = view_of(text);
  const size_t count = index < 0 ? -static_cast<size_t>(index) : index;
  if (count > view.size()) return not_found;
  const size_t offset = index < 0 ? view.size() - count : count;
  if (is_narrow(text)) return offset;
  if (count <= max_scanned_afresh && runtime::is_ascii({view.data() + (index < 0 ? offset : 0), count})) return offset;
  return scan_for_offset(context, view, index);
}

// As a bound of a slice.
template <class Text>
size_t clamped_offset_of(Context& context, Text text, int64_t index) {
  const size_t offset = offset_of(context, text, index);
  return offset != not_found ? offset : index < 0 ? 0 : view_of(text).size();
}

template <class Text>
int64_t index_of(Context& context, Text text, size_t offset) {
  return static_cast<int64_t>(is_narrow(text) ? offset : scan_for_index(context, view_of(text), offset));
}

// For a step other than one.
template <class Text>
Text slice_with_step(Context& context, Text text, std::optional<int64_t> start, std::optional<int64_t> stop,
                     int64_t step);

}  // namespace firesteel::python
