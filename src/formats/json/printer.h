#pragma once

#include <span>

#include "formats/scalars.h"

namespace firesteel::formats {

class JsonPrinter {
 public:
  JsonPrinter(const DataType& type, Options& options, const plan::Settings& settings);

  void append(runtime::TextBuilder& out, const ColumnView& column, size_t row) const {
    append_value(out, root_, column, row, 0);
  }
  // For a struct whose fields are in these columns.
  void append_row(runtime::TextBuilder& out, std::span<const ColumnView> columns, size_t row) const {
    append_struct(out, root_, columns, row, 0);
  }

 private:
  struct Node {
    explicit Node(const DataType& type, std::string_view name = "");

    DataType type;
    std::string key;  // the field's name, as JSON
    std::vector<Node> children;
  };

  // `depth` counts the objects around the value.
  void append_value(runtime::TextBuilder& out, const Node& node, const ColumnView& column, size_t row,
                    size_t depth) const;
  void append_scalar(runtime::TextBuilder& out, const DataType& type, const ColumnView& column, size_t row) const;
  void append_struct(runtime::TextBuilder& out, const Node& node, std::span<const ColumnView> fields, size_t row,
                     size_t depth) const;
  void append_array(runtime::TextBuilder& out, const Node& element, const ColumnView& elements, ListCell list,
                    size_t depth) const;
  void append_map(runtime::TextBuilder& out, const Node& entry, const ColumnView& entries, ListCell list,
                  size_t depth) const;
  void start_member(runtime::TextBuilder& out, std::string_view key, bool is_first, size_t depth) const;
  void end_object(runtime::TextBuilder& out, bool is_empty, size_t depth) const;

  Node root_;
  ScalarPrinter scalars_;
  bool skips_nulls_;
  bool is_pretty_;
};

}  // namespace firesteel::formats
