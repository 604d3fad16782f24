#include "runtime/python/text/positions.h"

#include <algorithm>
#include <array>

#include "runtime/number/integer_text.h"

namespace firesteel::python {

using namespace runtime;

struct TextCursors {
  struct Cursor {
    std::string_view text;
    size_t length = 0;
    size_t index = 0;
    size_t offset = 0;
  };

  std::array<Cursor, 4> recent;  // the latest first
};

namespace {

using Cursor = TextCursors::Cursor;

Cursor& cursor_in(Context& context, std::string_view text) {
  TextCursors*& cursors = context.text_cursors();
  if (cursors == nullptr) cursors = context.make<TextCursors>();
  auto& recent = cursors->recent;
  const auto is_in_text = [&](const Cursor& c) { return c.text.data() == text.data() && c.text.size() == text.size(); };
  auto* found = std::find_if(recent.begin(), recent.end() - 1, is_in_text);
  if (!is_in_text(*found)) *found = {text, count_code_points(text)};
  std::rotate(recent.begin(), found, found + 1);
  return recent.front();
}

void move_to_index(Cursor& cursor, size_t index) {
  if (index >= cursor.index) {
    cursor.offset += skip_code_points(cursor.text.substr(cursor.offset), index - cursor.index);
  } else {
    cursor.offset = skip_code_points_back(cursor.text.substr(0, cursor.offset), cursor.index - index);
  }
  cursor.index = index;
}

}  // namespace

size_t scan_length(Context& context, std::string_view text) {
  return text.size() <= max_scanned_afresh ? count_code_points(text) : cursor_in(context, text).length;
}

size_t scan_for_offset(Context& context, std::string_view text, int64_t index) {
  const size_t count = magnitude(index);
  if (count <= max_scanned_afresh)
    return index < 0 ? skip_code_points_back(text, count) : skip_code_points(text, count);
  Cursor& cursor = cursor_in(context, text);
  if (count > cursor.length) return not_found;
  const size_t wanted = index < 0 ? cursor.length - count : count;
  if (cursor.length == text.size()) return wanted;
  move_to_index(cursor, wanted);
  return cursor.offset;
}

size_t scan_for_index(Context& context, std::string_view text, size_t offset) {
  if (offset <= max_scanned_afresh) return count_code_points(text.substr(0, offset));
  Cursor& cursor = cursor_in(context, text);
  if (cursor.length == text.size()) return offset;
  const auto [low, high] = std::minmax(cursor.offset, offset);
  const size_t between = count_code_points(text.substr(low, high - low));
  cursor.index = offset > cursor.offset ? cursor.index + between : cursor.index - between;
  cursor.offset = offset;
  return cursor.index;
}

template <class Text>
Text slice_with_step(Context& context, Text text, std::optional<int64_t> start, std::optional<int64_t> stop,
                     int64_t step) {
  if (step == 0) return context.raise(Raise::ValueError, "slice step cannot be zero");
  const std::string_view view = view_of(text);
  const auto length = static_cast<int64_t>(length_of(context, text));
  const int64_t lowest = step > 0 ? 0 : -1;
  const int64_t highest = lowest + length;
  const auto bound = [&](int64_t index) { return std::clamp(index < 0 ? index + length : index, lowest, highest); };
  const int64_t first = start ? bound(*start) : step > 0 ? lowest : highest;
  const int64_t last = stop ? bound(*stop) : step > 0 ? highest : lowest;
  step = std::clamp(step, -length - 1, length + 1);

  const bool narrow = static_cast<size_t>(length) == view.size();
  TextBuilder out(context.arena(), std::min<size_t>(view.size(), magnitude(last - first)));
  Cursor cursor{view};
  for (int64_t index = first; step > 0 ? index < last : index > last; index += step) {
    if (narrow) {
      out.append(view[index]);
    } else {
      move_to_index(cursor, index);
      out.append(view.substr(cursor.offset, sequence_size(view[cursor.offset])));
    }
  }
  return make_text<Text>(out.view(), narrow);
}

template Str slice_with_step(Context&, Str, std::optional<int64_t>, std::optional<int64_t>, int64_t);
template Bytes slice_with_step(Context&, Bytes, std::optional<int64_t>, std::optional<int64_t>, int64_t);

}  // namespace firesteel::python
