// The methods of str and bytes that change case or classify characters, and the module unicodedata.

#include <algorithm>
#include <array>

#include "runtime/python/table.h"
#include "runtime/python/text/characters.h"
#include "runtime/python/text/strings.h"
#include "runtime/text/case_mapping.h"
#include "runtime/text/unicode.h"

namespace firesteel::python {

using namespace runtime;

namespace {

using Mapping = std::string_view (*)(std::string_view, Arena&);
using Predicate = bool (*)(char32_t);

Str fold(Context& context, Str text) { return with_case_mapped(context, text, fold_case); }

template <Mapping map>
Bytes map_bytes(Context& context, Bytes bytes) {
  return {map(bytes.data, context.arena())};
}

bool is_upper(char32_t c) { return c < 0x80 ? is_ascii_upper(c) : is_uppercase(c); }
bool is_lower(char32_t c) { return c < 0x80 ? is_ascii_lower(c) : is_lowercase(c); }
bool has_case(char32_t c) { return c < 0x80 ? is_ascii_letter(c) : is_cased(c); }

// Calls `write(out, c, offset)` for each character.
Str rebuild(Context& context, const Str& given, auto write) {
  const Str text = classified(given);
  if (!require_settled(context, text)) return {};
  TextBuilder out(context.arena(), text.text.size());
  for (size_t at = 0; at < text.text.size();) {
    const size_t offset = at;
    write(out, decode_next(text.text, at), offset);
  }
  return {out.view(), text.known_ascii};
}

Str title(Context& context, Str text) {
  bool in_word = false;
  if (classified(text).known_ascii) {
    char* next = context.allocate(text.text.size());
    const std::string_view result(next, text.text.size());
    for (const char c : text.text) {
      const bool is_letter = is_ascii_letter(c);
      *next++ = static_cast<char>((c & ~(is_letter << 5)) | (is_letter & in_word) << 5);
      in_word = is_letter;
    }
    return ascii_str(result);
  }
  return rebuild(context, text, [&](TextBuilder& out, char32_t c, size_t offset) {
    in_word ? append_lower(out, text.text, offset) : append_title(out, c);
    in_word = has_case(c);
  });
}

Str capitalize(Context& context, Str text) {
  if (!text.text.empty() && is_ascii(text.text.substr(0, 1)) && are_all_below(text.text, first_doubtful_lead)) {
    const std::string_view lowered = to_lower(text.text, context.arena());
    *const_cast<char*>(lowered.data()) = to_ascii_upper(text.text[0]);  // It is new, and ours alone.
    return {lowered, text.known_ascii};
  }
  return rebuild(context, text, [&](TextBuilder& out, char32_t c, size_t offset) {
    offset == 0 ? append_title(out, c) : append_lower(out, text.text, offset);
  });
}

Str swap_case(Context& context, Str text) {
  return rebuild(context, text, [&](TextBuilder& out, char32_t c, size_t offset) {
    if (is_upper(c)) return append_lower(out, text.text, offset);
    is_lower(c) ? append_upper(out, c) : out.append_code_point(c);
  });
}

template <Predicate ascii>
bool bytes_consist_of(Bytes bytes) {
  return !bytes.data.empty() && std::ranges::all_of(bytes.data, ascii);
}

bool str_is_printable(Context& context, Str text) {
  return text.text.empty() || consists_of(context, text, is_printable);
}

template <class Text>
bool text_is_ascii(Text text) {
  return is_ascii(view_of(text));
}

// Whether some character has case, and all that do are `wanted`.
template <Predicate wanted>
bool has_only_case(Context& context, Str text) {
  if (!require_settled(context, text)) return {};
  bool found = false;
  for (const char32_t c : CodePoints(text.text)) {
    if (!has_case(c)) continue;
    if (!wanted(c)) return false;
    found = true;
  }
  return found;
}

bool is_title(Context& context, Str text) {
  if (!require_settled(context, text)) return {};
  bool found = false;
  bool in_word = false;
  for (const char32_t c : CodePoints(text.text)) {
    const bool cased = has_case(c);
    if (cased && is_lower(c) != in_word) return false;
    in_word = cased;
    found |= cased;
  }
  return found;
}

bool is_identifier(Context& context, Str text) {
  if (!require_settled(context, text) || text.text.empty()) return false;
  const char32_t first = *CodePoints(text.text).begin();
  for (const char32_t c : CodePoints(text.text)) {
    if (c == 0x200C || c == 0x200D || c == 0x30FB || c == 0xFF65) return context.exit();  // Allowed from Unicode 15.1.
    if (!is_identifier_continue(c)) return false;
  }
  return first == '_' || is_identifier_start(first);
}

Str normalized(Context& context, Str form, Str text) {
  constexpr std::string_view names[] = {"NFC", "NFD", "NFKC", "NFKD"};
  const auto* name = std::ranges::find_if(names, [&](auto each) { return same_bytes(each, form.text); });
  if (name == std::end(names)) return context.exit("an unknown normal form");
  if (text.known_ascii) return text;
  if (!require_settled(context, text)) return {};
  return {normalize(text.text, static_cast<NormalForm>(name - names), context.arena()), text.known_ascii};
}

char32_t only_character(Context& context, Str text) {
  if (text.text.empty() || sequence_size(text.text[0]) != text.text.size()) return context.raise(Raise::TypeError);
  require_settled(context, text);
  return *CodePoints(text.text).begin();
}

Str category(Context& context, Str text) {
  static const auto of_ascii = [] {
    std::array<std::string_view, 0x80> names;
    for (char32_t c = 0; c < names.size(); ++c) names[c] = category_name(category_of(c));
    return names;
  }();
  if (text.text.size() == 1) return ascii_str(of_ascii[text.text[0]]);
  return ascii_str(category_name(category_of(only_character(context, text))));
}
int64_t combining(Context& context, Str text) { return combining_class(only_character(context, text)); }

}  // namespace

void declare_casing(Table& table) {
  table.method<fold>("str.casefold()").total();
  table.method<title>("str.title()").total();
  table.method<capitalize>("str.capitalize()").total();
  table.method<swap_case>("str.swapcase()").total();
  table.method<str_is_printable>("str.isprintable()");
  table.method<text_is_ascii<Str>>("str.isascii()");
  table.method<has_only_case<is_upper>>("str.isupper()").total();
  table.method<has_only_case<is_lower>>("str.islower()").total();
  table.method<is_title>("str.istitle()").total();
  table.method<is_identifier>("str.isidentifier()");

  table.method<map_bytes<to_ascii_upper>>("bytes.upper()");
  table.method<map_bytes<to_ascii_lower>>("bytes.lower()");
  table.method<bytes_consist_of<is_ascii_letter>>("bytes.isalpha()");
  table.method<bytes_consist_of<is_ascii_alnum>>("bytes.isalnum()");
  table.method<bytes_consist_of<is_ascii_digit>>("bytes.isdigit()");
  table.method<bytes_consist_of<is_ascii_space>>("bytes.isspace()");
  table.method<text_is_ascii<Bytes>>("bytes.isascii()");

  constexpr std::string_view characters = R"(['a', 'É', '\u0301', '٣', '😀', ' ', '', 'ab'])";
  table.function<normalized>("unicodedata.normalize(form, unistr, /)")
      .rejects_none()
      .samples("form", "['NFC', 'NFD', 'NFKC', 'NFKD']");
  table.function<category>("unicodedata.category(chr, /)").samples("chr", characters);
  table.function<combining>("unicodedata.combining(chr, /)").samples("chr", characters);
}

}  // namespace firesteel::python
