#include "engine/files/options.h"

#include <fmt/core.h>

#include "common/error.h"
#include "common/names.h"

namespace firesteel::engine {

std::optional<std::string> FileOptions::take(std::string_view name) {
  auto option = options_.extract(ascii_lower(name));
  return option ? std::optional(std::move(option.mapped())) : std::nullopt;
}

bool FileOptions::take_flag(std::string_view name, bool otherwise) {
  const std::optional<std::string> value = take(name);
  if (!value) return otherwise;
  const std::string word = ascii_lower(*value);
  if (word == "true" || word == "false") return word == "true";
  throw Error(ErrorKind::IllegalArgument, "",
              fmt::format("The option {} must be true or false, not \"{}\".", name, *value));
}

void FileOptions::refuse_rest(std::string_view user) const {
  if (!options_.empty()) throw unsupported(fmt::format("the option \"{}\" of {}", options_.begin()->first, user));
}

}  // namespace firesteel::engine
