// The methods of str and bytes that cut text apart.

#include <algorithm>
#include <utility>

#include "runtime/python/containers.h"
#include "runtime/python/table.h"
#include "runtime/python/text/characters.h"
#include "runtime/python/text/strings.h"
#include "runtime/text/search.h"

namespace firesteel::python {

using namespace runtime;

namespace {

constexpr size_t usual_part_count = 24;

// Reads an element, and moves past it.
template <class Text>
char32_t next_element(std::string_view view, size_t& offset) {
  return std::is_same_v<Text, Str> ? decode_next(view, offset) : static_cast<uint8_t>(view[offset++]);
}

// The first offset from `at` on whose element is not `wanted`.
template <class Text>
[[gnu::always_inline]] inline size_t skip_while(std::string_view view, size_t at, auto wanted) {
  for (size_t next = at; at < view.size() && wanted(next_element<Text>(view, next));) at = next;
  return at;
}

template <class Text>
[[gnu::always_inline]] inline size_t skip_back_while(std::string_view view, size_t at, auto wanted) {
  for (size_t next = at; at > 0; at = next) {
    if (!wanted(std::is_same_v<Text, Str> ? decode_previous(view, next) : static_cast<uint8_t>(view[--next]))) break;
  }
  return at;
}

template <class Text>
constexpr auto is_blank = [](char32_t c) { return std::is_same_v<Text, Str> ? is_space(c) : is_ascii_space(c); };
template <class Text>
constexpr auto is_not_blank = [](char32_t c) { return !is_blank<Text>(c); };

// Whether some byte may start a space other than ASCII's usual ones.
template <size_t width>
bool has_unusual_spaces(const Window<width>& window) {
  const auto& bytes = window.bytes();
  return window.where((bytes - 0x1C < 4) | (bytes == 0xC2) | (bytes - 0xE1 < 3)) != 0;
}

template <size_t width>
uint64_t without_plain_spaces(const Window<width>& window) {
  return window.where((window.bytes() != ' ') & (window.bytes() - '\t' >= 5));
}

// Finds the edges of words a window at a time. Gives up, leaving some words in the list, at an unusual space.
template <class Text>
[[gnu::always_inline]] inline bool split_at_plain_spaces(Context& context, Text text, List& words) {
  const std::string_view view = view_of(text);
  size_t start = 0;
  uint64_t in_word = 0;
  for (size_t chunk = 0; chunk < view.size(); chunk += 64) {
    const Window<64> window(after(view, chunk));
    if (has_unusual_spaces(window)) return false;
    const uint64_t letters = without_plain_spaces(window);
    const uint64_t edges = letters ^ (letters << 1 | in_word);
    uint64_t starts = edges & letters;
    for (uint64_t ends = edges & ~letters; ends != 0; ends &= ends - 1) {
      if (std::exchange(in_word, 0) == 0) {
        start = chunk + std::countr_zero(starts);
        starts &= starts - 1;
      }
      words.append(context, part_of(text, start, chunk + std::countr_zero(ends)).boxed());
    }
    if (starts != 0) start = chunk + std::countr_zero(starts);
    in_word = letters >> 63;
  }
  if (in_word != 0) words.append(context, part_of(text, start, view.size()).boxed());
  return true;
}

template <class Text, bool left, bool right>
[[gnu::always_inline]] inline Text strip_if(Text text, auto wanted) {
  const std::string_view view = view_of(text);
  const size_t end = right ? skip_back_while<Text>(view, view.size(), wanted) : view.size();
  return part_of(text, left ? skip_while<Text>(view.substr(0, end), 0, wanted) : 0, end);
}

template <class Text, bool left, bool right>
Text strip(Text text, std::optional<Text> elements) {
  if (const Window<32> window(view_of(text)); !elements && view_of(text).size() <= 32 && !has_unusual_spaces(window)) {
    const uint64_t letters = without_plain_spaces(window);
    const size_t end = right ? std::bit_width(letters) : view_of(text).size();
    return part_of(text, left ? std::min<size_t>(std::countr_zero(letters), end) : 0, end);
  }
  if (!elements) return strip_if<Text, left, right>(text, is_blank<Text>);
  return strip_if<Text, left, right>(text, [set = view_of(*elements)](char32_t c) {
    if (c < 0x80 || std::is_same_v<Text, Bytes>) return std::ranges::find(set, static_cast<char>(c)) != set.end();
    char bytes[4];
    return set.find({bytes, encode_utf8(c, bytes)}) != not_found;
  });
}

// A negative limit becomes one that is never reached.
template <class Text>
List* split(Context& context, Text text, std::optional<Text> separator, int64_t max_splits) {
  const std::string_view view = view_of(text);
  auto splits_left = static_cast<uint64_t>(max_splits);
  List* parts = List::make(context, usual_part_count);
  size_t at = 0;
  if (!separator) {
    if (max_splits < 0 && split_at_plain_spaces(context, text, *parts)) return parts;
    parts->size = 0;
    while ((at = skip_while<Text>(view, at, is_blank<Text>)) < view.size()) {
      const size_t end = splits_left-- == 0 ? view.size() : skip_while<Text>(view, at, is_not_blank<Text>);
      parts->append(context, part_of(text, at, end).boxed());
      at = end;
    }
    return parts;
  }
  const std::string_view needle = view_of(*separator);
  if (needle.empty()) return context.raise(Raise::ValueError, "empty separator");
  const auto cut_at = [&](size_t end) {
    if (splits_left-- == 0) return false;
    parts->append(context, part_of(text, std::exchange(at, end + needle.size()), end).boxed());
    return true;
  };
  if (needle.size() == 1) {
    visit_offsets(view, needle[0], cut_at);
  } else {
    for (size_t end = find_bytes(view, needle); end != not_found && cut_at(end);) end = find_bytes(view, needle, at);
  }
  parts->append(context, part_of(text, at, view.size()).boxed());
  return parts;
}

template <class Text>
List* split_from_right(Context& context, Text text, std::optional<Text> separator, int64_t max_splits) {
  const std::string_view view = view_of(text);
  auto splits_left = static_cast<uint64_t>(max_splits);
  List* parts = List::make(context, usual_part_count);
  size_t end = view.size();
  if (!separator) {
    while ((end = skip_back_while<Text>(view, end, is_blank<Text>)) > 0) {
      const size_t at = splits_left-- == 0 ? 0 : skip_back_while<Text>(view, end, is_not_blank<Text>);
      parts->append(context, part_of(text, at, end).boxed());
      end = at;
    }
  } else {
    const std::string_view needle = view_of(*separator);
    if (needle.empty()) return context.raise(Raise::ValueError, "empty separator");
    for (size_t at = 0; splits_left-- > 0 && (at = view.substr(0, end).rfind(needle)) != not_found; end = at) {
      parts->append(context, part_of(text, at + needle.size(), end).boxed());
    }
    parts->append(context, part_of(text, 0, end).boxed());
  }
  std::reverse(parts->items, parts->items + parts->size);
  return parts;
}

// `text.split(separator)[index]`, without the list where that is easy.
Str split_item(Context& context, Str text, std::optional<Str> separator, int64_t index) {
  const std::string_view view = text.text;
  if (separator && separator->text.size() == 1 && view.size() < 64 && index >= 0) {
    const uint64_t cuts = Window<64>(view).equal_to(separator->text[0]);
    uint64_t starts = cuts << 1 | 1;
    for (; index > 0 && starts != 0; --index) starts &= starts - 1;
    if (starts == 0) return context.raise(Raise::IndexError, "list index out of range");
    const size_t start = std::countr_zero(starts);
    return part_of(text, start, start + std::countr_zero((cuts | uint64_t{1} << view.size()) >> start));
  }
  if (separator && !separator->text.empty() && index >= 0) {
    size_t at = 0;
    for (; index > 0; --index, at += separator->text.size()) {
      at = find_bytes(view, separator->text, at);
      if (at == not_found) return context.raise(Raise::IndexError, "list index out of range");
    }
    return part_of(text, at, std::min(find_bytes(view, separator->text, at), view.size()));
  }
  // A longer separator may overlap itself, and then the direction of the search matters.
  if (separator && separator->text.size() == 1 && index == -1) {
    return part_of(text, view.rfind(separator->text[0]) + 1, view.size());
  }
  const List* parts = split(context, text, separator, index >= 0 && index < INT64_MAX ? index + 1 : -1);
  if (context.failed()) return {};
  const size_t position = index < 0 ? parts->size + index : index;
  if (position >= parts->size) return context.raise(Raise::IndexError, "list index out of range");
  return Str::from(parts->items[position]);
}

template <class Text>
List* split_lines(Context& context, Text text, bool keep_ends) {
  const std::string_view view = view_of(text);
  const auto is_in_line = [](char32_t c) {
    return std::is_same_v<Text, Str> ? !is_line_break(c) : c != '\n' && c != '\r';
  };
  List* lines = List::make(context, usual_part_count);
  for (size_t at = 0; at < view.size();) {
    const size_t end = skip_while<Text>(view, at, is_in_line);
    const size_t next =
        end == view.size() ? end : end + (view.substr(end).starts_with("\r\n") ? 2 : sequence_size(view[end]));
    lines->append(context, part_of(text, at, keep_ends ? next : end).boxed());
    at = next;
  }
  return lines;
}

}  // namespace

void declare_splitting(Table& table) {
  table.method<strip<Str, true, true>>("str.strip(chars=None, /)");
  table.method<strip<Str, true, false>>("str.lstrip(chars=None, /)");
  table.method<strip<Str, false, true>>("str.rstrip(chars=None, /)");
  table.method<split<Str>>("str.split(sep=None, maxsplit=-1)");
  table.method<split_from_right<Str>>("str.rsplit(sep=None, maxsplit=-1)");
  table.method<split_lines<Str>>("str.splitlines(keepends=False)").samples("keepends", "[False, True]");
  table.function<split_item>("native.split_item(s, sep, index, /)");

  table.method<strip<Bytes, true, true>>("bytes.strip(chars=None, /)");
  table.method<strip<Bytes, true, false>>("bytes.lstrip(chars=None, /)");
  table.method<strip<Bytes, false, true>>("bytes.rstrip(chars=None, /)");
  table.method<split<Bytes>>("bytes.split(sep=None, maxsplit=-1)");
  table.method<split_from_right<Bytes>>("bytes.rsplit(sep=None, maxsplit=-1)");
  table.method<split_lines<Bytes>>("bytes.splitlines(keepends=False)").samples("keepends", "[False, True]");
}

}  // namespace firesteel::python
