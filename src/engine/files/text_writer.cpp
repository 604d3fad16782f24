#include "engine/files/text_files.h"

namespace firesteel::engine {
namespace {

// DuckDB's threads print the rows, and the calling thread puts them in the file.
class TextFileWriter final : public FileWriter {
 public:
  TextFileWriter(formats::OutputFormat format, std::span<const Field> fields) : format_(std::move(format)) {
    for (const Field& field : fields) types_.push_back(field.type);
  }

  std::string extension() const override {
    return format_.extension + std::string(formats::extension_of(format_.compression));
  }

  void write(Query& query, const Fragment& rows, const Texts& values,
             std::unique_ptr<formats::ByteSink> bytes) override {
    const std::unique_ptr<formats::ByteSink> file =
        formats::encoded(formats::compressed(std::move(bytes), format_.compression), format_.charset);
    file->write(format_.header);
    const std::string line = query.add(printing_call(), Purity::Fallible) + ", " + joined(values) + ")";
    Arena arena;
    runtime::TextBuilder text(arena);
    query.read(final_select(rows, {line}), {{TypeId::Binary}}, [&](const Batch& batch) {
      text.truncate(0);
      for (size_t row = 0; row < batch.rows; ++row) text.append(batch.columns[0].text(row));
      file->write(text.view());
    });
    file->finish();
  }

 private:
  ScalarCall printing_call() const {
    const auto print_all = [print = format_.print](const Batch& batch, ColumnWriter& lines) {
      Arena arena;
      for (size_t row = 0; row < batch.rows; ++row, arena.reset()) {
        runtime::TextBuilder line(arena, 1024);
        print(line, batch.columns, row);
        lines.set_text(row, line.view());
      }
    };
    return {types_, TypeId::Binary, [print_all] { return std::cref(print_all); }};
  }

  formats::OutputFormat format_;
  std::vector<DataType> types_;
};

}  // namespace

std::unique_ptr<FileWriter> text_file_writer(formats::OutputFormat format, std::span<const Field> fields) {
  return std::make_unique<TextFileWriter>(std::move(format), fields);
}

}  // namespace firesteel::engine
