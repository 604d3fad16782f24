#include "connect/table_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "runtime/text/utf8.h"

namespace firesteel::connect {
namespace {

constexpr size_t min_width = 3;

// Spark counts as Java does, in UTF-16 units.
size_t utf16_units(char32_t c) { return c > 0xFFFF ? 2 : 1; }

bool is_full_width(char32_t c) {
  static constexpr std::pair<char32_t, char32_t> ranges[] = {{0x1100, 0x115F}, {0x2E80, 0xA4CF}, {0xAC00, 0xD7A3},
                                                             {0xF900, 0xFAFF}, {0xFE10, 0xFE19}, {0xFE30, 0xFE6F},
                                                             {0xFF00, 0xFF60}, {0xFFE0, 0xFFE6}};
  return std::ranges::any_of(ranges, [c](const auto& range) { return c >= range.first && c <= range.second; });
}

size_t width_of(std::string_view text) {
  size_t width = 0;
  for (const char32_t c : runtime::CodePoints(text)) width += is_full_width(c) ? 2 : utf16_units(c);
  return width;
}

// Half of a surrogate pair becomes a question mark.
std::string first_units(std::string_view text, size_t units) {
  size_t end = 0;
  while (end < text.size() && units > 0) {
    const size_t start = end;
    const size_t needed = utf16_units(runtime::decode_next(text, end));
    if (needed > units) return std::string(text.substr(0, start)) + '?';
    units -= needed;
  }
  return std::string(text.substr(0, end));
}

std::string truncated(const std::string& text, size_t limit) {
  constexpr std::string_view ellipsis = "...";
  std::string fitting = first_units(text, limit);
  if (fitting == text || limit <= ellipsis.size()) return fitting;
  return first_units(text, limit - ellipsis.size()).append(ellipsis);
}

std::string escape_controls(std::string_view text) {
  constexpr std::string_view letters = "abtnvfr";  // for '\a' to '\r'
  std::string escaped;
  for (const char c : text) {
    if (c >= '\a' && c <= '\r') escaped += '\\';
    escaped += c >= '\a' && c <= '\r' ? letters[c - '\a'] : c;
  }
  return escaped;
}

void prepare_cells(Preview& preview) {
  for (std::string& name : preview.names) name = escape_controls(name);
  for (std::vector<std::string>& row : preview.rows) {
    for (std::string& cell : row) {
      cell = escape_controls(cell);
      if (preview.truncate > 0) cell = truncated(cell, preview.truncate);
    }
  }
}

std::string padded(const std::string& text, size_t width, bool align_right) {
  const std::string spaces(width - width_of(text), ' ');
  return align_right ? spaces + text : text + spaces;
}

size_t widest(const std::vector<std::string>& cells, size_t at_least) {
  for (const std::string& cell : cells) at_least = std::max(at_least, width_of(cell));
  return at_least;
}

std::string footer(const Preview& preview) {
  const size_t rows = preview.rows.size();
  return preview.has_more ? fmt::format("only showing top {} {}", rows, rows == 1 ? "row" : "rows") : "";
}

template <class Cell>
std::string joined(size_t count, std::string_view before, std::string_view between, std::string_view after, Cell cell) {
  std::string line(before);
  for (size_t i = 0; i < count; ++i) line.append(i == 0 ? "" : between).append(cell(i));
  return line.append(after);
}

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    switch (c) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += c;
    }
  }
  return escaped;
}

std::string html_row(const std::vector<std::string>& cells, std::string_view tag) {
  return joined(cells.size(), fmt::format("<tr><{}>", tag), fmt::format("</{0}><{0}>", tag),
                fmt::format("</{}></tr>\n", tag), [&](size_t i) { return escape_html(cells[i]); });
}

}  // namespace

std::string as_grid(Preview preview) {
  prepare_cells(preview);
  const size_t columns = preview.names.size();
  std::vector<size_t> widths(columns, min_width);
  const auto widen = [&](const std::vector<std::string>& cells) {
    for (size_t i = 0; i < columns; ++i) widths[i] = std::max(widths[i], width_of(cells[i]));
  };
  widen(preview.names);
  std::ranges::for_each(preview.rows, widen);

  const auto line = [&](const std::vector<std::string>& cells) {
    return joined(columns, "|", "|", "|\n",
                  [&](size_t i) { return padded(cells[i], widths[i], preview.truncate > 0); });
  };
  const std::string rule = joined(columns, "+", "+", "+\n", [&](size_t i) { return std::string(widths[i], '-'); });
  std::string text = rule + line(preview.names) + rule;
  for (const std::vector<std::string>& row : preview.rows) text += line(row);
  return text + rule + footer(preview);
}

std::string as_records(Preview preview) {
  if (preview.rows.empty()) return "(0 rows)";
  prepare_cells(preview);
  const size_t name_width = widest(preview.names, min_width);
  size_t cell_width = min_width;
  for (const std::vector<std::string>& row : preview.rows) cell_width = widest(row, cell_width);

  std::string text;
  for (size_t number = 0; const std::vector<std::string>& row : preview.rows) {
    text += fmt::format("{:-<{}}\n", fmt::format("-RECORD {}", number++), name_width + cell_width + 5);
    for (size_t i = 0; i < row.size(); ++i) {
      text +=
          fmt::format(" {} | {} \n", padded(preview.names[i], name_width, false), padded(row[i], cell_width, false));
    }
  }
  return text + footer(preview);
}

std::string as_html(Preview preview) {
  prepare_cells(preview);
  std::string text = "<table border='1'>\n" + html_row(preview.names, "th");
  for (const std::vector<std::string>& row : preview.rows) text += html_row(row, "td");
  return text + "</table>\n" + footer(preview) + (preview.has_more ? "\n" : "");
}

}  // namespace firesteel::connect
