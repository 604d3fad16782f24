#include "formats/options.h"

#include <fmt/core.h>

#include "common/names.h"
#include "runtime/spark/number_text.h"

namespace firesteel::formats {

std::optional<std::string> Options::take(std::string_view name) {
  auto option = options_.extract(ascii_lower(name));
  return option ? std::optional(std::move(option.mapped())) : std::nullopt;
}

std::optional<std::string> Options::take(std::string_view name, std::string_view alias) {
  const std::optional<std::string> other = take(alias);
  const std::optional<std::string> value = take(name);
  return value ? value : other;
}

bool Options::take_flag(std::string_view name, bool otherwise) {
  const std::optional<std::string> value = take(name);
  if (!value) return otherwise;
  const std::string word = ascii_lower(*value);
  if (word == "true" || word == "false") return word == "true";
  throw invalid_option(name, "true or false", *value);
}

int64_t Options::take_integer(std::string_view name, int64_t otherwise) {
  const std::optional<std::string> value = take(name);
  if (!value) return otherwise;
  if (const std::optional<int64_t> number = runtime::spark::read_integer(*value)) return *number;
  throw invalid_option(name, "an integer", *value);
}

void Options::take_default(std::string_view name, std::string_view value) {
  const std::optional<std::string> given = take(name);
  if (given && ascii_lower(*given) != ascii_lower(value))
    throw unsupported(fmt::format("the option {} with the value \"{}\"", name, *given));
}

void Options::pass_over(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) take(name);
}

void Options::refuse_rest(std::string_view user) const {
  if (!options_.empty()) throw unsupported(fmt::format("the option \"{}\" of {}", options_.begin()->first, user));
}

Error invalid_option(std::string_view name, std::string_view expected, std::string_view value) {
  return {ErrorKind::IllegalArgument, "", fmt::format("The option {} must be {}, not \"{}\".", name, expected, value)};
}

}  // namespace firesteel::formats
