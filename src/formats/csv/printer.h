#pragma once

#include <array>
#include <span>

#include "formats/csv/dialect.h"
#include "formats/scalars.h"

namespace firesteel::formats {

class CsvPrinter {
 public:
  // No field may be nested.
  CsvPrinter(std::span<const Field> fields, Options& options, const plan::Settings& settings);

  // Neither appends the line separator.
  void append_header(runtime::TextBuilder& out) const;
  void append_row(runtime::TextBuilder& out, std::span<const ColumnView> columns, size_t row) const;
  const std::string& line_separator() const { return dialect_.line_separator; }

 private:
  void append_value(runtime::TextBuilder& out, std::string_view text, bool is_first) const;
  void append_field(runtime::TextBuilder& out, std::string_view text, bool is_first, bool is_marker) const;
  bool is_plain(std::string_view text) const;
  bool may_need_quotes(std::string_view text) const;
  bool needs_quotes(std::string_view text) const;

  std::vector<Field> fields_;
  CsvDialect dialect_;
  ScalarPrinter scalars_;
  bool quotes_all_;
  std::vector<std::string> quoted_sequences_;  // what makes a field need quotes
  std::array<bool, 256> starts_sequence_{};
  bool numbers_are_plain_;
};

}  // namespace firesteel::formats
