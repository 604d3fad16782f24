#include "runtime/spark/uri.h"

#include <arpa/inet.h>

#include <algorithm>
#include <string>

#include "runtime/spark/number_text.h"
#include "runtime/text/ascii.h"
#include "runtime/text/unicode.h"

namespace firesteel::runtime::spark {
namespace {

using Text = std::string_view;
constexpr size_t npos = Text::npos;

// Letters, digits, marks, escapes, visible characters beyond ASCII, and `also`.
bool has_only(Text text, Text also) {
  for (size_t at = 0; at < text.size();) {
    const char32_t c = decode_next(text, at);
    if (c >= 0x80) {
      if (category_of(c) >= Category::Zs && category_of(c) <= Category::Cc) return false;
    } else if (c == '%') {
      if (at + 2 > text.size() || digit_value(text[at]) >= 16 || digit_value(text[at + 1]) >= 16) return false;
    } else if (!is_ascii_alnum(c) && Text("_-!.~'()*;:&=+$,").find(static_cast<char>(c)) == npos &&
               also.find(static_cast<char>(c)) == npos) {
      return false;
    }
  }
  return true;
}

// Removes the first `separator` and what follows it, and gives that.
Uri::Part cut_after(Text& text, char separator) {
  const size_t at = text.find(separator);
  if (at == npos) return std::nullopt;
  const Text after = text.substr(at + 1);
  text = text.substr(0, at);
  return after;
}

bool is_host(Text host) {
  if (host.starts_with('[')) {
    in6_addr address{};
    return host.ends_with(']') &&
           inet_pton(AF_INET6, std::string(host.substr(1, host.size() - 2)).c_str(), &address) == 1;
  }
  size_t labels = 0;
  size_t bytes = 0;
  Text label;
  for (Uri::Part rest = host; rest && (labels == 0 || !rest->empty()); ++labels) {
    label = *rest;
    rest = cut_after(label, '.');
    const auto is_inner = [](char c) { return is_ascii_alnum(c) || c == '-'; };
    if (label.empty() || label.starts_with('-') || label.ends_with('-') || !std::ranges::all_of(label, is_inner))
      return false;
    bytes += read_integer(label).value_or(256) <= 255 ? 1 : 0;
  }
  return labels == 1 || is_ascii_letter(label[0]) || (labels == 4 && bytes == 4 && !host.ends_with('.'));
}

bool read_authority(Text authority, Uri& uri) {
  uri.authority = authority;
  Text user = authority;
  const Uri::Part after_user = cut_after(user, '@');
  const Text server = after_user.value_or(authority);
  const Text host = server.substr(0, server.find(':', server.starts_with('[') ? server.find(']') : 0));
  const Text port = server.substr(std::min(host.size() + 1, server.size()));
  const bool has_valid_port = port.empty() || (std::ranges::all_of(port, is_ascii_digit) &&
                                               read_integer(port).value_or(INT64_MAX) <= INT32_MAX);
  if (!is_host(host) || !has_valid_port || (after_user && !has_only(user, ""))) return has_only(authority, "@");
  uri.host = host;
  if (after_user) uri.user = user;
  return true;
}

}  // namespace

std::optional<Uri> parse_uri(std::string_view text) {
  constexpr Text any_reserved = "/?@[]";
  Uri uri;
  uri.fragment = cut_after(text, '#');
  if (!has_only(uri.fragment.value_or(""), any_reserved)) return std::nullopt;
  if (const size_t end = text.find_first_of(":/?"); end != npos && text[end] == ':') {
    uri.scheme = text.substr(0, end);
    const auto in_scheme = [](char c) { return is_ascii_alnum(c) || c == '+' || c == '-' || c == '.'; };
    if (!is_ascii_letter(text[0]) || !std::ranges::all_of(*uri.scheme, in_scheme)) return std::nullopt;
    text.remove_prefix(end + 1);
    if (!text.starts_with('/'))
      return !text.empty() && has_only(text, any_reserved) ? std::optional(uri) : std::nullopt;
  }
  uri.query = cut_after(text, '?');
  if (text.starts_with("//")) {
    const Text authority = text.substr(2, text.find('/', 2) - 2);
    text.remove_prefix(2 + authority.size());
    const bool is_valid =
        authority.empty() ? !text.empty() || uri.query || uri.fragment : read_authority(authority, uri);
    if (!is_valid) return std::nullopt;
  }
  uri.path = text;
  return has_only(text, "/@") && has_only(uri.query.value_or(""), any_reserved) ? std::optional(uri) : std::nullopt;
}

}  // namespace firesteel::runtime::spark
