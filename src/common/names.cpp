#include "common/names.h"

#include <algorithm>

namespace firesteel {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }

}  // namespace

std::string ascii_lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

std::string ascii_upper(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = is_lower(c) ? static_cast<char>(c - 'a' + 'A') : c;
  return result;
}

std::string quoted_name(std::string_view name) {
  std::string result = "`";
  for (const char c : name) result.append(c == '`' ? 2 : 1, c);
  return result + '`';
}

std::string quoted_name_if_needed(std::string_view name) {
  const auto is_plain = [](char c) { return is_digit(c) || is_lower(c) || is_upper(c) || c == '_'; };
  const bool plain = !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_plain);
  return plain ? std::string(name) : quoted_name(name);
}

}  // namespace firesteel
