#include "functions/record_rows.h"

#include <numeric>

#include "formats/format.h"

namespace firesteel::functions {
namespace {

std::shared_ptr<const formats::InputFormat> open(const RecordFormat& format, const Context& context) {
  formats::Options options(format.options);
  options.pass_over({"multiLine"});
  auto input = (format.name == "csv" ? formats::csv_input : formats::json_input)(options, context.settings);
  options.pass_over({"header", "inferSchema"});
  options.refuse_rest("the " + format.name + " reader");
  return input;
}

formats::Piece piece_of(const ColumnView& texts, size_t count) {
  formats::Piece piece{.path = "a DataFrame of strings"};
  for (size_t row = 0; row < count; ++row) {
    if (texts.is_null(row)) throw Error(ErrorKind::Execution, "", "A string that spark.read is to parse is null.");
    piece.records.push_back(texts.text(row));
  }
  return piece;
}

// Gives the position of each row.
std::vector<int64_t> read_all(formats::RowReader reader, Table& rows) {
  constexpr size_t step = 2048;
  std::vector<int64_t> positions;
  for (size_t count = step; count == step;) {
    Table part(rows.fields());
    part.grow(step);
    std::vector<ColumnWriter*> columns;
    for (size_t i = 0; i < part.fields().size(); ++i) columns.push_back(&part.column(i));
    positions.resize(rows.rows() + step);
    count = reader.read(columns, std::span(positions).last(step));
    rows.append({part.views(), count});
  }
  positions.resize(rows.rows());
  return positions;
}

}  // namespace

std::vector<Field> infer_record_fields(const RecordFormat& format, const ColumnView& texts, size_t count,
                                       const Context& context) {
  const formats::Piece piece = piece_of(texts, count);
  return count == 0 ? std::vector<Field>()
                    : open(format, context)->infer_schema({&piece, 1}, [](const auto& work) { work(0); });
}

plan::ExprPtr parse_records(RecordFormat format, std::vector<Field> fields, const plan::ExprPtr& text,
                            const Context& context) {
  format.options.erase("header");
  // Unlike a file, these may be read for no column, or for that of malformed records alone.
  if (format.name == "json") fields.push_back({"", TypeId::Null});
  const std::shared_ptr<const formats::InputFormat> input = open(format, context);
  std::vector<size_t> all(fields.size());
  std::iota(all.begin(), all.end(), 0);
  const auto parse = [input, fields, reader = input->reader(fields, all)](const Batch& batch, ColumnWriter& result) {
    if (batch.rows == 0) return;
    const formats::Piece piece = piece_of(batch.columns[0], batch.rows);
    Table rows(fields);
    const std::vector<int64_t> positions = read_all(reader(piece), rows);
    const std::vector<ColumnView> views = rows.views();
    for (size_t row = 0, first = 0, end = 0; row < batch.rows; ++row, first = end) {
      while (end < positions.size() && static_cast<size_t>(positions[end]) / formats::Piece::record_spacing == row)
        ++end;
      const size_t place = result.add_elements(row, end - first);
      for (size_t i = 0; i < fields.size(); ++i)
        copy_rows(fields[i].type, views[i], first, result.child(0).child(i), place, end - first);
    }
  };
  std::string variant = format.name + context.settings.time_zone();
  for (const auto& [key, value] : format.options) variant.append(1, '\0').append(key).append(1, '\0').append(value);
  return plan::call({.name = "parse_records", .variant = std::move(variant), .native = parse, .can_fail = true}, {text},
                    DataType::array(DataType::structure(fields), false), false);
}

}  // namespace firesteel::functions
