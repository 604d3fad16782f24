#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/python/columns.h"
#include "runtime/python/numbers.h"
#include "runtime/python/table.h"
#include "runtime/python/text/cells.h"

namespace firesteel::python {
namespace {

// What Spark's JVM side makes null in pickle mode where the column is of another type.
constexpr KindSet plain_kinds = number_kinds | Kind::Str | Kind::Decimal;

bool is_pickle(const ColumnType& type) { return type.contract == Contract::Pickle; }

// The first result that is nulled, wrapped or truncated exits, so that its worker warns of it.
Value after_loss(Context& context, const ColumnType& type, Value left) {
  const bool has_warned =
      type.has_lost_a_result.load(std::memory_order_relaxed) || type.has_lost_a_result.exchange(true);
  return has_warned ? left : context.exit();
}

Value mismatch(Context& context, const ColumnType& type, Value value) {
  return is_pickle(type) && value.is(plain_kinds) ? after_loss(context, type, Value::none()) : context.exit();
}

Value to_integer(Context& context, const ColumnType& type, Value value) {
  const int unused_bits = 64 - 8 * static_cast<int>(cell_size(type.storage));
  if (value.is(Kind::Float) && !is_pickle(type)) {
    const double number = value.as_float();
    if (type.contract == Contract::Pandas && std::trunc(number) != number) return context.exit();
    value = Value::integer(truncate_to_int(context, number));
    if (context.failed() || !is_exact_in_float(value.as_int())) return context.exit();
    if (value.to_float() != number) after_loss(context, type, value);
  }
  if (!value.is(Kind::Int)) return mismatch(context, type, value);
  const int64_t wrapped = value.as_int() << unused_bits >> unused_bits;
  if (wrapped == value.as_int()) return value;
  return is_pickle(type) ? after_loss(context, type, Value::integer(wrapped)) : context.exit();
}

Value to_floating(Context& context, const ColumnType& type, Value value) {
  if (value.is(Kind::Float)) return value;
  if (value.is(Kind::Decimal)) return context.exit();
  if (!value.is(Kind::Int) || is_pickle(type)) return mismatch(context, type, value);
  const int64_t largest = type.storage == Storage::Float ? int64_t{1} << 24 : max_exact_in_float;
  return value.as_int() >= -largest && value.as_int() <= largest ? Value::floating(value.to_float()) : context.exit();
}

Value to_text(Context& context, const ColumnType& type, Value value) {
  if (value.is(Kind::Str)) return value;
  if (type.contract == Contract::Pandas) return context.exit();
  if (value.is(Kind::Bool)) return Str{value.payload != 0 ? "true" : "false", true}.boxed();
  if (!is_pickle(type) || value.is(Kind::Int)) return str_of(context, value).boxed();
  runtime::TextBuilder text(context.arena());
  append_java_text(context, value, text);
  return Str{text.view()}.boxed();
}

Value to_library_cell(Context& context, const ColumnType& type, Value value) {
  if (!value.is(type.kind) && (!value.is(Kind::DateTime) || type.kind != Kind::Date)) {
    return type.kind == Kind::Decimal ? mismatch(context, type, value) : context.exit();
  }
  const auto hook = hooks_of(value.kind()).to_cell;
  if (hook == nullptr) return context.exit();
  const std::optional<Int128> cell = hook(context, value, type.type, type.contract);
  if (!cell) return Value::none();
  const Value low = Value::integer(static_cast<int64_t>(*cell));
  if (type.storage != Storage::Int128) return low;
  return Value::object(Tuple::make(context, std::array{low, Value::integer(static_cast<int64_t>(*cell >> 64))}));
}

// The commonest of the values that converting leaves as they are.
bool is_ready(const ColumnType& type, Value value) {
  if (!value.is(type.kind)) return value.is(Kind::None) && type.nullable;
  if (type.storage == Storage::Int32 && type.kind == Kind::Int)
    return value.as_int() == static_cast<int32_t>(value.as_int());
  if (type.kind == Kind::Float) return type.contract != Contract::Pandas;
  return type.kind == Kind::Str || type.kind == Kind::Bool ||
         (type.kind == Kind::Int && type.storage == Storage::Int64);
}

template <class Item>
Value tuple_of(Context& context, size_t size, Item item) {
  auto* items = context.allocate_array<Value>(size);
  for (size_t i = 0; i < size && !context.failed(); ++i) items[i] = item(i);
  return Value::object(context.make<Tuple>(items, size));
}

Value to_array(Context& context, const ColumnType& type, Value value) {
  const bool is_plain_tuple = value.is(Kind::Tuple) && value.as<Tuple>().shape == nullptr;
  if (!value.is(Kind::List) && (!is_plain_tuple || !is_pickle(type))) return context.exit();
  const std::span<const Value> items = items_of(value);
  const ColumnType& element = *type.children[0];
  if (std::ranges::all_of(items, [&](Value item) { return is_ready(element, item); })) return value;
  return tuple_of(context, items.size(), [&](size_t i) { return convert_result(context, element, items[i]); });
}

Value to_map(Context& context, const ColumnType& type, Value value) {
  if (!value.is(Kind::Dict) || type.contract == Contract::Pandas) return context.exit();
  const Dict* dict = &value.as<Dict>();
  if (is_pickle(type)) dict = in_java_order(context, *dict, JavaOrder::Received);
  if (context.failed()) return {};
  return tuple_of(context, 2 * dict->size(), [&](size_t i) -> Value {
    const Dict::Entry& entry = dict->entries()[i / 2];
    if (i % 2 == 1) return convert_result(context, *type.children[1], entry.value);
    // Keys that conversion changes may become equal.
    const Value key = convert_result(context, *type.children[0], entry.key);
    const bool is_unchanged = key.is(entry.key.kind()) && key.payload == entry.key.payload && !key.is(Kind::Float);
    return is_unchanged && !key.is(Kind::None) ? key : context.exit();
  });
}

Value to_struct(Context& context, const ColumnType& type, Value value) {
  const size_t size = type.children.size();
  if (type.contract == Contract::Pandas && !value.is(Kind::Dict)) return context.exit();
  if (value.is(Kind::Dict)) {
    return tuple_of(context, size, [&](size_t i) -> Value {
      const Value* field = value.as<Dict>().find(Str{type.field_names[i]});
      if (field == nullptr && type.contract == Contract::Pandas) return context.exit();
      return convert_result(context, *type.children[i], field != nullptr ? *field : Value::none());
    });
  }
  const bool by_position = value.is(Kind::Tuple) || (value.is(Kind::List) && is_pickle(type));
  if (!by_position || items_of(value).size() != size) return context.exit();
  const auto is_ready_field = [](const auto& field, Value item) { return is_ready(*field, item); };
  if (std::ranges::equal(type.children, items_of(value), is_ready_field)) return value;
  return tuple_of(context, size,
                  [&](size_t i) { return convert_result(context, *type.children[i], items_of(value)[i]); });
}

Value convert_present(Context& context, const ColumnType& type, Value value) {
  switch (type.kind) {
    case Kind::None: return context.exit();
    case Kind::Bool: return value.is(Kind::Bool) ? value : mismatch(context, type, value);
    case Kind::Int: return to_integer(context, type, value);
    case Kind::Float: return to_floating(context, type, value);
    case Kind::Str: return to_text(context, type, value);
    case Kind::Bytes: return value.is(Kind::Bytes) || (value.is(Kind::Str) && is_pickle(type)) ? value : context.exit();
    case Kind::List: return to_array(context, type, value);
    case Kind::Dict: return to_map(context, type, value);
    case Kind::Tuple: return to_struct(context, type, value);
    default: return to_library_cell(context, type, value);
  }
}

void store_list(const ColumnType& type, std::span<const Value> items, ColumnWriter& column, size_t row) {
  const bool is_map = type.kind == Kind::Dict;
  const size_t first = column.add_elements(row, is_map ? items.size() / 2 : items.size());
  ColumnWriter& child = column.child(0);
  const Storage storage = type.children[0]->storage;
  const bool is_of_words = !is_map && (storage == Storage::Int64 || storage == Storage::Double);
  for (size_t i = 0; i < items.size(); ++i) {
    if (is_of_words && !items[i].is(Kind::None)) {
      std::memcpy(child.cells<uint64_t>() + first + i, &items[i].payload, sizeof(uint64_t));
    } else if (!is_map && items[i].is(Kind::Str)) {
      store_text(child, first + i, Str::from(items[i]).text);
    } else if (is_map) {
      store_converted(*type.children[i % 2], items[i], child.child(i % 2), first + i / 2);
    } else {
      store_converted(*type.children[0], items[i], child, first + i);
    }
  }
}

Value convert_entry(Context& context, OneOf<Kind::Prepared> type, Value result) {
  const auto& column = type.as<const ColumnType>();
  const Value converted = convert_result(context, column, result);
  if (!context.failed()) return converted;
  const bool is_mixed = column.contract == Contract::Arrow && column.storage < Storage::List && !result.is(column.kind);
  return context.exit(is_mixed ? exit_with_batch : nullptr);
}

void store_entry(OneOf<Kind::Prepared> type, Value converted, OneOf<Kind::Prepared> column, int64_t row) {
  store_converted(type.as<const ColumnType>(), converted, column.as<ColumnWriter>(), row);
}

}  // namespace

const char* const exit_with_batch = "results of several types";

Value convert_result(Context& context, const ColumnType& type, Value result) {
  const bool is_missing = type.contract == Contract::Pandas && !type.type.is_nested() && result.is(Kind::Float) &&
                          std::isnan(result.as_float());
  const Value converted = result.is(Kind::None) || is_missing ? Value::none() : convert_present(context, type, result);
  return converted.is(Kind::None) && !type.nullable ? context.exit() : converted;
}

void store_converted(const ColumnType& type, Value converted, ColumnWriter& column, size_t row) {
  if (converted.is(Kind::None)) return column.set_null(row);
  switch (type.storage) {
    case Storage::Bool:
    case Storage::Int8: column.cells<int8_t>()[row] = static_cast<int8_t>(converted.payload); break;
    case Storage::Int16: column.cells<int16_t>()[row] = static_cast<int16_t>(converted.payload); break;
    case Storage::Int32: column.cells<int32_t>()[row] = static_cast<int32_t>(converted.payload); break;
    case Storage::Int64: column.cells<int64_t>()[row] = converted.as_int(); break;
    case Storage::Int128:
      column.cells<StoredInt128>()[row] =
          Int128{items_of(converted)[1].as_int()} << 64 | items_of(converted)[0].payload;
      break;
    case Storage::Float: column.cells<float>()[row] = static_cast<float>(converted.as_float()); break;
    case Storage::Double: column.cells<double>()[row] = converted.as_float(); break;
    case Storage::Text: store_text(column, row, Str::from(converted).text); break;
    case Storage::List: store_list(type, items_of(converted), column, row); break;
    case Storage::Struct:
      for (size_t i = 0; i < type.children.size(); ++i) {
        store_converted(*type.children[i], items_of(converted)[i], column.child(i), row);
      }
  }
}

void declare_column_output(Table& table) {
  table.function<convert_entry>("native.convert_result(type, result)");
  table.function<store_entry>("native.store_converted(type, converted, column, row)").effect();
}

}  // namespace firesteel::python
