#include "functions/typed_rows.h"

#include <vector>

#include "common/error.h"

namespace firesteel::functions {
namespace {

using Scratch = std::unique_ptr<uint64_t[]>;

Scratch make_scratch(Storage storage, size_t rows) {
  return std::make_unique_for_overwrite<uint64_t[]>(rows * cell_size(storage) / sizeof(uint64_t) + 1);
}

// NOLINTBEGIN(bugprone-signed-char-misuse): int8_t is a number here.
template <class From, class To>
void copy_cells(const void* from, const uint32_t* selection, void* to, size_t rows) {
  const auto* source = static_cast<const From*>(from);
  auto* target = static_cast<To*>(to);
  if (selection == nullptr) {
    for (size_t row = 0; row < rows; ++row) target[row] = static_cast<To>(source[row]);
  } else {
    for (size_t row = 0; row < rows; ++row) target[row] = static_cast<To>(source[selection[row]]);
  }
}
// NOLINTEND(bugprone-signed-char-misuse)

using CellCopier = void (*)(const void* from, const uint32_t* selection, void* to, size_t rows);

template <class From>
CellCopier integer_copier(Storage to) {
  switch (to) {
    case Storage::Int8: return copy_cells<From, int8_t>;
    case Storage::Int16: return copy_cells<From, int16_t>;
    case Storage::Int32: return copy_cells<From, int32_t>;
    case Storage::Int64: return copy_cells<From, int64_t>;
    case Storage::Int128: return copy_cells<From, StoredInt128>;
    default: throw internal_error("A row function does not fit its integer column.");
  }
}

CellCopier copier(Storage from, Storage to) {
  if (from == Storage::Text && to == from) return copy_cells<TextCell, TextCell>;
  if (from == Storage::Double && to == from) return copy_cells<double, double>;
  if (from == Storage::Float && to == from) return copy_cells<float, float>;
  if (from == Storage::Float && to == Storage::Double) return copy_cells<float, double>;
  if (from == Storage::Double && to == Storage::Float) return copy_cells<double, float>;
  switch (from) {
    case Storage::Bool:
    case Storage::Int8: return integer_copier<int8_t>(to == Storage::Bool ? Storage::Int8 : to);
    case Storage::Int16: return integer_copier<int16_t>(to);
    case Storage::Int32: return integer_copier<int32_t>(to);
    case Storage::Int64: return integer_copier<int64_t>(to);
    case Storage::Int128: return integer_copier<StoredInt128>(to);
    default: throw internal_error("A row function does not fit its column.");
  }
}

// How cells get from a column to the loop, or back.
struct Passage {
  Storage in_loop;
  bool converts;
  CellCopier copy;
};

// Nulls the rows that have a null argument, and hands the runs between them to `visit`.
void for_each_run(const Batch& batch, ColumnWriter& result, auto visit) {
  std::vector<const ColumnView*> with_nulls;
  for (const ColumnView& column : batch.columns) {
    if (column.validity != nullptr) with_nulls.push_back(&column);
  }
  size_t begin = 0;
  for (size_t row = 0; !with_nulls.empty() && row < batch.rows; ++row) {
    bool is_null = false;
    for (const ColumnView* column : with_nulls) is_null |= column->is_null(row);
    if (!is_null) continue;
    if (begin < row) visit(begin, row);
    result.set_null(row);
    begin = row + 1;
  }
  if (begin < batch.rows) visit(begin, batch.rows);
}

}  // namespace

RowLoop::RowLoop(void* function, void (*destroy)(void*), Run run, std::span<const CellKind> parameters, CellKind result)
    : function_(function, destroy), run_(run), parameters_(parameters), result_(result) {}
RowLoop::RowLoop(const RowLoop& other) = default;
RowLoop::~RowLoop() = default;

plan::VectorFunction RowLoop::vectorize(std::span<const DataType> arguments, const DataType& result) const {
  if (arguments.size() != parameters_.size()) throw internal_error("A row function got the wrong number of arguments.");
  std::vector<Passage> inputs;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Storage stored = storage_of(arguments[i]);
    inputs.push_back(
        {parameters_[i].storage, stored != parameters_[i].storage, copier(stored, parameters_[i].storage)});
  }
  const Passage output{result_.storage, result_.storage != storage_of(result),
                       copier(result_.storage, storage_of(result))};

  return [function = function_, run = run_, inputs, output](const Batch& batch, ColumnWriter& writer) {
    std::vector<Scratch> scratch;
    std::vector<const void*> flat;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const ColumnView& column = batch.columns[i];
      flat.push_back(column.cells);
      if (column.selection == nullptr && !inputs[i].converts) continue;
      flat.back() = scratch.emplace_back(make_scratch(inputs[i].in_loop, batch.rows)).get();
      inputs[i].copy(column.cells, column.selection, scratch.back().get(), batch.rows);
    }
    void* cells =
        output.converts ? scratch.emplace_back(make_scratch(output.in_loop, batch.rows)).get() : writer.cells<void>();
    Arena arena;
    for_each_run(batch, writer, [&](size_t begin, size_t end) {
      run(function.get(), {flat.data(), cells, writer, arena, begin, end});
    });
    if (output.converts) output.copy(cells, nullptr, writer.cells<void>(), batch.rows);
  };
}

}  // namespace firesteel::functions
