#include "formats/json/printer.h"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "formats/format.h"
#include "runtime/spark/json_path.h"
#include "runtime/text/binary_text.h"

namespace firesteel::formats {
namespace {

using runtime::TextBuilder;
using runtime::spark::append_json_text;

bool is_written_bare(const DataType& type, const ColumnView& column, size_t row) {
  if (type.is(TypeId::Float)) return std::isfinite(column.at<float>(row));
  return type.is(TypeId::Double) ? std::isfinite(column.at<double>(row)) : type.id() <= TypeId::Decimal;
}

void append_new_line(TextBuilder& out, size_t depth) {
  out.append('\n');
  out.append_repeated(' ', 2 * depth);
}

}  // namespace

JsonPrinter::Node::Node(const DataType& type, std::string_view name) : type(type) {
  // Spark would write the internal form of such a key.
  if (type.is(TypeId::Map) && type.key().type.id() > TypeId::String)
    throw unsupported(fmt::format("writing a map with keys of \"{}\" as JSON", type.key().type.sql()));
  Arena arena;
  TextBuilder quoted(arena);
  append_json_text(quoted, name);
  key = quoted.view();
  for (const Field& field : type.fields()) children.emplace_back(field.type, field.name);
}

JsonPrinter::JsonPrinter(const DataType& type, Options& options, const plan::Settings& settings)
    : root_(type),
      scalars_(options, settings),
      skips_nulls_(options.take_flag("ignoreNullFields", settings.flag("spark.sql.jsonGenerator.ignoreNullFields"))),
      is_pretty_(options.take_flag("pretty", false)) {}

void JsonPrinter::append_value(TextBuilder& out, const Node& node, const ColumnView& column, size_t row,
                               size_t depth) const {
  if (column.is_null(row)) return out.append("null");
  switch (node.type.id()) {
    case TypeId::Struct: return append_struct(out, node, column.children, column.cell_of(row), depth);
    case TypeId::Array: return append_array(out, node.children[0], column.children[0], column.at<ListCell>(row), depth);
    case TypeId::Map: return append_map(out, node.children[0], column.children[0], column.at<ListCell>(row), depth);
    default: return append_scalar(out, node.type, column, row);
  }
}

void JsonPrinter::append_scalar(TextBuilder& out, const DataType& type, const ColumnView& column, size_t row) const {
  if (type.is(TypeId::String)) return append_json_text(out, column.text(row));
  if (type.is(TypeId::Binary))
    return append_json_text(out,
                            runtime::encode_base64(column.text(row), runtime::Base64Alphabet::Standard, out.arena()));
  if (type.is(TypeId::Variant) || is_written_bare(type, column, row)) return scalars_.append(out, type, column, row);
  TextBuilder text(out.arena());
  scalars_.append(text, type, column, row);
  append_json_text(out, text.view());
}

void JsonPrinter::append_struct(TextBuilder& out, const Node& node, std::span<const ColumnView> fields, size_t row,
                                size_t depth) const {
  out.append('{');
  bool is_empty = true;
  for (size_t i = 0; i < node.children.size(); ++i) {
    if (skips_nulls_ && fields[i].is_null(row)) continue;
    start_member(out, node.children[i].key, std::exchange(is_empty, false), depth);
    append_value(out, node.children[i], fields[i], row, depth + 1);
  }
  end_object(out, is_empty, depth);
}

void JsonPrinter::append_array(TextBuilder& out, const Node& element, const ColumnView& elements, ListCell list,
                               size_t depth) const {
  out.append('[');
  for (size_t i = 0; i < list.length; ++i) {
    if (i > 0) out.append(',');
    if (is_pretty_) out.append(' ');
    append_value(out, element, elements, list.offset + i, depth);
  }
  out.append(is_pretty_ ? " ]" : "]");
}

void JsonPrinter::append_map(TextBuilder& out, const Node& entry, const ColumnView& entries, ListCell list,
                             size_t depth) const {
  out.append('{');
  TextBuilder text(out.arena());
  TextBuilder key(out.arena());
  for (size_t i = 0; i < list.length; ++i) {
    const size_t row = entries.cell_of(list.offset + i);
    text.truncate(0);
    key.truncate(0);
    scalars_.append(text, entry.children[0].type, entries.children[0], row);
    append_json_text(key, text.view());
    start_member(out, key.view(), i == 0, depth);
    append_value(out, entry.children[1], entries.children[1], row, depth + 1);
  }
  end_object(out, list.length == 0, depth);
}

void JsonPrinter::start_member(TextBuilder& out, std::string_view key, bool is_first, size_t depth) const {
  if (!is_first) out.append(',');
  if (is_pretty_) append_new_line(out, depth + 1);
  out.append(key);
  is_pretty_ ? out.append(" : ") : out.append(':');
}

void JsonPrinter::end_object(TextBuilder& out, bool is_empty, size_t depth) const {
  if (is_pretty_) is_empty ? out.append(' ') : append_new_line(out, depth);
  out.append('}');
}

OutputFormat json_output(std::span<const Field> fields, Options& options, const plan::Settings& settings) {
  const JsonPrinter printer(DataType::structure({fields.begin(), fields.end()}), options, settings);
  const std::string separator = take_line_separator(options);
  return {.extension = ".json",
          .compression = take_compression(options),
          .charset = take_charset(options).value_or(Charset()),
          .print = [printer, separator = separator.empty() ? "\n" : separator](
                       TextBuilder& out, std::span<const ColumnView> columns, size_t row) {
            printer.append_row(out, columns, row);
            out.append(separator);
          }};
}

}  // namespace firesteel::formats
