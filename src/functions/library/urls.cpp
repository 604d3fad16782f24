#include <fmt/core.h>

#include <algorithm>

#include "functions/registry.h"
#include "runtime/spark/java_text.h"
#include "runtime/spark/uri.h"
#include "runtime/text/ascii.h"
#include "runtime/text/binary_text.h"
#include "runtime/text/text_builder.h"

namespace firesteel::functions {
namespace {

using runtime::TextBuilder;
using Text = std::string_view;

Text url_encode(Text text, Arena& arena) {
  TextBuilder out(arena, text.size());
  for (const char c : text) {
    if (runtime::is_ascii_alnum(c) || Text(" .-*_").find(c) != Text::npos) {
      out.append(c == ' ' ? '+' : c);
    } else {
      out.append('%');
      out.append(runtime::encode_hex({&c, 1}, arena, runtime::upper_hex_digits));
    }
  }
  return out.view();
}

std::optional<Text> try_url_decode(Text text, Arena& arena) {
  TextBuilder bytes(arena, text.size());
  for (size_t at = 0; at < text.size(); at += text[at] == '%' ? 3 : 1) {
    const std::optional<Text> byte = text[at] == '%'   ? runtime::decode_hex(text.substr(at + 1, 2), arena)
                                     : text[at] == '+' ? " "
                                                       : text.substr(at, 1);
    if (!byte || byte->empty()) return std::nullopt;
    bytes.append(*byte);
  }
  return runtime::spark::with_replacement_characters(bytes.view(), arena);
}

Text url_decode(Text text, Arena& arena) {
  if (const std::optional<Text> decoded = try_url_decode(text, arena)) return *decoded;
  throw Error(
      ErrorKind::IllegalArgument, "CANNOT_DECODE_URL",
      fmt::format(
          "The provided URL cannot be decoded: {}. Please ensure that the URL is properly formatted and try again.",
          text));
}

std::optional<Text> read_part(Text url, Text part, bool is_strict) {
  if (const std::optional<runtime::spark::Uri> uri = runtime::spark::parse_uri(url)) {
    if (part == "HOST") return uri->host;
    if (part == "PATH") return uri->path;
    if (part == "QUERY") return uri->query;
    if (part == "REF") return uri->fragment;
    if (part == "PROTOCOL") return uri->scheme;
    if (part == "AUTHORITY") return uri->authority;
    if (part == "USERINFO") return uri->user;
    return part == "FILE" && uri->query ? Text(uri->path->begin(), uri->query->end())
           : part == "FILE"             ? uri->path
                                        : std::nullopt;
  }
  if (!is_strict) return std::nullopt;
  throw Error(
      ErrorKind::IllegalArgument, "INVALID_URL",
      fmt::format("The url is invalid: {}. Use `try_parse_url` to tolerate invalid URL and return NULL instead.", url));
}

ExprPtr parse_url(Call& call) {
  const bool is_strict = call.ansi() && call.name() == "parse_url";
  const int properties = Nullable | (is_strict ? MayFail : 0);
  if (call.size() == 2)
    return call.rows([is_strict](Text url, Text part) { return read_part(url, part, is_strict); }, properties);
  // Spark pastes the key into a regular expression.
  const ExprPtr query = call.rows(
      [is_strict](Text url, Text part) { return part == "QUERY" ? read_part(url, part, is_strict) : std::nullopt; },
      properties);
  const ExprPtr pattern =
      call.invoke("concat", {text_literal("(&|^)"), call.as(2, TypeId::String), text_literal("=([^&]*)")});
  return call.invoke("get",
                     {call.invoke("regexp_extract_all", {query, pattern, integer_literal(2)}), integer_literal(0)});
}

constexpr Function functions[] = {
    row_function<url_encode, Nullable>("url_encode"),
    row_function<url_decode, Nullable | MayFail>("url_decode"),
    row_function<try_url_decode, Nullable>("try_url_decode"),
    {"parse_url", 2, 3, parse_url},
    {"try_parse_url", 2, 3, parse_url},
};

}  // namespace

const Family url_family{"URLs", functions};

}  // namespace firesteel::functions
