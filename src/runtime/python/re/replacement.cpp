#include "runtime/python/re/replacement.h"

#include <algorithm>
#include <charconv>

#include "runtime/python/text/strings.h"
#include "runtime/text/ascii.h"

namespace firesteel::python {

using namespace runtime;

namespace {

size_t take_number(std::string_view& text, int base, size_t max_digits) {
  size_t value = 0;
  const std::string_view digits = text.substr(0, max_digits);
  text.remove_prefix(std::from_chars(digits.begin(), digits.end(), value, base).ptr - digits.begin());
  return value;
}

}  // namespace

bool Replacement::take_escape(std::string_view& text, Part& part) {
  constexpr std::string_view letters = "abfnrtv\\";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\";
  if (text.empty()) return false;
  if (text[0] == '0' || (text.size() >= 3 && text.substr(0, 3).find_first_not_of("01234567") == not_found)) {
    const size_t code = take_number(text, 8, 3);
    char bytes[4];
    part.literal.append(bytes, encode_utf8(code, bytes));
    return code <= 0xFF;
  }
  if (is_ascii_digit(text[0])) {
    part.number = take_number(text, 10, 2);
  } else if (text.starts_with("g<")) {
    text.remove_prefix(2);
    if (!text.empty() && is_ascii_digit(text[0])) {
      part.number = take_number(text, 10, 9);
    } else {
      part.name = text.substr(0, text.find('>'));
      text.remove_prefix(part.name.size());
    }
    if (!text.starts_with('>') || (!part.number && part.name.empty())) return false;
    text.remove_prefix(1);
  } else if (const size_t letter = letters.find(text[0]); letter != not_found) {
    part.literal += meanings[letter];
    text.remove_prefix(1);
  } else {
    part.literal += '\\';
    return !is_ascii_letter(text[0]);
  }
  return true;
}

std::unique_ptr<Replacement> Replacement::prepare(Context& context, std::string_view text) {
  auto replacement = std::make_unique<Replacement>();
  while (!text.empty()) {
    const size_t backslash = text.find('\\');
    Part& part = replacement->parts_.emplace_back(Part{std::string(text.substr(0, backslash))});
    if (backslash == not_found) break;
    text.remove_prefix(backslash + 1);
    if (!take_escape(text, part)) return context.exit("a replacement with a bad escape");
  }
  return replacement;
}

bool Replacement::suits(const Pattern& pattern) const {
  return std::ranges::all_of(
      parts_, [&](const Part& part) { return part.group_in(pattern).value_or(0) <= pattern.group_count(); });
}

void Replacement::expand(const Pattern& pattern, std::string_view subject, const GroupSpan* groups,
                         TextBuilder& out) const {
  for (const Part& part : parts_) {
    out.append(part.literal);
    if (const std::optional<size_t> group = part.group_in(pattern)) out.append(groups[*group].in(subject));
  }
}

}  // namespace firesteel::python
