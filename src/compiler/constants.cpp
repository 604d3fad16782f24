// Captured values become constants, and symbols become runtime values.

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "compiler/lowering.h"
#include "runtime/python/containers.h"
#include "runtime/python/set.h"
#include "runtime/text/ascii.h"

namespace firesteel::compiler {
namespace {

using python::Value;
using Type = Object::Type;

constexpr int max_nesting = 60;

const python::TupleShape* shape_of(Compilation& compilation, const Object* record_class) {
  if (record_class == nullptr) return nullptr;
  const python::TupleShape*& shape = compilation.shapes[record_class];
  if (shape == nullptr) {
    shape = &compilation.program.keep(
        python::TupleShape{record_class->name, compilation.program.keep(record_class->fields)});
  }
  return shape;
}

Value dict_of(python::Context& context, const Object& object, std::span<const Value> items) {
  using Class = python::Dict::Class;
  python::Dict* dict = python::Dict::make(context, items.size() / 2);
  for (size_t i = 0; i < items.size(); i += 2) dict->set(context, items[i], items[i + 1]);
  dict->type = object.name == "Counter"       ? Class::Counter
               : object.name == "OrderedDict" ? Class::OrderedDict
                                              : Class::Dict;
  dict->captured = true;
  return Value::object(dict);
}

Value bytes_of(python::Context& context, std::string_view hex) {
  char* bytes = context.allocate(hex.size() / 2);
  for (size_t i = 0; i < hex.size(); i += 2) {
    bytes[i / 2] = static_cast<char>(runtime::digit_value(hex[i]) * 16 + runtime::digit_value(hex[i + 1]));
  }
  return python::Bytes{{bytes, hex.size() / 2}}.boxed();
}

// Compiles the call aside, and keeps its result if that is a constant.
std::optional<Value> result_of_call(Compilation& compilation, std::string_view name, std::span<const Value> items) {
  Builder aside(compilation);
  Syms arguments;
  for (const Value item : items) arguments.push_back(aside.constant(item));
  std::optional<Value> result;
  Builder::follow([&] { result = aside.constant_of(call_named(aside, name, {arguments})); });
  return result;
}

std::optional<Value> assembled(Compilation& compilation, const Object& object, std::span<const Value> items) {
  python::Context& context = compilation.program.constants;
  switch (object.type) {
    case Type::Tuple:
      if (object.definition != nullptr && object.definition->is_model) return std::nullopt;
      return Value::object(python::Tuple::make(context, items, shape_of(compilation, object.definition)));
    case Type::List: {
      python::List* list = python::List::make(context, items);
      list->captured = true;
      return Value::object(list);
    }
    case Type::Set:
    case Type::FrozenSet: return Value::object(python::Set::make_captured(context, items, object.type != Type::Set));
    case Type::Dict: return dict_of(context, object, items);
    case Type::Bytes: return bytes_of(context, object.name);
    case Type::Float: {
      double number = 0;
      std::from_chars(object.name.begin(), object.name.end(), number);
      return Value::floating(number);
    }
    case Type::Alias: return items[0];
    default: return result_of_call(compilation, object.name, items);
  }
}

// Nothing for what holds a function, an unknown object or itself.
std::optional<Value> data_of(Compilation& compilation, Value operand, int depth) {
  if (!operand.is(Kind::Prepared)) return operand;
  const Object& object = operand.as<const Object>();
  if (object.type > Type::Call || depth > max_nesting) return std::nullopt;
  const auto [known, is_first] = compilation.data.try_emplace(&object);
  if (!is_first) return known->second;
  std::vector<Value> items;
  items.reserve(object.items.size());
  for (const Value item : object.items) {
    const std::optional<Value> data = data_of(compilation, item, depth + 1);
    if (!data) return std::nullopt;
    items.push_back(*data);
  }
  const std::optional<Value> data = assembled(compilation, object, items);
  if (compilation.program.constants.failed()) {
    compilation.program.constants.recover();
    return std::nullopt;
  }
  compilation.reads_captured_container |= data && data->is(python::mutable_kinds) && object.type != Type::FrozenSet;
  return known->second = data;
}

Sym structure_of(Builder& builder, const Object& object) {
  Compilation& compilation = builder.compilation();
  const Scoped depth(compilation.place.depth, compilation.place.depth + 1);
  constexpr size_t max_items = 64;
  if (object.items.size() > max_items || compilation.place.depth > max_nesting) {
    return compilation.unusable("a large captured container that holds more than plain data");
  }
  Symbol symbol{.tag = Tag::Tuple, .object = object.definition};
  for (const Value item : object.items) symbol.parts.push_back(symbol_of(builder, item));
  for (const auto& [name, value] : object.keywords) {
    symbol.names.push_back(name);
    symbol.parts.push_back(symbol_of(builder, value));
  }
  if (object.type == Type::List) symbol.tag = Tag::Listing;
  if (object.type == Type::Partial) symbol.tag = Tag::Partial;
  if (object.type == Type::Method) symbol = {.tag = Tag::Method, .name = object.name, .parts = symbol.parts};
  compilation.reads_captured_container |= object.type == Type::List;
  if (object.type == Type::Call && (object.name == "range" || object.name == "slice")) {
    return call_named(builder, object.name, {symbol.parts});
  }
  if (object.type == Type::Call)
    return compilation.unusable(fmt::format("a value of {} that has no native form", object.name));
  return object.type == Type::Alias ? symbol.parts[0] : builder.make(std::move(symbol));
}

}  // namespace

Sym symbol_of(Builder& builder, Value operand) {
  Compilation& compilation = builder.compilation();
  if (++compilation.steps_run > max_steps) compilation.refuse("is too large to compile");
  if (const std::optional<Value> data = data_of(compilation, operand, 0)) return builder.constant(*data);
  const Object& object = operand.as<const Object>();
  switch (object.type) {
    case Type::Set:
    case Type::FrozenSet:
    case Type::Dict: return compilation.unusable("a captured dict or set that holds more than plain data");
    case Type::Name: return builder.make({.tag = Tag::Name, .object = &object, .name = object.name});
    case Type::Code:
    case Type::Function:
    case Type::Property:
    case Type::Class:
    case Type::Instance:
    case Type::Opaque: return builder.make({.tag = Tag::Static, .object = &object});
    default: return structure_of(builder, object);
  }
}

Sym materialise(Builder& builder, Sym symbol) {
  if (symbol->tag == Tag::Runtime) return symbol;
  if (builder.kinds_of(symbol).empty()) builder.unsupported("uses " + describe(builder, symbol));
  Syms items;
  for (const Sym part : symbol->parts) items.push_back(materialise(builder, part));
  if (symbol->object == nullptr) return call_entry(builder, "native.tuple", items);
  items.insert(items.begin(), builder.pointer(shape_of(builder.compilation(), symbol->object)));
  return call_entry(builder, "native.record", items);
}

std::optional<Syms> known_items(Builder& builder, Sym symbol) {
  if (symbol->tag == Tag::Tuple && symbol->object != nullptr && symbol->object->is_model) return std::nullopt;
  if (symbol->tag == Tag::Tuple || symbol->tag == Tag::Listing) return symbol->parts;
  const std::optional<Value> value = builder.constant_of(symbol);
  constexpr size_t max_items = 256;
  if (!value || !value->is(python::Sequence::kinds) || python::items_of(*value).size() > max_items) return std::nullopt;
  Syms items;
  for (const Value item : python::items_of(*value)) items.push_back(builder.constant(item));
  return items;
}

std::string describe(const Builder& builder, Sym symbol) {
  const auto as_value = [](std::string_view what) { return fmt::format("{} as a value", what); };
  switch (symbol->tag) {
    case Tag::Runtime: return to_text(builder.kinds_of(symbol));
    case Tag::Unusable:
    case Tag::Name: return std::string(symbol->name);
    case Tag::Static: return symbol->object->name.empty() ? as_value("a function") : std::string(symbol->object->name);
    case Tag::Tuple:
    case Tag::Listing: {
      if (symbol->object != nullptr && symbol->object->is_model) return fmt::format("a whole {}", symbol->object->name);
      const auto odd = std::ranges::find_if(symbol->parts, [&](Sym part) { return builder.kinds_of(part).empty(); });
      return odd != symbol->parts.end() ? describe(builder, *odd) : "tuple";
    }
    case Tag::Keywords: return as_value("**kwargs");
    case Tag::Slice: return as_value("a slice");
    case Tag::Range: return as_value("a range");
    case Tag::TypeOf: return as_value("a class");
    default: return as_value(symbol->is_iterator() ? "an iterator" : "a function");
  }
}

}  // namespace firesteel::compiler
