#include "formats/format.h"

#include <fmt/core.h>

#include "common/names.h"
#include "runtime/spark/number_text.h"

namespace firesteel::formats {

void while_reading(const std::string& path, const std::function<void()>& work) {
  const auto failure = [&](std::string_view subclass, std::string_view cause) {
    return Error(ErrorKind::Execution, fmt::format("FAILED_READ_FILE.{}", subclass),
                 fmt::format("Encountered error while reading file {}{}. {}", path.starts_with('/') ? "file://" : "",
                             path, cause));
  };
  try {
    work();
  } catch (const BadFile& cause) {
    throw failure("NO_HINT", cause.what());
  } catch (const FileError& cause) {
    throw failure(cause.is_missing() ? "FILE_NOT_EXIST" : "NO_HINT", cause.reason());
  } catch (const Error& cause) {
    if (cause.kind() != ErrorKind::Execution) throw;
    throw failure("NO_HINT", cause.what());
  }
}

std::string take_line_separator(Options& options) {
  const std::optional<std::string> separator = options.take("lineSep");
  if (separator == "") throw invalid_option("lineSep", "at least one character", "");
  return separator.value_or("");
}

std::optional<Charset> take_charset(Options& options) {
  const std::optional<std::string> name = options.take("encoding", "charset");
  return name ? std::optional(Charset(*name)) : std::nullopt;
}

Compression take_compression(Options& options) {
  return compression_named(options.take("compression").value_or("none"));
}

void take_sampling_ratio(Options& options) {
  constexpr double as_good_as_all = 0.99;
  const std::optional<std::string> ratio = options.take("samplingRatio");
  if (ratio && !(runtime::spark::read_double(*ratio) > as_good_as_all))
    throw unsupported(fmt::format("inferring a schema from a sample (samplingRatio = {})", *ratio));
}

std::vector<Field> wanted_fields(std::span<const Field> schema, std::span<const size_t> wanted,
                                 const MalformedPolicy& policy) {
  if (wanted.size() == 1 && policy.find_corrupt_field(schema) == wanted[0]) {
    throw analysis_error(
        "UNSUPPORTED_FEATURE.QUERY_ONLY_CORRUPT_RECORD_COLUMN",
        fmt::format("The feature is not supported: Queries from raw JSON/CSV/XML files are disallowed when the "
                    "referenced columns only include the internal corrupt record column (named `{}`). If the schema "
                    "was inferred, no record could be parsed: a JSON file whose records span lines needs the option "
                    "multiLine.",
                    *policy.corrupt_name));
  }
  std::vector<Field> fields;
  for (const size_t index : wanted) fields.push_back(schema[index]);
  return fields;
}

Error unsupported_column(std::string_view format, const Field& field) {
  return analysis_error("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
                        fmt::format("The {} datasource doesn't support the column {} of the type \"{}\".", format,
                                    quoted_name(field.name), field.type.sql()));
}

void require_csv_type(const Field& field) {
  if (field.type.is_nested() || field.type.is(TypeId::Null)) throw unsupported_column("CSV", field);
  if (field.type.is(TypeId::Variant)) throw unsupported("the type VARIANT in CSV");
}

void refuse_intervals(std::span<const Field> fields, std::string_view format) {
  for (const Field& field : fields) {
    refuse_intervals(field.type.fields(), format);
    if (field.type.id() > TypeId::TimestampNtz && !field.type.is_nested())
      throw unsupported(fmt::format("reading an interval from {} ({})", format, quoted_name(field.name)));
  }
}

}  // namespace firesteel::formats
