#pragma once

// Values of other types to variants, and back.

#include <map>

#include "functions/cast.h"
#include "functions/dynamic_rows.h"
#include "runtime/variant/variant.h"

namespace firesteel::functions {

// A cast makes no objects, as a variant would lose the order of a struct's fields.
bool fits_variant(const DataType& type, bool with_objects);
runtime::VariantTree variant_of(const DataType& type, Ref value);

// For one thread.
class VariantReader {
 public:
  // Unless it `fails`, what does not fit becomes null.
  VariantReader(runtime::TimeZone zone, bool fails) : zone_(std::move(zone)), fails_(fails) {}

  void read(const runtime::Variant& variant, const DataType& type, Slot result, Arena& arena);

 private:
  bool read_scalar(const runtime::TypedValue& scalar, const DataType& type, Slot result);
  bool read_items(const runtime::Variant& variant, const DataType& type, Slot result, Arena& arena);

  runtime::TimeZone zone_;
  bool fails_;
  std::map<std::pair<std::string, const DataType*>, plan::VectorFunction> casts_;
};

// One of the types is VARIANT.
plan::VectorFunction variant_cast(const DataType& from, const DataType& to, EvalMode mode,
                                  const runtime::TimeZone& zone);

}  // namespace firesteel::functions
