#pragma once

// What the methods of str and bytes share. A template over `Text` serves both.

#include <initializer_list>
#include <string_view>

#include "runtime/python/context.h"
#include "runtime/python/value.h"
#include "runtime/text/utf8.h"
#include "runtime/text/window.h"

namespace firesteel::python {

inline constexpr size_t not_found = std::string_view::npos;

inline std::string_view view_of(Str text) { return text.text; }
inline std::string_view view_of(Bytes bytes) { return bytes.data; }

// Whether it is known that every element is one byte.
inline bool is_narrow(Str text) { return text.known_ascii; }
inline bool is_narrow(Bytes /*bytes*/) { return true; }

template <class Text>
Text make_text(std::string_view view, bool narrow) {
  if constexpr (std::is_same_v<Text, Str>) {
    return {view, narrow};
  } else {
    return {view};
  }
}

// By byte offsets, which must be in order and in range.
template <class Text>
Text part_of(Text whole, size_t begin, size_t end) {
  return make_text<Text>({view_of(whole).data() + begin, end - begin}, is_narrow(whole));
}

inline Str ascii_str(std::string_view text) { return {text, true}; }

// The same text, with `known_ascii` set if it is.
inline Str classified(Str text) { return {text.text, text.known_ascii || runtime::are_all_below(text.text, 0x80)}; }
inline Bytes classified(Bytes bytes) { return bytes; }

std::string_view concatenate(Context& context, std::initializer_list<std::string_view> parts);

std::string_view integer_text(Context& context, int64_t value);

// Whether there are characters, and `test` holds of all.
bool consists_of(Context& context, const Str& text, bool (*test)(char32_t));

Str with_case_mapped(Context& context, const Str& text, std::string_view (*map)(std::string_view, Arena&));

// Exits unless the properties of all characters are the same in every version of Unicode. Returns whether they are.
bool require_settled(Context& context, const Str& text);

}  // namespace firesteel::python
