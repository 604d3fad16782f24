#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "engine/duck/vectors.h"
#include "engine/files/text_files.h"

namespace firesteel::engine {
namespace {

using formats::Compression;

// Lets a query be stopped inside a long stretch that gives no rows.
class CancellableSource final : public formats::ByteSource {
 public:
  CancellableSource(std::unique_ptr<formats::ByteSource> source, const Cancellation& cancellation)
      : source_(std::move(source)), cancellation_(cancellation) {}

  size_t read(char* into, size_t most) override {
    cancellation_.throw_if_cancelled();
    return source_->read(into, most);
  }

 private:
  std::unique_ptr<formats::ByteSource> source_;
  const Cancellation& cancellation_;
};

// All that the threads of one scan share.
struct Scan {
  std::shared_ptr<const formats::InputFormat> format;
  std::function<formats::RowReader(const formats::Piece&)> open;
  std::vector<DataType> types;
  std::vector<formats::Piece> pieces;
  std::vector<int64_t> file_of_piece;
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
    formats::while_reading(scan.pieces[index].path, [&] {
      if (!reader) reader = std::make_shared<formats::RowReader>(scan.open(scan.pieces[index]));
      fill_chunk(chunk, *reader, scan.types, scan.file_of_piece[index]);
    });
  };
}

class TextFileReader final : public FileReader {
 public:
  explicit TextFileReader(std::unique_ptr<formats::InputFormat> format) : format_(std::move(format)) {}

  std::vector<Field> infer_schema(Lowering& lowering, std::span<const plan::DataFile> files) override {
    std::vector<plan::DataFile> ordered(files.begin(), files.end());
    sort_for_reading(ordered);
    std::vector<formats::Piece> pieces;
    for (const plan::DataFile& file : ordered) add_pieces(pieces, file, lowering.query.cancellation());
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
    const auto scan = std::make_shared<Scan>(Scan{format_, format_->reader(files.data_fields, wanted)});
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
      add_pieces(scan->pieces, file, lowering.query.cancellation());
      scan->file_of_piece.resize(scan->pieces.size(), std::ssize(rows.extents));
      rows.extents.push_back({file.size, can_split(file) ? FileExtent::Split::AtOffsets : FileExtent::Split::Never});
      source.rows += file.size / bytes_per_value / (files.data_fields.size() + 1);
    }
    source.pieces = scan->pieces.size();
    source.open = [scan](size_t index) { return read_piece(*scan, index); };
    rows.from = lowering.query.add(std::move(source));
    return rows;
  }

 private:
  bool can_split(const plan::DataFile& file) const {
    return format_->can_split() && formats::compression_of_file(file.path) == Compression::None;
  }

  void add_pieces(std::vector<formats::Piece>& pieces, const plan::DataFile& file,
                  const Cancellation& cancellation) const {
    constexpr uint64_t piece_size = uint64_t{4} << 20;
    formats::Piece piece{.path = file.path};
    piece.open = [path = file.path, compression = formats::compression_of_file(file.path),
                  &cancellation](uint64_t offset) {
      return std::make_unique<CancellableSource>(formats::decompressed(formats::read_file(path, offset), compression),
                                                 cancellation);
    };
    if (!can_split(file)) return pieces.push_back(std::move(piece));
    for (; piece.begin < file.size; piece.begin = piece.end) {
      piece.end = std::min(piece.begin + piece_size, file.size);
      pieces.push_back(piece);
    }
  }

  std::shared_ptr<const formats::InputFormat> format_;
};

}  // namespace

std::unique_ptr<FileReader> text_file_reader(std::unique_ptr<formats::InputFormat> format) {
  return std::make_unique<TextFileReader>(std::move(format));
}

}  // namespace firesteel::engine
