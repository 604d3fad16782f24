#pragma once

// What CSV, JSON and plain text have in common as files.

#include <functional>

#include "formats/io/compression.h"
#include "formats/io/lines.h"
#include "formats/rows.h"
#include "runtime/text/text_builder.h"

namespace firesteel::formats {

// Calls the work with each of the pieces, on any threads.
using ForEachPiece = std::function<void(const std::function<void(size_t index)>& work)>;

class InputFormat {
 public:
  virtual ~InputFormat() = default;

  // Whether a file that is not compressed may be read in several pieces.
  virtual bool can_split() const = 0;
  // The pieces come in the order of their rows.
  virtual std::vector<Field> infer_schema(std::span<const Piece> pieces, const ForEachPiece& for_each) const = 0;
  // Throws for a schema that cannot be read. `wanted` are indexes into it. The result needs this format.
  virtual std::function<RowReader(const Piece&)> reader(std::span<const Field> schema,
                                                        std::span<const size_t> wanted) const = 0;
};

// How rows become a file.
struct OutputFormat {
  std::string extension;
  Compression compression = Compression::None;
  Charset charset;
  std::string header;
  // Appends a row and its line separator. Threads may call it at the same time.
  std::function<void(runtime::TextBuilder& out, std::span<const ColumnView> columns, size_t row)> print;
};

// These take the options that they honour.
std::unique_ptr<InputFormat> csv_input(Options& options, const plan::Settings& settings);
std::unique_ptr<InputFormat> json_input(Options& options, const plan::Settings& settings);
std::unique_ptr<InputFormat> text_input(Options& options, const plan::Settings& settings);
OutputFormat csv_output(std::span<const Field> fields, Options& options, const plan::Settings& settings);
OutputFormat json_output(std::span<const Field> fields, Options& options, const plan::Settings& settings);
OutputFormat text_output(std::span<const Field> fields, Options& options, const plan::Settings& settings);

// Adds the file's name to what the work throws.
void while_reading(const std::string& path, const std::function<void()>& work);

// The rest is for the formats themselves.

// Empty if the option is not set.
std::string take_line_separator(Options& options);
std::optional<Charset> take_charset(Options& options);
Compression take_compression(Options& options);
// Inference reads all rows.
void take_sampling_ratio(Options& options);

std::vector<Field> wanted_fields(std::span<const Field> schema, std::span<const size_t> wanted,
                                 const MalformedPolicy& policy);
Error unsupported_column(std::string_view format, const Field& field);
void require_csv_type(const Field& field);
void refuse_intervals(std::span<const Field> fields, std::string_view format);

}  // namespace firesteel::formats
