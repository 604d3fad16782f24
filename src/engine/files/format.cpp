#include "engine/files/format.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/names.h"
#include "common/needs_jvm.h"
#include "engine/files/parquet.h"
#include "engine/files/text_files.h"

namespace firesteel::engine {
namespace {

struct Format {
  std::string_view name;
  std::unique_ptr<FileReader> (*reader)(formats::Options&, const plan::Settings&);
  std::unique_ptr<FileWriter> (*writer)(std::span<const Field>, formats::Options&, const plan::Settings&);
};

template <auto input, auto output>
constexpr Format text_format(std::string_view name) {
  return {name,
          [](formats::Options& options, const plan::Settings& settings) {
            return text_file_reader(input(options, settings));
          },
          [](std::span<const Field> fields, formats::Options& options, const plan::Settings& settings) {
            return text_file_writer(output(fields, options, settings), fields);
          }};
}

constexpr Format known_formats[] = {
    text_format<formats::csv_input, formats::csv_output>("csv"),
    text_format<formats::json_input, formats::json_output>("json"),
    text_format<formats::text_input, formats::text_output>("text"),
    {"parquet", parquet_reader, parquet_writer},
};

const Format& find_format(const std::string& name) {
  const auto* found = std::ranges::find(known_formats, name, &Format::name);
  if (found != std::end(known_formats)) return *found;
  constexpr std::string_view unbuilt[] = {"avro", "binaryfile", "orc", "xml"};
  if (std::ranges::count(unbuilt, name) > 0) throw unsupported(fmt::format("the file format \"{}\"", name));
  throw needs_jvm(fmt::format("the data source \"{}\"", name));
}

}  // namespace

std::string format_name(const std::string& format, const plan::Settings& settings) {
  const std::string name = ascii_lower(format.empty() ? settings.text("spark.sql.sources.default") : format);
  return name == "com.databricks.spark.csv" ? "csv" : name;
}

std::unique_ptr<FileReader> make_reader(const std::string& format, formats::Options& options,
                                        const plan::Settings& settings) {
  return find_format(format_name(format, settings)).reader(options, settings);
}

std::unique_ptr<FileWriter> make_writer(const std::string& format, std::span<const Field> fields,
                                        formats::Options& options, const plan::Settings& settings) {
  return find_format(format_name(format, settings)).writer(fields, options, settings);
}

void refuse_other_options(formats::Options& options, std::string_view user) {
  options.pass_over({"charset",
                     "comment",
                     "compression",
                     "dateFormat",
                     "delimiter",
                     "emptyValue",
                     "encoding",
                     "escape",
                     "escapeQuotes",
                     "header",
                     "ignoreLeadingWhiteSpace",
                     "ignoreNullFields",
                     "ignoreTrailingWhiteSpace",
                     "inferSchema",
                     "mergeSchema",
                     "mode",
                     "multiLine",
                     "nullValue",
                     "overwriteSchema",
                     "quote",
                     "quoteAll",
                     "sep",
                     "timestampFormat"});
  options.refuse_rest(user);
}

void sort_for_reading(std::vector<plan::DataFile>& files) {
  std::ranges::sort(files, [](const plan::DataFile& a, const plan::DataFile& b) {
    return std::tie(b.size, a.path) < std::tie(a.size, b.path);
  });
}

Error unable_to_infer_schema(std::string_view format) {
  return analysis_error("UNABLE_TO_INFER_SCHEMA",
                        fmt::format("Unable to infer schema for {}. It must be specified manually.", format));
}

}  // namespace firesteel::engine
