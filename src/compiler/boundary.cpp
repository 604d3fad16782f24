#include "compiler/boundary.h"

#include <algorithm>

#include "compiler/lowering.h"

namespace firesteel::compiler {
namespace {

using python::ColumnType;
using python::Contract;

void note_fields(Compilation& compilation, const ColumnType& type) {
  compilation.field_names.insert(type.field_names.begin(), type.field_names.end());
  for (const auto& child : type.children) note_fields(compilation, *child);
}

Arguments read_arguments(Builder& builder) {
  Compilation& compilation = builder.compilation();
  Arguments arguments;
  Syms by_keyword;
  for (uint32_t i = 0; i < compilation.program.arguments.size(); ++i) {
    const ColumnType& type = *compilation.program.arguments[i];
    note_fields(compilation, type);
    const KindSet kinds = type.nullable ? type.kind | Kind::None : type.kind;
    // Spark passes a column that is given twice as one object, so it must not be changed.
    const auto is_alike = [&](const auto& other) { return other->type == type.type; };
    const bool may_be_shared =
        type.type.is_nested() && std::ranges::count_if(compilation.program.arguments, is_alike) > 1;
    compilation.captured_container_escapes |= may_be_shared;
    const bool can_fail = type.kind > Kind::Bytes && compilation.program.argument_uses[i].is_read;
    const Sym value = builder.emit({.op = Op::Argument, .number = i}, {}, kinds, can_fail, !type.type.is_nested());
    note_argument(builder, value, type);
    const std::string& keyword = compilation.signature.arguments[i].keyword;
    (keyword.empty() ? arguments.values : by_keyword).push_back(value);
    if (!keyword.empty()) arguments.keywords.push_back(compilation.program.constants.copy(keyword));
  }
  arguments.values.insert(arguments.values.end(), by_keyword.begin(), by_keyword.end());
  return arguments;
}

[[noreturn]] void give_converted(Builder& builder, const ColumnType& type, Sym result) {
  const python::Entry* entry = python::library().functions("native.convert_result")[0];  // never folded, as it may warn
  builder.give_back(
      builder.emit({.op = Op::Call, .entry = entry}, {builder.pointer(&type), result}, entry->result.kinds, true));
}

// For a result that is of the column's own kind.
[[noreturn]] void give_matching(Builder& builder, const ColumnType& type, Sym result) {
  if (type.kind == Kind::Int && type.storage != Storage::Int64) {
    const Sym bits = builder.integer(8 * static_cast<int64_t>(cell_size(type.storage)));
    builder.divert(call_entry(builder, "native.fits", {result, bits}), false,
                   [&] { give_converted(builder, type, result); });
  }
  if (type.kind == Kind::Float && type.contract == Contract::Pandas) {
    builder.divert(call_entry(builder, "native.is_nan", {result}), true, [&] { builder.give_back(builder.none()); });
  }
  builder.give_back(result);
}

[[noreturn]] void give_result(Builder& builder, Sym result) {
  const ColumnType& type = *builder.compilation().program.result;
  result = materialise(builder, result);
  builder.divert(builder.is(result, Kind::None), true, [&] { builder.give_back(builder.none()); });
  constexpr int64_t exact_in_any_float = int64_t{1} << 24;
  const std::optional<int64_t> whole =
      builder.kinds_of(result) == Kind::Int ? builder.integer_of(result) : std::nullopt;
  if (whole && *whole >= -exact_in_any_float && *whole <= exact_in_any_float && type.kind == Kind::Float &&
      type.contract != Contract::Pickle) {
    builder.give_back(builder.constant(python::Value::floating(static_cast<double>(*whole))));  // as in `return 0`
  }
  if (type.kind <= Kind::Bytes || type.kind == Kind::Date)
    builder.divert(builder.is(result, type.kind), true, [&] { give_matching(builder, type, result); });
  give_converted(builder, type, result);
}

bool has_loop(Sym function) {
  const Object* code = function->tag == Tag::Static ? function->object->definition : nullptr;
  if (code == nullptr || code->code == nullptr) return false;
  const auto starts_loop = [](const Step& step) {
    return step.opcode == Opcode::Apply && python::Str::from(step.operand).text == "iter";
  };
  return std::ranges::count_if(code->code->steps, starts_loop) > (code->code->is_generator ? 1 : 0);
}

// The model of a pandas UDF takes the chain, each argument's value, type and nullability, the result's
// type, the session's time zone, and whether a UDF may loop over a Series.
void call_with_series(Builder& builder, const Syms& chain, const Arguments& arguments, Label& returned) {
  Compilation& compilation = builder.compilation();
  if (!arguments.keywords.empty()) compilation.refuse("is a pandas UDF with keyword arguments");
  Syms columns;
  for (size_t i = 0; i < arguments.values.size(); ++i) {
    const UdfArgument& column = compilation.signature.arguments[i];
    columns.push_back(builder.tuple(
        {arguments.values[i], builder.text(column.type.simple_string()), builder.boolean(column.nullable)}));
  }
  const Sym result = builder.text(compilation.program.result->type.simple_string());
  builder.leave_for(returned, {call_named(builder, "native.call_with_series",
                                          {{builder.tuple(chain), builder.tuple(columns), result,
                                            builder.text(compilation.signature.session_time_zone),
                                            builder.boolean(std::ranges::any_of(chain, has_loop))}})});
}

void start_at(Compilation& compilation, Sym function) {
  const Object* code = function->tag == Tag::Static ? function->object->definition : nullptr;
  if (code == nullptr || code->code == nullptr) return;
  compilation.place.file = code->code->file;
  compilation.place.line = code->code->steps.front().line;
}

}  // namespace

bool build_row(Builder& builder) {
  Compilation& compilation = builder.compilation();
  Label returned;
  Syms columns;
  Builder::follow([&] {
    Arguments arguments = read_arguments(builder);
    columns = arguments.values;
    Syms chain;
    for (const python::Value function : compilation.snapshot.functions) chain.push_back(symbol_of(builder, function));
    for (const Sym function : chain) start_at(compilation, function);
    if (compilation.signature.mode == UdfMode::Pandas) return call_with_series(builder, chain, arguments, returned);
    for (size_t i = 0; i + 1 < chain.size(); ++i) arguments = {{call(builder, chain[i], arguments)}};
    call_to(builder, chain.back(), arguments, returned);
  });

  // A few results are each converted where they are made, which folds the work on constants.
  constexpr size_t most_kept_apart = 6;
  constexpr size_t few_constants = 2;
  builder.is_reached(returned);
  const bool has_many = returned.edges.size() > few_constants;
  if (returned.edges.size() > most_kept_apart) builder.leave_for(returned, builder.bind(returned));
  bool works = false;
  builder.for_each_edge(returned, [&](const Syms& values) {
    const bool is_trivial = builder.constant_of(values[0]) ||
                            (values[0]->tag == Tag::Runtime && builder.test_of(values[0])) ||
                            std::ranges::count(columns, values[0]) > 0;
    works |= has_many || !is_trivial;
    give_result(builder, values[0]);
  });
  return works;
}

}  // namespace firesteel::compiler
