#include "formats/csv/dialect.h"

#include <fmt/core.h>

#include "formats/format.h"
#include "runtime/text/utf8.h"

namespace firesteel::formats {
namespace {

Error invalid_delimiter(std::string_view subclass, std::string_view message) {
  return {ErrorKind::IllegalArgument, fmt::format("INVALID_DELIMITER_VALUE.{}", subclass),
          fmt::format("Invalid value for delimiter. {}", message)};
}

// A tab may be given as a backslash and a t.
std::string unescaped_delimiter(std::string_view written) {
  constexpr std::string_view letters = "trbf\"'\\";
  constexpr std::string_view meanings = "\t\r\b\f\"'\\";
  if (written.empty()) throw invalid_delimiter("EMPTY_STRING", "Delimiter cannot be empty string.");
  std::string delimiter;
  for (size_t at = 0; at < written.size(); ++at) {
    if (written[at] != '\\') {
      delimiter += written[at];
      continue;
    }
    if (++at == written.size()) throw invalid_delimiter("SINGLE_BACKSLASH", "Single backslash is prohibited.");
    const size_t letter = letters.find(written[at]);
    if (letter == std::string_view::npos) {
      throw invalid_delimiter("UNSUPPORTED_SPECIAL_CHARACTER",
                              fmt::format("Unsupported special character for delimiter: {}.", written));
    }
    delimiter += meanings[letter];
  }
  return delimiter;
}

std::optional<std::string> take_character(Options& options, std::string_view name) {
  std::optional<std::string> value = options.take(name);
  if (value && runtime::count_code_points(*value) > 1) throw invalid_option(name, "one character", *value);
  return value;
}

char take_ascii(Options& options, std::string_view name, char otherwise) {
  const std::optional<std::string> value = take_character(options, name);
  if (value && value->size() > 1) throw unsupported(fmt::format("the option {} outside ASCII (\"{}\")", name, *value));
  return value ? (*value)[0] : otherwise;
}

}  // namespace

CsvDialect::CsvDialect(Options& options, Use use)
    : delimiter(unescaped_delimiter(options.take("sep", "delimiter").value_or(","))),
      quote(take_ascii(options, "quote", '"')),
      escape(take_ascii(options, "escape", '\\')),
      escape_of_escape(take_ascii(options, "charToEscapeQuoteEscaping", escape == quote ? '\0' : escape)),
      comment(take_character(options, "comment").value_or("")),
      line_separator(take_line_separator(options)),
      null_value(options.take("nullValue").value_or("")),
      empty_value(options.take("emptyValue").value_or(use == Use::Writing ? "\"\"" : "")),
      trims_leading(options.take_flag("ignoreLeadingWhiteSpace", use == Use::Writing)),
      trims_trailing(options.take_flag("ignoreTrailingWhiteSpace", use == Use::Writing)) {
  if (runtime::count_code_points(line_separator) > 2)
    throw invalid_option("lineSep", "one or two characters", line_separator);
}

}  // namespace firesteel::formats
