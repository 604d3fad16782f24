#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "engine/duck/vectors.h"
#include "engine/files/file_reading.h"
#include "engine/files/text_files.h"

namespace firesteel::engine {
namespace {

using formats::Compression;

struct Pieces {
  std::vector<formats::Piece> pieces;
  std::vector<int64_t> file_of_piece;
};

// All that the threads of one scan share.
struct Scan {
  std::shared_ptr<const formats::InputFormat> format;
  std::function<formats::RowReader(const formats::Piece&)> open;
  Pieces input;
  std::vector<DataType> types;
};

// The chunk has the wanted columns, then the file's position, then the row's.
void fill_chunk(duck::DataChunk& chunk, formats::RowReader& reader, const std::vector<DataType>& types, int64_t file) {
  const size_t capacity = chunk.GetCapacity();
  std::deque<VectorWriter> writers;
  std::vector<ColumnWriter*> columns;
  for (size_t i = 0; i < types.size() + 2; ++i) {
    chunk.GetVector(i).SetSize(capacity);
    columns.push_back(&writers.emplace_back(chunk.GetVector(i), i < types.size() ? types[i] : TypeId::Long));
  }
  const size_t rows = reader.read(std::span(columns).first(types.size()), {columns.back()->cells<int64_t>(), capacity});
  std::fill_n(columns[types.size()]->cells<int64_t>(), rows, file);
  for (size_t i = 0; i < writers.size(); ++i) {
    writers[i].finish();
    chunk.GetVector(i).SetSize(rows);
  }
}

PieceReader read_piece(const Scan& scan, size_t index) {
  return [&scan, index, reader = std::shared_ptr<formats::RowReader>()](duck::DataChunk& chunk) mutable {
    formats::while_reading(scan.input.pieces[index].path, [&] {
      if (!reader) reader = std::make_shared<formats::RowReader>(scan.open(scan.input.pieces[index]));
      fill_chunk(chunk, *reader, scan.types, scan.input.file_of_piece[index]);
    });
  };
}

class TextFileReader final : public FileReader {
 public:
  explicit TextFileReader(std::unique_ptr<formats::InputFormat> format) : format_(std::move(format)) {}

  std::vector<Field> infer_schema(Lowering& lowering, std::span<const plan::DataFile> files) override {
    std::vector<plan::DataFile> ordered(files.begin(), files.end());
    sort_for_reading(ordered);
    const std::vector<formats::Piece> pieces = cut(lowering, ordered).pieces;
    // A source without rows borrows DuckDB's threads.
    return format_->infer_schema(pieces, [&](const std::function<void(size_t)>& work) {
      RowSource source{
          .columns = {{"nothing", TypeId::Long}}, .rows = 1, .pieces = pieces.size(), .rows_are_exact = false};
      source.open = [&](size_t index) -> PieceReader {
        formats::while_reading(pieces[index].path, [&] { work(index); });
        return [](duck::DataChunk&) {};
      };
      lowering.query.run("SELECT count(*) FROM " + lowering.query.add(std::move(source)));
    });
  }

  FileRows scan(Lowering& lowering, const plan::FileSet& files, const std::vector<size_t>& wanted) override {
    const auto scan =
        std::make_shared<Scan>(Scan{format_, format_->reader(files.data_fields, wanted), cut(lowering, files.files)});
    FileRows rows{.file = "file_position", .row = "row_position"};
    RowSource source{.rows = 1, .rows_are_exact = false};
    for (const size_t field : wanted) {
      scan->types.push_back(files.data_fields[field].type);
      rows.values.push_back(fmt::format("value{}", field));
      source.columns.emplace_back(rows.values.back(), scan->types.back());
    }
    source.columns.emplace_back(rows.file, TypeId::Long);
    source.columns.emplace_back(rows.row, TypeId::Long);
    constexpr size_t bytes_per_value = 8;
    for (const plan::DataFile& file : files.files) {
      rows.extents.push_back({file.size, can_split(file) ? FileExtent::Split::AtOffsets : FileExtent::Split::Never});
      source.rows += file.size / bytes_per_value / (files.data_fields.size() + 1);
    }
    source.pieces = scan->input.pieces.size();
    source.open = [scan](size_t index) { return read_piece(*scan, index); };
    rows.from = lowering.query.add(std::move(source));
    return rows;
  }

 private:
  bool can_split(const plan::DataFile& file) const {
    return format_->can_split() && formats::compression_of_file(file.path) == Compression::None;
  }

  Pieces cut(Lowering& lowering, std::span<const plan::DataFile> files) const {
    constexpr uint64_t piece_size = uint64_t{4} << 20;
    Pieces cut;
    std::vector<uint64_t> sizes;
    for (int64_t position = 0; const plan::DataFile& file : files) {
      const bool splits = can_split(file);
      if (!splits) cut.pieces.push_back({.path = file.path});
      for (uint64_t begin = 0; splits && begin < file.size; begin += piece_size)
        cut.pieces.push_back({.path = file.path, .begin = begin, .end = std::min(begin + piece_size, file.size)});
      cut.file_of_piece.resize(cut.pieces.size(), position++);
      sizes.resize(cut.pieces.size(), file.size);
    }
    connect_pieces(cut.pieces, sizes, lowering.settings, lowering.query.cancellation());
    for (formats::Piece& piece : cut.pieces) {
      piece.open = [open = std::move(piece.open), compression = formats::compression_of_file(piece.path)](
                       uint64_t offset) { return formats::decompressed(open(offset), compression); };
    }
    return cut;
  }

  std::shared_ptr<const formats::InputFormat> format_;
};

}  // namespace

std::unique_ptr<FileReader> text_file_reader(std::unique_ptr<formats::InputFormat> format) {
  return std::make_unique<TextFileReader>(std::move(format));
}

}  // namespace firesteel::engine
