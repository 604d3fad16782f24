#include "sql/variables.h"

#include <algorithm>
#include <cstdlib>

#include "common/error.h"
#include "runtime/text/ascii.h"

namespace firesteel::sql {
namespace {

// Nothing for a reference that stays as it is written.
std::optional<std::string> look_up(std::string_view reference, const plan::Settings& settings) {
  const auto is_word = [](char c) { return runtime::is_ascii_alnum(c) || c == '_'; };
  const std::string_view prefix(reference.begin(), std::ranges::find_if_not(reference, is_word));
  if (prefix.empty() || prefix.size() + 1 >= reference.size() || reference[prefix.size()] != ':') {
    return settings.get(reference).value_or("");
  }
  const std::string name(reference.substr(prefix.size() + 1));
  if (prefix == "spark" || prefix == "sparkconf" || prefix == "hivevar" || prefix == "hiveconf") {
    return settings.get(name).value_or("");
  }
  if (prefix == "system") throw unsupported("Java's system properties in SQL");
  const char* value = prefix == "env" ? std::getenv(name.c_str()) : nullptr;
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

}  // namespace

std::string substitute_variables(std::string_view text, const plan::Settings& settings) {
  constexpr size_t npos = std::string_view::npos;
  if (text.find("${") == npos || settings.get("spark.sql.variable.substitute") == "false") return std::string(text);
  std::string result;
  size_t copied = 0;
  for (size_t start = text.find("${"); start != npos;) {
    const size_t end = text.find_first_of("} \t\n\v\f\r", start + 2);
    if (end == npos) break;
    const bool is_reference = text[end] == '}' && end > start + 2;
    if (const auto value = is_reference ? look_up(text.substr(start + 2, end - start - 2), settings) : std::nullopt) {
      if (value->find("${") != npos) throw unsupported("SQL variables whose values name other variables");
      result.append(text.substr(copied, start - copied)).append(*value);
      copied = end + 1;
    }
    start = text.find("${", end);
  }
  return result.append(text.substr(copied));
}

}  // namespace firesteel::sql
