#include "functions/ordering.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "common/error.h"
#include "functions/functions.h"
#include "functions/value_text.h"
#include "runtime/text/text_builder.h"

namespace firesteel::functions {
namespace {

int three_way(auto a, auto b) { return a < b ? -1 : b < a ? 1 : 0; }

double normalized(double value) { return std::isnan(value) ? NAN : value + 0.0; }

// An integer that sorts as the number does.
int64_t ordered_bits(double value) {
  const auto bits = std::bit_cast<int64_t>(normalized(value));
  return bits < 0 ? bits ^ INT64_MAX : bits;
}

void append_big_endian(runtime::TextBuilder& out, Int128 value, size_t size) {
  out.append(static_cast<char>((value >> (8 * (size - 1))) ^ 0x80));
  for (size_t i = size - 1; i-- > 0;) out.append(static_cast<char>(value >> (8 * i)));
}

// Each value starts with a mark, so that the end of an array sorts before a null, and a null before the rest.
void append_key(runtime::TextBuilder& out, const DataType& type, Ref value) {
  enum Mark : char { End, Null, Present };
  out.append(value.is_null() ? Null : Present);
  if (value.is_null()) return;
  switch (const Storage storage = storage_of(type)) {
    case Storage::Float:
    case Storage::Double: return append_big_endian(out, ordered_bits(value.floating(type)), sizeof(int64_t));
    case Storage::Text:
      for (const char byte : value.text()) {
        out.append(byte);
        if (byte == End) out.append(Present);
      }
      return out.append_repeated(End, 2);
    case Storage::List:
      for (const Ref element : value.elements()) append_key(out, type.element().type, element);
      return out.append(End);
    case Storage::Struct:
      for (size_t i = 0; i < type.fields().size(); ++i) append_key(out, type.fields()[i].type, value.field(i));
      return;
    default: return append_big_endian(out, value.integer(type), cell_size(storage));
  }
}

void copy_normalized(const DataType& type, Ref value, Slot result) {
  if (value.is_null()) return result.set_null();
  switch (storage_of(type)) {
    case Storage::Float: return result.set(static_cast<float>(normalized(value.as<float>())));
    case Storage::Double: return result.set(normalized(value.as<double>()));
    case Storage::List: {
      Slot next = result.make_list(value.elements().size);
      for (const Ref element : value.elements()) copy_normalized(type.element().type, element, next++);
      return;
    }
    case Storage::Struct:
      for (size_t i = 0; i < type.fields().size(); ++i)
        copy_normalized(type.fields()[i].type, value.field(i), result.field(i));
      return;
    default: return result.copy(type, value);
  }
}

}  // namespace

int compare(const DataType& type, Ref a, Ref b) {
  if (a.is_null() || b.is_null()) return three_way(!a.is_null(), !b.is_null());
  switch (storage_of(type)) {
    case Storage::Float:
    case Storage::Double: return three_way(ordered_bits(a.floating(type)), ordered_bits(b.floating(type)));
    case Storage::Text: return a.text().compare(b.text());
    case Storage::List: {
      const Elements left = a.elements();
      const Elements right = b.elements();
      for (size_t i = 0; i < std::min(left.size, right.size); ++i) {
        if (const int order = compare(type.element().type, left[i], right[i])) return order;
      }
      return three_way(left.size, right.size);
    }
    case Storage::Struct:
      for (size_t i = 0; i < type.fields().size(); ++i) {
        if (const int order = compare(type.fields()[i].type, a.field(i), b.field(i))) return order;
      }
      return 0;
    default: return three_way(a.integer(type), b.integer(type));
  }
}

plan::ExprPtr order_key(const plan::ExprPtr& value) {
  // DuckDB puts the nulls inside a value last.
  if (!value->type.is_nested()) return value;
  const auto encode = [type = value->type](const Row& row) {
    runtime::TextBuilder key(row.arena);
    append_key(key, type, row[0]);
    row.result.set_text(key.view());
  };
  return plan::call({.name = "order_key", .native = vectorize(encode, false)}, {value}, TypeId::Binary,
                    value->nullable);
}

plan::ExprPtr sort_key(const Operand& key) {
  if (is_orderable(key.expr->type)) return order_key(key.expr);
  throw analysis_error("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE",
                       fmt::format("Cannot resolve \"{}\" due to data type mismatch: The `sortorder` does not support "
                                   "ordering on type {}.",
                                   key.text, quoted_type(key.expr->type)));
}

plan::ExprPtr normalize_key(const plan::ExprPtr& key) {
  const DataType& type = key->type;
  if (!type.contains(TypeId::Float) && !type.contains(TypeId::Double)) return key;
  if (type.is_floating())
    return plan::call({.name = "normalize_key", .sql = "$0 + CAST(0 AS $T)"}, {key}, type, key->nullable);
  const auto normalize = [type](const Row& row) { copy_normalized(type, row[0], row.result); };
  return plan::call({.name = "normalize_key", .native = vectorize(normalize, false)}, {key}, type, key->nullable);
}

}  // namespace firesteel::functions
