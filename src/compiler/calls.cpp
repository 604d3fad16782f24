// Calls of anything. Python functions are inlined, unless they are recursive.

#include <fmt/core.h>

#include <algorithm>

#include "compiler/lowering.h"
#include "runtime/python/containers.h"

namespace firesteel::compiler {
namespace {

// A Python function, captured or made by the UDF.
struct Definition {
  const Object* code;
  Syms cells;
  Syms defaults;
  std::vector<std::pair<std::string_view, Sym>> keyword_defaults;
};

Definition captured_definition(Builder& builder, const Object& function) {
  Definition definition{function.definition};
  for (const python::Value content : function.items) {
    // It is never assigned to, so it can carry its content.
    definition.cells.push_back(
        builder.make({.tag = Tag::Cell, .number = no_id, .parts = {symbol_of(builder, content)}}));
  }
  for (const python::Value value : function.defaults) definition.defaults.push_back(symbol_of(builder, value));
  for (const auto& [name, value] : function.keywords)
    definition.keyword_defaults.emplace_back(name, symbol_of(builder, value));
  return definition;
}

std::optional<Definition> definition_of(Builder& builder, Sym callee) {
  if (callee->tag == Tag::Closure) return Definition{callee->object, callee->parts[0]->parts, callee->parts[1]->parts};
  if (callee->tag != Tag::Static || callee->object->type != Object::Type::Function) return std::nullopt;
  return captured_definition(builder, *callee->object);
}

[[noreturn]] void wrong_arguments(Builder& builder, std::string_view name) {
  builder.unsupported(fmt::format("calls {} with arguments that it does not take", name));
}

// The variables that a frame starts with.
Syms bind_parameters(Builder& builder, const Definition& definition, const Arguments& given) {
  const Code& code = *definition.code->code;
  const size_t named = code.positional + code.keyword_only;
  const size_t by_position = std::min(given.positional(), code.positional);
  Syms variables(named);
  std::copy_n(given.values.begin(), by_position, variables.begin());
  if (code.extra_positions) {
    variables.push_back(builder.tuple({given.values.begin() + by_position, given.values.begin() + given.positional()}));
  } else if (given.positional() > code.positional) {
    wrong_arguments(builder, code.name);
  }
  Symbol extra{.tag = Tag::Keywords};
  for (size_t i = 0; i < given.keywords.size(); ++i) {
    const auto names = code.variables.begin();
    const size_t at = std::find(names + code.positional_only, names + named, given.keywords[i]) - names;
    if (at < named ? variables[at] != nullptr : !code.extra_keywords) wrong_arguments(builder, code.name);
    if (at == named) extra.names.push_back(given.keywords[i]);
    (at < named ? variables[at] : extra.parts.emplace_back()) = given.values[given.positional() + i];
  }
  if (code.extra_keywords) variables.push_back(builder.make(std::move(extra)));
  for (size_t at = 0; at < named; ++at) {
    const auto keyword =
        std::ranges::find(definition.keyword_defaults, code.variables[at], &std::pair<std::string_view, Sym>::first);
    if (variables[at] != nullptr) continue;
    if (at < code.positional && at + definition.defaults.size() >= code.positional) {
      variables[at] = definition.defaults[at + definition.defaults.size() - code.positional];
    } else if (keyword != definition.keyword_defaults.end()) {
      variables[at] = keyword->second;
    } else {
      wrong_arguments(builder, code.name);
    }
  }
  variables.resize(code.variables.size(), builder.unbound());
  std::ranges::copy(definition.cells, variables.end() - 1 - static_cast<ptrdiff_t>(code.free));
  return variables;
}

// A generator's cells are made with it, so that they are not made inside the loop that reads it.
Sym new_generator(Builder& builder, const Object& code, Syms variables) {
  for (const Step& step : code.code->steps) {
    if (step.opcode != Opcode::MakeCell) break;
    variables[step.number] = new_cell(builder, variables[step.number]);
  }
  Syms parts(1 + code.code->entry_steps.size());
  parts[0] = builder.integer(0);
  parts[1] = builder.make({.tag = Tag::Frame, .parts = std::move(variables)});
  return builder.make({.tag = Tag::Generator, .object = &code, .parts = std::move(parts)});
}

void inline_call(Builder& builder, const Object* identity, const Definition& definition, const Arguments& arguments,
                 Label& returned) {
  Compilation& compilation = builder.compilation();
  if (compilation.place.depth > max_depth) compilation.refuse("nests its calls too deeply to compile");
  Syms variables = bind_parameters(builder, definition, arguments);
  if (definition.code->code->is_generator) {
    return builder.leave_for(returned, {new_generator(builder, *definition.code, std::move(variables))});
  }
  std::vector<const Object*> inlined = compilation.inlined;
  inlined.push_back(identity);
  const Scoped scope(compilation.inlined, std::move(inlined));
  run_function(builder, *definition.code->code, std::move(variables), returned);
}

// Compiles `function` once more, for arguments of any kind.
uint32_t recursive_function(Compilation& compilation, const Object& function, size_t count) {
  std::vector<Function>& functions = compilation.program.functions;
  const auto number = static_cast<uint32_t>(functions.size());
  const auto [known, is_first] = compilation.recursive_functions.try_emplace({&function, count}, number);
  if (!is_first) return known->second;
  functions.emplace_back();
  Builder builder(compilation);
  const Scoped inlined(compilation.inlined, {});
  const Scoped batch(compilation.batch, {.first_value = compilation.batch.first_value != 0 ? 1U : 0U});
  Builder::follow([&] {
    Arguments arguments;
    for (size_t i = 0; i < count; ++i) arguments.values.push_back(builder.parameter());
    Label returned;
    inline_call(builder, &function, captured_definition(builder, function), arguments, returned);
    const Sym result = materialise(builder, builder.bind(returned)[0]);
    note_escape(builder, result);
    builder.give_back(result);
  });
  functions[number] = builder.finish();
  return number;
}

Sym recursive_call(Builder& builder, const Object& function, Arguments arguments) {
  if (!arguments.keywords.empty()) builder.unsupported("passes keywords in a recursive call");
  for (Sym& argument : arguments.values) note_escape(builder, argument = materialise(builder, argument));
  const uint32_t number = recursive_function(builder.compilation(), function, arguments.values.size());
  return builder.emit({.op = Op::Recurse, .number = number}, arguments.values, KindSet::any(), true);
}

Sym new_record(Builder& builder, const Object& record_class, const Arguments& given) {
  const std::vector<std::string_view>& fields = record_class.fields;
  Syms parts(given.values.begin(), given.values.begin() + given.positional());
  size_t keywords_used = 0;
  for (size_t at = parts.size(); at < fields.size(); ++at) {
    const auto keyword = std::ranges::find(given.keywords, fields[at]);
    if (keyword != given.keywords.end()) {
      parts.push_back(given.values[given.positional() + (keyword - given.keywords.begin())]);
      ++keywords_used;
    } else if (at + record_class.defaults.size() >= fields.size()) {
      parts.push_back(symbol_of(builder, record_class.defaults[at + record_class.defaults.size() - fields.size()]));
    }
  }
  if (parts.size() != fields.size() || keywords_used != given.keywords.size())
    wrong_arguments(builder, record_class.name);
  return builder.make({.tag = Tag::Tuple, .object = &record_class, .parts = std::move(parts)});
}

Sym new_row(Builder& builder, Arguments arguments) {
  if (arguments.positional() > 0 || arguments.keywords.empty()) builder.unsupported("makes a Row without field names");
  Compilation& compilation = builder.compilation();
  compilation.field_names.insert(arguments.keywords.begin(), arguments.keywords.end());
  const python::TupleShape shape{"Row", compilation.program.keep(arguments.keywords), true};
  arguments.values.insert(arguments.values.begin(), builder.pointer(&compilation.program.keep(shape)));
  return call_entry(builder, "native.record", arguments.values);
}

Arguments with_bound(Sym partial, const Arguments& later) {
  const Arguments earlier{{partial->parts.begin() + 1, partial->parts.end()}, partial->names};
  Arguments all;
  for (const Arguments* each : {&earlier, &later})
    std::copy_n(each->values.begin(), each->positional(), std::back_inserter(all.values));
  const size_t positional = all.values.size();
  for (const Arguments* each : {&earlier, &later}) {
    for (size_t i = 0; i < each->keywords.size(); ++i) {
      const size_t at = std::ranges::find(all.keywords, each->keywords[i]) - all.keywords.begin();
      if (at == all.keywords.size()) all.keywords.push_back(each->keywords[i]), all.values.emplace_back();
      all.values[positional + at] = each->values[each->positional() + i];
    }
  }
  return all;
}

Sym call_static(Builder& builder, Sym callee, Arguments arguments) {
  if (callee->tag == Tag::Name) return call_named(builder, callee->name, std::move(arguments));
  if (callee->tag == Tag::Method) return call_method(builder, callee->parts[0], callee->name, std::move(arguments));
  if (callee->tag == Tag::Static && callee->object->type == Object::Type::Class)
    return new_record(builder, *callee->object, arguments);
  if (const Sym bound = static_attribute(builder, callee, "__call__"))
    return call(builder, bound, std::move(arguments));
  if (callee->tag == Tag::Runtime) builder.unsupported("calls a value that is not known before the row");
  if (callee->tag == Tag::Unusable) builder.unsupported("uses " + describe(builder, callee));
  builder.unsupported(fmt::format("calls {}, which has no native version", describe(builder, callee)));
}

std::optional<std::string_view> plain_operator(std::string_view name) {
  static const std::map<std::string_view, std::string_view> plain{{"operator.iadd", "operator.add"},
                                                                  {"operator.isub", "operator.sub"},
                                                                  {"operator.imul", "operator.mul"},
                                                                  {"operator.itruediv", "operator.truediv"},
                                                                  {"operator.ifloordiv", "operator.floordiv"},
                                                                  {"operator.imod", "operator.mod"},
                                                                  {"operator.ipow", "operator.pow"},
                                                                  {"operator.ilshift", "operator.lshift"},
                                                                  {"operator.irshift", "operator.rshift"},
                                                                  {"operator.iand", "operator.and_"},
                                                                  {"operator.ior", "operator.or_"},
                                                                  {"operator.ixor", "operator.xor"}};
  const auto found = plain.find(name);
  return found != plain.end() ? std::optional(found->second) : std::nullopt;
}

// An operator or builtin on an object whose class is known.
Sym special_method(Builder& builder, std::string_view name, const Arguments& arguments) {
  const Syms& values = arguments.values;
  const auto has_class = [](Sym each) {
    return each->tag == Tag::Tuple && each->object != nullptr && each->object->is_model;
  };
  if (std::ranges::none_of(values, has_class)) return nullptr;
  const bool has_only_scalars =
      std::ranges::all_of(values, [&](Sym each) { return !has_class(each) || each->object->name == "Scalar"; });
  if (has_only_scalars && name.starts_with("numpy.")) return nullptr;
  if (const auto plain = plain_operator(name); plain && has_only_scalars)
    return special_method(builder, *plain, arguments);
  if (name.starts_with("numpy.") || name.starts_with("pandas.")) {
    const Sym model = model_of(builder, "series." + std::string(name.substr(name.find('.') + 1)));
    if (model == nullptr) builder.unsupported(fmt::format("calls {} on a Series, which has no native version", name));
    return call(builder, model, arguments);
  }
  const bool is_operator = name.starts_with("operator.");
  std::string stem(is_operator ? name.substr(name.find('.') + 1) : name);
  if (stem.ends_with('_')) stem.pop_back();
  const std::map<std::string, std::string> mirrored{{"lt", "gt"}, {"le", "ge"}, {"gt", "lt"},
                                                    {"ge", "le"}, {"eq", "eq"}, {"ne", "ne"}};
  const auto find = [&](Sym owner, const std::string& method) {
    return has_class(owner) ? static_attribute(builder, owner, "__" + method + "__") : nullptr;
  };
  if (const Sym found = find(values[0], stem))
    return call(builder, found, {{values.begin() + 1, values.end()}, arguments.keywords});
  if (plain_operator(name)) builder.unsupported("changes a Series in place");
  if (!is_operator || values.size() != 2) return nullptr;
  const Sym found = find(values[1], mirrored.contains(stem) ? mirrored.at(stem) : "r" + stem);
  return found != nullptr ? call(builder, found, {{values[0]}}) : nullptr;
}

Sym intrinsic(Builder& builder, std::string_view name, const Arguments& arguments) {
  if (name == "Row") return new_row(builder, arguments);
  if (name == "functools.partial" && arguments.positional() > 0) {
    return builder.make({.tag = Tag::Partial, .parts = arguments.values, .names = arguments.keywords});
  }
  if (name == "zip" && arguments.keywords == std::vector<std::string_view>{"strict"} &&
      builder.integer_of(arguments.values.back()) == 0) {
    return intrinsic(builder, name, {{arguments.values.begin(), arguments.values.end() - 1}});
  }
  if (!arguments.keywords.empty()) return nullptr;
  for (const auto& family :
       {operator_intrinsics(), class_intrinsics(), iterator_intrinsics(), elementwise_intrinsics()}) {
    const auto found = std::ranges::find(family, name, &IntrinsicEntry::name);
    if (found != family.end() && arguments.values.size() >= found->fewest && arguments.values.size() <= found->most) {
      return found->lower(builder, arguments.values);
    }
  }
  if (const std::optional<python::Raise> type = python::exception_named(name)) {
    Syms values = arguments.values;
    values.insert(values.begin(), builder.integer(static_cast<int64_t>(*type)));
    if (type == python::Raise::StopIteration && builder.compilation().place.in_generator) builder.exit();
    return call_entry(builder, "native.exception", values);
  }
  return nullptr;
}

// `a += b` is `a + b`, unless an overload changes `a`.
Sym call_in_place(Builder& builder, std::string_view name, std::string_view plain, Arguments arguments) {
  std::vector<const python::Entry*> overloads;
  for (const bool raises : {false, true}) {
    for (const std::string_view each : {name, plain}) {
      std::ranges::copy_if(python::library().functions(each), std::back_inserter(overloads),
                           [&](const python::Entry* entry) { return entry->result.kinds.empty() == raises; });
    }
  }
  return call_overloads(builder, plain, overloads, std::move(arguments));
}

}  // namespace

Sym new_cell(Builder& builder, Sym content) {
  const uint32_t number = builder.compilation().cell_count++;
  builder.cells()[number] = content;
  return builder.make({.tag = Tag::Cell, .number = number});
}

void call_to(Builder& builder, Sym callee, Arguments arguments, Label& returned) {
  Compilation& compilation = builder.compilation();
  if (callee->tag == Tag::Choice) {
    const auto call_option = [&](Sym option) {
      return option->tag == Tag::Runtime ? (builder.exit(), nullptr) : call(builder, option, arguments);
    };
    return builder.leave_for(returned, {for_each_option(builder, callee, call_option)});
  }
  if (callee->tag == Tag::Partial) return call_to(builder, callee->parts[0], with_bound(callee, arguments), returned);
  const std::optional<Definition> definition = definition_of(builder, callee);
  if (!definition) return builder.leave_for(returned, {call_static(builder, callee, std::move(arguments))});
  const auto times_inlined = definition->code->is_model ? 0 : std::ranges::count(compilation.inlined, callee->object);
  if (callee->tag == Tag::Closure && times_inlined > 2) compilation.refuse("uses an inner function that is recursive");
  if (callee->tag != Tag::Closure && times_inlined > 0) {
    return builder.leave_for(returned, {recursive_call(builder, *callee->object, std::move(arguments))});
  }
  inline_call(builder, callee->object, *definition, arguments, returned);
}

Sym call(Builder& builder, Sym callee, Arguments arguments) {
  Label returned;
  call_to(builder, callee, std::move(arguments), returned);
  return builder.bind(returned)[0];
}

Sym call_spread(Builder& builder, Sym callee, Sym values, Sym keywords) {
  if (keywords->tag != Tag::Keywords) builder.unsupported("spreads keywords that are not known before the row");
  const auto call_with = [&](Syms items) {
    items.insert(items.end(), keywords->parts.begin(), keywords->parts.end());
    return call(builder, callee, {items, keywords->names});
  };
  if (const std::optional<Syms> items = known_items(builder, values)) return call_with(*items);

  if (callee->tag == Tag::Name && callee->name == "zip" && keywords->parts.empty())
    return call_entry(builder, "native.transposed", {values});
  // There is a call for each number of arguments that the callee may take.
  constexpr size_t most_for_the_library = 7;
  const std::optional<Definition> definition = definition_of(builder, callee);
  const Code* code = definition ? definition->code->code.get() : nullptr;
  if (code != nullptr ? code->extra_positions : callee->tag == Tag::Partial || callee->tag == Tag::Choice) {
    builder.unsupported("spreads arguments whose number is not known before the row");
  }
  const size_t fewest =
      code != nullptr ? code->positional - std::min(code->positional, definition->defaults.size()) : 1;
  const Sym tuple = call_entry(builder, "tuple", {values});
  const Sym size = call_entry(builder, "len", {tuple});
  Label done;
  for (size_t count = fewest; count <= (code != nullptr ? code->positional : most_for_the_library); ++count) {
    const Scoped unlikely(builder.compilation().place.is_unlikely, code == nullptr);
    builder.divert(call_entry(builder, "operator.eq", {size, builder.integer(static_cast<int64_t>(count))}), true,
                   [&] { builder.leave_for(done, {call_with(unpack(builder, tuple, count, std::nullopt))}); });
  }
  if (!builder.is_reached(done))
    builder.unsupported("calls " + describe(builder, callee) + ", which has no native version");
  return builder.bind(done)[0];
}

Sym model_of(Builder& builder, std::string_view name) {
  const Compilation& compilation = builder.compilation();
  const auto found = compilation.snapshot.models.find(name);
  if (found == compilation.snapshot.models.end()) return nullptr;
  const Object& function = found->second.as<const Object>();
  const bool is_itself = function.definition != nullptr && function.definition->code.get() == compilation.place.code;
  return is_itself ? nullptr : symbol_of(builder, found->second);
}

Sym call_named(Builder& builder, std::string_view name, Arguments arguments) {
  if (const Sym result = special_method(builder, name, arguments)) return result;
  if (const Sym result = intrinsic(builder, name, arguments)) return result;
  if (const Sym model = model_of(builder, name)) return call(builder, model, std::move(arguments));
  if (const auto plain = plain_operator(name)) return call_in_place(builder, name, *plain, std::move(arguments));
  return call_overloads(builder, name, python::library().functions(name), std::move(arguments));
}

}  // namespace firesteel::compiler
