// The module urllib.parse.

#include <algorithm>

#include "runtime/python/containers.h"
#include "runtime/python/table.h"
#include "runtime/python/text/codecs.h"
#include "runtime/python/text/number_parsing.h"
#include "runtime/python/text/strings.h"
#include "runtime/text/ascii.h"
#include "runtime/text/binary_text.h"
#include "runtime/text/case_mapping.h"
#include "runtime/text/unicode.h"

namespace firesteel::python {

using namespace runtime;

namespace {

// `test` compares the bytes of a window.
bool has_byte(std::string_view text, auto test) {
  for (size_t at = 0; at < text.size(); at += 16) {
    const Window<16> window(after(text, at));
    if (window.where(test(window.bytes())) != 0) return true;
  }
  return false;
}

// Removes the first `separator` and what follows it from `text`, and returns what followed.
std::string_view cut_after(std::string_view& text, char separator, size_t from = 0) {
  const size_t at = text.find(separator, from);
  if (at == not_found) return "";
  const std::string_view tail = text.substr(at + 1);
  text = text.substr(0, at);
  return tail;
}

Value authority_part(Context& context, const Tuple& url, std::string_view name) {
  const std::string_view authority = Str::from(url.items[1]).text;
  const size_t at_sign = authority.rfind('@');
  std::string_view host = authority.substr(at_sign + 1);
  const std::string_view port = cut_after(host, ':');
  if (name == "hostname") {
    if (host.find('%') != not_found || !require_settled(context, {host})) return context.exit();
    return host.empty() ? Value::none() : Str{to_lower(host, context.arena())}.boxed();
  }
  if (name == "port") {
    if (port.empty()) return Value::none();
    const int64_t number = std::ranges::all_of(port, is_ascii_digit) ? parse_int(context, port) : INT64_MAX;
    return number <= UINT16_MAX ? Value::integer(number) : context.exit();
  }
  if (name != "username" && name != "password") return context.exit();
  std::string_view user = authority.substr(0, at_sign);
  if (at_sign == not_found || (name == "password" && user.find(':') == not_found)) return Value::none();
  const std::string_view password = cut_after(user, ':');
  return Str{name == "username" ? user : password}.boxed();
}

std::string_view take_scheme(Context& context, std::string_view& url) {
  const auto is_in_scheme = [](char c) { return is_ascii_alnum(c) || c == '+' || c == '-' || c == '.'; };
  const size_t size = std::ranges::find_if_not(url, is_in_scheme) - url.begin();
  if (!url.substr(size).starts_with(':') || size == 0) return "";
  if (!is_ascii_letter(url[0])) return context.exit();
  const std::string_view scheme = to_ascii_lower(url.substr(0, size), context.arena());
  url.remove_prefix(size + 1);
  return scheme;
}

// Exits for what CPython's patch releases clean up or reject in different ways.
template <bool with_parameters>
Tuple* split_url(Context& context, Str text) {
  static constexpr std::string_view parse_fields[] = {"scheme", "netloc", "path", "params", "query", "fragment"};
  static constexpr std::string_view split_fields[] = {"scheme", "netloc", "path", "query", "fragment"};
  static constexpr TupleShape parse_result{
      .class_name = "ParseResult", .fields = parse_fields, .property = authority_part};
  static constexpr TupleShape split_result{
      .class_name = "SplitResult", .fields = split_fields, .property = authority_part};

  std::string_view path = text.text;
  if (path.starts_with(' ') || has_byte(path, [](const auto& bytes) { return bytes < ' '; })) return context.exit();
  const std::string_view scheme = take_scheme(context, path);
  const std::string_view fragment = cut_after(path, '#');
  const std::string_view query = cut_after(path, '?');
  const std::string_view authority = path.starts_with("//") ? path.substr(2, path.find('/', 2) - 2) : "";
  if (path.starts_with("//")) path.remove_prefix(2 + authority.size());
  if (has_byte(authority, [](const auto& bytes) { return (bytes == '[') | (bytes == ']'); })) return context.exit();
  if (!text.known_ascii &&
      (!require_settled(context, {authority}) || normalize(authority, NormalForm::Nfkc, context.arena()) != authority))
    return context.exit();
  const auto tuple = [&](const TupleShape& shape, auto... parts) {
    const Value items[] = {Str{parts, text.known_ascii}.boxed()...};
    return Tuple::make(context, items, &shape);
  };
  if (!with_parameters) return tuple(split_result, scheme, authority, path, query, fragment);
  const std::string_view parameters = cut_after(path, ';', path.rfind('/') + 1);
  const bool has_parameters = scheme.empty() || scheme == "http" || scheme == "https" || scheme == "ftp";
  if (!has_parameters && text.text.find(';') != not_found) return context.exit();
  return tuple(parse_result, scheme, authority, path, parameters, query, fragment);
}

template <bool plus_is_space>
Str unquote(Context& context, const Str& quoted) {
  const std::string_view text = quoted.text;
  if (!has_byte(text, [](const auto& bytes) { return (bytes == '%') | (bytes == (plus_is_space ? '+' : '%')); }))
    return quoted;
  TextBuilder bytes(context.arena(), text.size());
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '%' && at + 2 < text.size() && digit_value(text[at + 1]) < 16 && digit_value(text[at + 2]) < 16) {
      bytes.append(static_cast<char>(digit_value(text[at + 1]) * 16 + digit_value(text[at + 2])));
      at += 2;
    } else {
      bytes.append(plus_is_space && text[at] == '+' ? ' ' : text[at]);
    }
  }
  return decode_utf8(context, bytes.view(), OnError::Replace);
}

template <bool space_is_plus>
Str quote(Context& context, OneOf<Kind::Str, Kind::Bytes> value, Str safe) {
  const std::string_view bytes = Str::from(value).text;
  TextBuilder out(context.arena(), bytes.size() + 16);
  for (const char c : bytes) {
    const auto byte = static_cast<uint8_t>(c);
    if (space_is_plus && c == ' ') {
      out.append('+');
    } else if (is_ascii_alnum(c) || c == '_' || c == '.' || c == '-' || c == '~' ||
               (byte < 0x80 && safe.text.find(c) != not_found)) {
      out.append(c);
    } else {
      out.append('%');
      out.append(upper_hex_digits[byte >> 4]);
      out.append(upper_hex_digits[byte & 15]);
    }
  }
  return ascii_str(out.view());
}

void each_parameter(Context& context, const Str& query, bool keep_blanks, auto visit) {
  for (std::string_view rest = query.text; !rest.empty();) {
    std::string_view name = rest;
    rest = cut_after(name, '&');
    if (name.empty()) continue;
    const std::string_view value = cut_after(name, '=');
    if (keep_blanks || !value.empty())
      visit(unquote<true>(context, {name}).boxed(), unquote<true>(context, {value}).boxed());
  }
}

List* parameter_list(Context& context, Str query, bool keep_blanks) {
  List* pairs = List::make(context, 4);
  each_parameter(context, query, keep_blanks, [&](Value name, Value value) {
    pairs->append(context, Value::object(Tuple::make(context, std::array{name, value})));
  });
  return pairs;
}

Dict* parameter_dict(Context& context, Str query, bool keep_blanks) {
  Dict* lists = Dict::make(context, Dict::most_unindexed);
  each_parameter(context, query, keep_blanks, [&](Value name, Value value) {
    const Value* known = lists->find(context, name);
    if (known != nullptr) return known->as<List>().append(context, value);
    lists->set(context, name, Value::object(List::make(context, std::array{value})));
  });
  return lists;
}

}  // namespace

void declare_urls(Table& table) {
  constexpr std::string_view urls =
      "['HTTPS://u:p@Shop.example:8080/a;b/c;d?q=1#top?x', '//host', '/s?p=1', 'mailto:a@b.example', 'a b', '', "
      "'x://;', "
      "'http://bücher.example/é', 'http://[::1]/', '1a:b', 'host.example:80/x']";
  constexpr std::string_view queries = "['q=red+shoes&p=2&q=', 'caf%C3%A9=%ff%c3é&&x', 'a=b=c&=d%2', '%4', '']";
  table.function<split_url<true>>("urllib.parse.urlparse(url)").samples("url", urls);
  table.function<split_url<false>>("urllib.parse.urlsplit(url)").samples("url", urls);
  table.function<unquote<false>>("urllib.parse.unquote(string)").samples("string", queries);
  table.function<unquote<true>>("urllib.parse.unquote_plus(string)").samples("string", queries);
  table.function<quote<false>>("urllib.parse.quote(string, safe='/')");
  table.function<quote<true>>("urllib.parse.quote_plus(string, safe='')");
  table.function<parameter_dict>("urllib.parse.parse_qs(qs, keep_blank_values=False)").samples("qs", queries);
  table.function<parameter_list>("urllib.parse.parse_qsl(qs, keep_blank_values=False)").samples("qs", queries);
}

}  // namespace firesteel::python
