#include "engine/files/format.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/names.h"
#include "engine/files/parquet.h"

namespace firesteel::engine {
namespace {

struct Format {
  std::string_view name;
  std::unique_ptr<FileReader> (*reader)(FileOptions&, const plan::Settings&);
  std::unique_ptr<FileWriter> (*writer)(std::vector<Field>, FileOptions&, const plan::Settings&);
};

constexpr Format formats[] = {
    {"parquet", parquet_reader, parquet_writer},
};

const Format& find_format(const std::string& name) {
  const auto* found = std::ranges::find(formats, name, &Format::name);
  if (found == std::end(formats)) throw unsupported(fmt::format("the file format \"{}\"", name));
  return *found;
}

}  // namespace

std::string format_name(const std::string& format, const plan::Settings& settings) {
  return ascii_lower(format.empty() ? settings.text("spark.sql.sources.default") : format);
}

std::unique_ptr<FileReader> make_reader(const std::string& format, FileOptions& options,
                                        const plan::Settings& settings) {
  return find_format(format_name(format, settings)).reader(options, settings);
}

std::unique_ptr<FileWriter> make_writer(const std::string& format, std::vector<Field> fields, FileOptions& options,
                                        const plan::Settings& settings) {
  return find_format(format_name(format, settings)).writer(std::move(fields), options, settings);
}

}  // namespace firesteel::engine
