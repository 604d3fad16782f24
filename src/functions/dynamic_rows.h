#pragma once

// Row functions on values of any type, and on any number of them.

#include <functional>
#include <span>
#include <string_view>

#include "common/arena.h"
#include "plan/expression.h"

namespace firesteel::functions {

struct Elements;

// One value in a column.
struct Ref {
  const ColumnView* column;
  size_t row;

  bool is_null() const { return column->is_null(row); }
  template <class T>
  const T& as() const {
    return column->at<T>(row);
  }
  std::string_view text() const { return column->text(row); }
  // Of any type that is stored as an integer or a boolean; unscaled for a decimal.
  Int128 integer(const DataType& type) const;
  double floating(const DataType& type) const { return type.is(TypeId::Float) ? as<float>() : as<double>(); }
  Ref field(size_t index) const { return {&column->children[index], column->cell_of(row)}; }
  // Of an array, or the entries of a map.
  Elements elements() const;

  // A Ref is also its own iterator.
  Ref operator*() const { return *this; }
  void operator++() { ++row; }
  bool operator==(const Ref&) const = default;
};

struct Elements {
  Ref first;
  size_t size;

  Ref operator[](size_t index) const { return {first.column, first.row + index}; }
  Ref begin() const { return first; }
  Ref end() const { return (*this)[size]; }
};

inline Elements Ref::elements() const {
  return {{column->children.data(), as<ListCell>().offset}, as<ListCell>().length};
}

// The place of one value in a column that is being filled.
struct Slot {
  ColumnWriter* column;
  size_t row;

  void set_null() const { column->set_null(row); }
  template <class T>
  void set(T value) const {
    column->cells<T>()[row] = value;
  }
  void set_text(std::string_view text) const { column->set_text(row, text); }
  // For any type that is stored as an integer.
  void set_integer(const DataType& type, Int128 value) const;
  void copy(const DataType& type, Ref value) const { copy_rows(type, *value.column, value.row, *column, row, 1); }
  Slot field(size_t index) const { return {&column->child(index), row}; }
  // Makes this an array or map of `size` elements, and gives the first. Refuses more than `max_elements`.
  Slot make_list(size_t size) const;
  // Makes this an array or map, of `type`, with these elements.
  void set_list(const DataType& type, std::span<const Ref> elements) const;
  void set_text_list(std::span<const std::string_view> texts) const;

  Slot operator+(size_t offset) const { return {column, row + offset}; }
  Slot operator++(int) { return {column, row++}; }
};

// Refuses an array with more elements than Spark allows.
void check_list_size(Int128 size);

struct Row {
  std::span<const ColumnView> columns;
  size_t index;
  Slot result;
  Arena& arena;  // emptied after each row

  size_t size() const { return columns.size(); }
  Ref operator[](size_t argument) const { return {&columns[argument], index}; }
};

// Must set the row's result.
using RowFunction = std::function<void(const Row&)>;

// Unless it `sees_nulls`, a null argument makes the result null.
plan::VectorFunction vectorize(RowFunction function, bool sees_nulls);

}  // namespace firesteel::functions
