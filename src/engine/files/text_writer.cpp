#include "engine/files/text_files.h"
#include "engine/lowering/placed_rows.h"

namespace firesteel::engine {
namespace {

using formats::Compression;

class TextSink final : public formats::ByteSink {
 public:
  explicit TextSink(std::string& text) : text_(text) {}

  void write(std::string_view bytes) override { text_ += bytes; }
  void finish() override {}

 private:
  std::string& text_;
};

// DuckDB's threads print the rows, a batch each, and take turns to put them in the file.
class TextFileWriter final : public FileWriter {
 public:
  TextFileWriter(formats::OutputFormat format, std::span<const Field> fields)
      : format_(std::move(format)),
        // A gzip file may be several joined together. An encoder has state.
        compresses_batches_(format_.compression == Compression::Gzip && format_.charset.is_utf8()) {
    for (const Field& field : fields) types_.push_back(field.type);
  }

  std::string extension() const override {
    return format_.extension + std::string(formats::extension_of(format_.compression));
  }

  void write(Query& query, const Fragment& rows, const Texts& values,
             std::unique_ptr<formats::ByteSink> file) override {
    if (!compresses_batches_)
      file = formats::encoded(formats::compressed(std::move(file), format_.compression), format_.charset);
    std::string header;
    append_part(format_.header, header);
    file->write(header);
    const auto prepare = [&](const RowSink::Rows& batches) -> RowSink::Flush {
      return [&file, parts = print(batches)] {
        for (const std::string& part : parts) file->write(part);
      };
    };
    query.pour(final_select(rows, values), {types_, rows_per_piece, prepare});
    file->finish();
  }

 private:
  Texts print(const RowSink::Rows& batches) const {
    Texts parts;
    Arena arena;
    batches([&](const Batch& batch) {
      arena.reset();
      runtime::TextBuilder text(arena, parts.empty() ? 1024 : 2 * parts.back().size());
      for (size_t row = 0; row < batch.rows; ++row) format_.print(text, batch.columns, row);
      append_part(text.view(), parts.emplace_back());
    });
    return parts;
  }

  void append_part(std::string_view text, std::string& bytes) const {
    const std::unique_ptr<formats::ByteSink> sink = formats::compressed(
        std::make_unique<TextSink>(bytes), compresses_batches_ ? Compression::Gzip : Compression::None);
    sink->write(text);
    sink->finish();
  }

  formats::OutputFormat format_;
  bool compresses_batches_;
  std::vector<DataType> types_;
};

}  // namespace

std::unique_ptr<FileWriter> text_file_writer(formats::OutputFormat format, std::span<const Field> fields) {
  return std::make_unique<TextFileWriter>(std::move(format), fields);
}

}  // namespace firesteel::engine
