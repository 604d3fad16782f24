// html.unescape. The names of characters are the running interpreter's, which its model passes in.

#include <algorithm>
#include <charconv>

#include "runtime/python/containers.h"
#include "runtime/python/table.h"
#include "runtime/python/text/strings.h"
#include "runtime/text/ascii.h"
#include "runtime/text/text_builder.h"

namespace firesteel::python {

using namespace runtime;

namespace {

// HTML maps or drops control characters, surrogates and noncharacters.
bool stands_for_itself(uint32_t c) {
  if (c < 0xA0) return (c >= ' ' && c <= '~') || (is_ascii_space(c) && c != '\v');
  return c <= max_code_point && !is_surrogate(c) && (c & 0xFFFE) != 0xFFFE && (c < 0xFDD0 || c > 0xFDEF);
}

// Each of these is given what follows an ampersand, and returns how much of it was a reference.
size_t append_numbered(Context& context, std::string_view text, TextBuilder& out) {
  const bool is_hex = text.size() > 1 && to_ascii_lower(text[1]) == 'x';
  uint32_t c = 0;
  const auto [end, error] = std::from_chars(text.begin() + (is_hex ? 2 : 1), text.end(), c, is_hex ? 16 : 10);
  if (error == std::errc::invalid_argument) return 0;
  const size_t size = end - text.begin();
  constexpr size_t longest = 100;
  if (!stands_for_itself(c) || size > longest) return context.exit();
  out.append_code_point(c);
  return size + (text.substr(size).starts_with(';') ? 1 : 0);
}

size_t append_named(Context& context, std::string_view text, const Dict& names, TextBuilder& out) {
  constexpr size_t longest = 32;
  size_t size = std::ranges::find_if_not(text.substr(0, longest), is_ascii_alnum) - text.begin();
  size += text.substr(size).starts_with(';') ? 1 : 0;
  for (; size > 1; --size) {
    const Value* found = names.find(context, ascii_str(text.substr(0, size)).boxed());
    if (found == nullptr) continue;
    if (!found->is(Kind::Str)) return context.exit();
    out.append(Str::from(*found).text);
    return size;
  }
  return 0;
}

Str unescape(Context& context, Str escaped, const Dict& names) {
  std::string_view text = escaped.text;
  size_t ampersand = text.find('&');
  if (ampersand == not_found) return escaped;
  TextBuilder out(context.arena(), text.size());
  for (; ampersand != not_found; ampersand = text.find('&')) {
    out.append(text.substr(0, ampersand));
    text.remove_prefix(ampersand + 1);
    const size_t used =
        text.starts_with('#') ? append_numbered(context, text, out) : append_named(context, text, names, out);
    if (used == 0) out.append('&');
    text.remove_prefix(used);
  }
  out.append(text);
  return {out.view()};
}

}  // namespace

void declare_html(Table& table) { table.function<unescape>("native.unescape_html(s, names, /)"); }

}  // namespace firesteel::python
