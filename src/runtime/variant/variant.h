#pragma once

// Values of the type VARIANT, in Parquet's variant encoding. A cell holds the metadata, and then the value.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/value.h"

namespace firesteel::runtime {

enum class VariantShape : uint8_t { Scalar, Array, Object };

struct TypedValue {
  DataType type;
  Value value;
};

// A value in a cell, which it borrows.
class Variant {
 public:
  explicit Variant(std::string_view cell);
  // The cell for bytes from outside. Throws unless they are well formed.
  static std::string checked_cell(std::string_view metadata, std::string_view value);

  std::string_view metadata() const { return metadata_; }
  std::string_view value() const { return value_; }
  std::string cell() const { return std::string(metadata_).append(value_); }

  VariantShape shape() const;
  bool is_null() const { return value_[0] == 0; }
  // Any integer is a bigint, and a decimal has no trailing zeros.
  TypedValue scalar() const;

  // Of an array or object.
  size_t size() const { return layout().count; }
  Variant item(size_t index) const;
  std::string_view key(size_t index) const;
  std::optional<Variant> find(std::string_view name) const;

 private:
  struct Layout {
    size_t count;
    size_t id_size;
    size_t offset_size;
    size_t ids;
    size_t offsets;
    size_t items;
  };

  // `rest` starts with the value.
  Variant(std::string_view metadata, std::string_view rest);
  Layout layout() const;
  size_t encoded_size() const;
  void check(size_t depth, size_t& budget) const;

  std::string_view metadata_;
  std::string_view value_;
};

// A variant that can be changed.
struct VariantTree {
  VariantTree() = default;
  explicit VariantTree(VariantShape of) : shape(of) {}
  explicit VariantTree(const Variant& variant);
  // Of a type that is neither nested nor an interval.
  VariantTree(const DataType& type, const Value& value);

  bool is_null() const { return shape == VariantShape::Scalar && scalar[0] == 0; }
  // Throws for a key that an object has twice.
  std::string cell() const;

  VariantShape shape = VariantShape::Scalar;
  std::string scalar = std::string(1, '\0');  // encoded
  std::vector<std::string> keys;
  std::vector<VariantTree> items;
};

}  // namespace firesteel::runtime
