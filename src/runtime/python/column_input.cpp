#include "runtime/python/columns.h"
#include "runtime/python/table.h"
#include "runtime/python/text/cells.h"

namespace firesteel::python {
namespace {

Kind kind_of(const DataType& type) {
  switch (type.id()) {
    case TypeId::Boolean: return Kind::Bool;
    case TypeId::Byte:
    case TypeId::Short:
    case TypeId::Int:
    case TypeId::Long: return Kind::Int;
    case TypeId::Float:
    case TypeId::Double: return Kind::Float;
    case TypeId::Decimal: return Kind::Decimal;
    case TypeId::String: return Kind::Str;
    case TypeId::Binary: return Kind::Bytes;
    case TypeId::Date: return Kind::Date;
    case TypeId::Timestamp:
    case TypeId::TimestampNtz: return Kind::DateTime;
    case TypeId::DayTimeInterval: return Kind::TimeDelta;
    case TypeId::Array: return Kind::List;
    case TypeId::Map: return Kind::Dict;
    case TypeId::Struct: return Kind::Tuple;
    default: return Kind::None;
  }
}

Int128 whole_cell(Storage storage, const ColumnView& column, size_t row) {
  switch (storage) {
    case Storage::Bool:
    case Storage::Int8: return column.at<int8_t>(row);
    case Storage::Int16: return column.at<int16_t>(row);
    case Storage::Int32: return column.at<int32_t>(row);
    case Storage::Int64: return column.at<int64_t>(row);
    default: return column.at<StoredInt128>(row);
  }
}

template <class Cell>
void read_plain(const ColumnView& column, size_t first, std::span<Value> items, auto box) {
  for (Value& item : items) {
    item = column.is_null(first) ? Value::none() : box(column.at<Cell>(first));
    ++first;
  }
}

// Of the commonest types, in a loop that does not ask for the type again.
bool read_all_plain(const ColumnType& type, const ColumnView& column, size_t first, std::span<Value> items) {
  const auto integer = [](int64_t cell) { return Value::integer(cell); };
  const auto floating = [](double cell) { return Value::floating(cell); };
  switch (type.type.id()) {
    case TypeId::Int: read_plain<int32_t>(column, first, items, integer); return true;
    case TypeId::Long: read_plain<int64_t>(column, first, items, integer); return true;
    case TypeId::Float: read_plain<float>(column, first, items, floating); return true;
    case TypeId::Double: read_plain<double>(column, first, items, floating); return true;
    case TypeId::String:
      read_plain<TextCell>(column, first, items, [](const TextCell& cell) { return short_str_in(cell).boxed(); });
      return true;
    default: return false;
  }
}

Value read_array(Context& context, const ColumnType& type, const ColumnView& elements, ListCell cell) {
  List* list = List::make(context, cell.length);
  list->size = cell.length;
  if (read_all_plain(*type.children[0], elements, cell.offset, {list->items, list->size})) return Value::object(list);
  for (size_t i = 0; i < cell.length; ++i)
    list->items[i] = read_cell(context, *type.children[0], elements, cell.offset + i);
  return Value::object(list);
}

Value read_map(Context& context, const ColumnType& type, const ColumnView& entries, ListCell cell) {
  Dict* dict = Dict::make(context, cell.length);
  for (size_t i = 0; i < cell.length && !context.failed(); ++i) {
    const size_t entry = entries.cell_of(cell.offset + i);
    const Value key = read_cell(context, *type.children[0], entries.children[0], entry);
    dict->set(context, key, read_cell(context, *type.children[1], entries.children[1], entry));
  }
  return Value::object(type.contract == Contract::Pickle ? in_java_order(context, *dict, JavaOrder::Sent) : dict);
}

Value read_struct(Context& context, const ColumnType& type, const ColumnView& column, size_t cell) {
  const size_t size = type.children.size();
  auto* fields = context.allocate_array<Value>(size);
  for (size_t i = 0; i < size; ++i) fields[i] = read_cell(context, *type.children[i], column.children[i], cell);
  return Value::object(context.make<Tuple>(fields, size, &type.row_shape));
}

Value read_argument(Context& context, OneOf<Kind::Prepared> type, OneOf<Kind::Prepared> column, int64_t row) {
  const Value value = read_cell(context, type.as<const ColumnType>(), column.as<const ColumnView>(), row);
  return context.failed() ? context.exit() : value;
}

}  // namespace

ColumnType::ColumnType(DataType data_type, bool may_be_null, Contract applied)
    : type(std::move(data_type)),
      nullable(may_be_null),
      contract(applied),
      storage(storage_of(type)),
      kind(kind_of(type)) {
  for (const Field& field : (type.is(TypeId::Map) ? type.element().type : type).fields()) {
    children.push_back(std::make_unique<ColumnType>(field.type, field.nullable, contract));
    field_names.emplace_back(field.name);
  }
  row_shape = {.class_name = "Row", .fields = field_names, .is_row = true};
}

bool can_convert(const DataType& type) {
  return !type.contains(TypeId::YearMonthInterval) && !type.contains(TypeId::CalendarInterval) &&
         !type.contains(TypeId::Variant);
}

Value read_cell(Context& context, const ColumnType& type, const ColumnView& column, size_t row) {
  if (type.kind == Kind::None || !type.is_read || column.is_null(row)) return Value::none();
  switch (type.kind) {
    case Kind::Bool: return Value::boolean(column.at<int8_t>(row) != 0);
    case Kind::Int: return Value::integer(static_cast<int64_t>(whole_cell(type.storage, column, row)));
    case Kind::Float:
      return Value::floating(type.storage == Storage::Float ? column.at<float>(row) : column.at<double>(row));
    case Kind::Str: return short_str_in(column.at<TextCell>(row)).boxed();
    case Kind::Bytes: return Bytes{column.text(row)}.boxed();
    case Kind::List: return read_array(context, type, column.children[0], column.at<ListCell>(row));
    case Kind::Dict: return read_map(context, type, column.children[0], column.at<ListCell>(row));
    case Kind::Tuple: return read_struct(context, type, column, column.cell_of(row));
    default: {
      const auto hook = hooks_of(type.kind).from_cell;
      return hook != nullptr ? hook(context, type.type, whole_cell(type.storage, column, row)) : context.exit();
    }
  }
}

void declare_column_input(Table& table) { table.function<read_argument>("native.read_argument(type, column, row)"); }

}  // namespace firesteel::python
