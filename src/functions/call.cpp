#include "functions/call.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/names.h"
#include "functions/ordering.h"
#include "functions/value_text.h"

namespace firesteel::functions {
namespace {

bool is_nullable(const Exprs& arguments, int properties) {
  if ((properties & NeverNull) != 0) return false;
  return (properties & Nullable) != 0 || std::ranges::any_of(arguments, [](const ExprPtr& e) { return e->nullable; });
}

std::string ordinal(size_t index) {
  static constexpr std::array words = {"first", "second", "third"};
  return index < words.size() ? words[index] : fmt::format("{}th", index + 1);
}

}  // namespace

const Value* literal_value(const ExprPtr& expr) {
  const auto* literal = expr->as<plan::Literal>();
  return literal != nullptr ? &literal->value : nullptr;
}

bool is_call_of(const ExprPtr& expr, std::string_view routine) {
  const auto* call = expr->as<plan::Call>();
  return call != nullptr && call->routine->name == routine;
}

ExprPtr integer_literal(int64_t value, TypeId type) { return plan::literal(type, {value}); }
ExprPtr text_literal(std::string_view text) { return plan::literal(TypeId::String, {std::string(text)}); }
ExprPtr boolean_literal(bool value) { return plan::literal(TypeId::Boolean, {value}); }

std::string placeholders(size_t count, size_t first) {
  std::string text;
  for (size_t i = 0; i < count; ++i) text += fmt::format("{}${}", i > 0 ? ", " : "", first + i);
  return text;
}

std::string sharing_first(std::string_view sql, const Exprs& arguments) {
  constexpr uint32_t shallow = 7;
  std::string text(sql);
  const auto has_subquery = [](const ExprPtr& argument) { return argument->has(plan::HasSubquery); };
  if (arguments[0]->depth <= shallow || std::ranges::any_of(arguments, has_subquery)) return text;
  for (size_t at = 0; (at = text.find("$0", at)) != std::string::npos;) text.replace(at, 2, "shared");
  return fmt::format("list_transform([$0], lambda shared: {})[1]", text);
}

ExprPtr sql_call(std::string_view name, std::string_view sql, Exprs arguments, const DataType& type, int properties) {
  const bool nullable = is_nullable(arguments, properties);
  return plan::call({.name = std::string(name), .sql = std::string(sql)}, std::move(arguments), type, nullable);
}

Exprs guard_after_nulls(Exprs arguments) {
  constexpr uint32_t small = 16;
  Exprs nullable;
  for (ExprPtr& argument : arguments) {
    const ExprPtr given = argument;
    for (size_t i = 0; given->has(plan::CanFail) && i < nullable.size(); ++i) {
      argument = plan::call({.name = "unless_null", .sql = "CASE WHEN $0 IS NULL THEN NULL ELSE $1 END"},
                            {nullable[i], argument}, given->type, true);
    }
    const bool repeatable = given->size <= small && !given->has(plan::HasUdf | plan::HasSubquery | plan::HasGenerator);
    if (given->nullable && repeatable && nullable.size() < 2) nullable.push_back(given);
  }
  return arguments;
}

Call::Call(std::string_view identity, const FunctionCall& source, const Context& context)
    : identity_(identity),
      source_(source),
      context_(context),
      name_(ascii_lower(source.name)),
      arguments_(source.arguments.begin(), source.arguments.end()) {}

const ExprPtr& Call::operator[](size_t index) const {
  if (arguments_[index].expr) return arguments_[index].expr;
  throw analysis_error(
      "INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION",
      fmt::format("The {} parameter of {} cannot be a lambda function.", ordinal(index), quoted_name(name_)));
}

Exprs Call::arguments() const {
  Exprs all;
  for (size_t i = 0; i < size(); ++i) all.push_back((*this)[i]);
  return all;
}

void Call::set_default(size_t index, const ExprPtr& literal) {
  if (index == size()) arguments_.push_back({literal, literal_text(literal->type, *literal_value(literal), {})});
}

bool Call::is_written_literal(size_t index) const {
  const Value* value = literal_value((*this)[index]);
  return value != nullptr && text(index) == literal_text(type(index), *value, zone());
}

ExprPtr Call::cast(const ExprPtr& value, const DataType& type) const {
  return functions::cast(value, type, mode(), context_);
}

ExprPtr Call::as(size_t index, const DataType& type) const {
  if (!casts_implicitly(this->type(index), type, ansi())) throw wrong_type(index, quoted_type(type));
  return cast((*this)[index], type);
}

Exprs Call::all_as(const DataType& type, size_t first) const {
  Exprs all;
  for (size_t i = first; i < size(); ++i) all.push_back(as(i, type));
  return all;
}

ExprPtr Call::number(size_t index) const {
  if (type(index).is_numeric()) return (*this)[index];
  if (!type(index).is(TypeId::String) && !type(index).is(TypeId::Null)) throw wrong_type(index, R"("NUMERIC")");
  return as(index, TypeId::Double);
}

ExprPtr Call::array(size_t index) const {
  if (!type(index).is(TypeId::Array)) throw wrong_type(index, R"("ARRAY")");
  return (*this)[index];
}

ExprPtr Call::map(size_t index) const {
  if (!type(index).is(TypeId::Map)) throw wrong_type(index, R"("MAP")");
  return (*this)[index];
}

ExprPtr Call::orderable(size_t index) const {
  require_orderable(type(index));
  return (*this)[index];
}

void Call::require_orderable(const DataType& type) const {
  if (is_orderable(type)) return;
  throw mismatch("INVALID_ORDERING_TYPE",
                 fmt::format("The {} does not support ordering on type {}.", quoted_name(name_), quoted_type(type)));
}

Value Call::constant(size_t index, const DataType& type) const {
  if ((*this)[index]->has(plan::HasColumn | plan::Nondeterministic | plan::HasAggregate | plan::HasUdf |
                          plan::HasSubquery)) {
    throw mismatch("NON_FOLDABLE_INPUT",
                   fmt::format("the {} input should be a foldable {} expression; however, got \"{}\".", ordinal(index),
                               quoted_type(type), text(index)));
  }
  return known(index, type);
}

Value Call::known(size_t index, const DataType& type) const {
  const ExprPtr argument = as(index, type);
  if (const Value* value = literal_value(argument)) return *value;
  throw unsupported(
      fmt::format("{} with anything but a literal as its {} argument", quoted_name(name_), ordinal(index)));
}

ExprPtr Call::lambda(size_t index, std::vector<Field> parameters, size_t required) {
  const Argument& argument = source_.arguments[index];
  if (!argument.lambda)
    throw unsupported(
        fmt::format("{} with anything but a lambda as its {} argument", quoted_name(name_), ordinal(index)));
  if (argument.lambda_parameters < required || argument.lambda_parameters > parameters.size()) {
    throw analysis_error(
        "INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH",
        fmt::format("Invalid lambda function call. A higher order function expects {} arguments, but got {}.", required,
                    argument.lambda_parameters));
  }
  parameters.resize(argument.lambda_parameters);
  arguments_[index] = argument.lambda(parameters);
  return arguments_[index].expr;
}

Exprs Call::unify(Exprs values, Widening widening) const {
  // Outside ANSI mode strings go first, as two other types may have nothing but string in common.
  const auto is_string = [](const ExprPtr& value) { return value->type.is(TypeId::String); };
  std::optional<DataType> common = !ansi() && std::ranges::any_of(values, is_string) ? TypeId::String : TypeId::Null;
  for (const ExprPtr& value : values) common = common ? common_type(*common, value->type, ansi(), widening) : common;
  if (!common) {
    std::string types;
    for (const ExprPtr& value : values) types += (types.empty() ? "" : ", ") + quoted_type(value->type);
    throw mismatch("DATA_DIFF_TYPES",
                   fmt::format("Input to {} should all be the same type, but it's [{}].", quoted_name(name_), types));
  }
  for (ExprPtr& value : values) value = cast(value, *common);
  return values;
}

std::string Call::text() const {
  if (!text_.empty()) return text_;
  Call shown = *this;
  shown.show_as(name_);
  return shown.text_;
}

void Call::show_as(std::string_view name, size_t count) {
  text_ = fmt::format("{}({}", name, source_.distinct ? "DISTINCT " : "");
  for (size_t i = 0; i < std::min(count, size()); ++i) text_ += (i > 0 ? ", " : "") + text(i);
  text_ += ')';
}

void Call::show_infix(std::string_view symbol) { text_ = fmt::format("({} {} {})", text(0), symbol, text(1)); }

Error Call::mismatch(std::string_view subclass, std::string_view message) const {
  return analysis_error(fmt::format("DATATYPE_MISMATCH.{}", subclass),
                        fmt::format("Cannot resolve \"{}\" due to data type mismatch: {}", text(), message));
}

Error Call::wrong_type(size_t index, std::string_view required) const {
  return mismatch("UNEXPECTED_INPUT_TYPE",
                  fmt::format("The {} parameter requires the {} type, however \"{}\" has the type {}.", ordinal(index),
                              required, text(index), quoted_type(type(index))));
}

Error Call::different_types(const DataType& left, const DataType& right) const {
  return mismatch("BINARY_OP_DIFF_TYPES",
                  fmt::format("the left and right operands of the binary operator have incompatible types ({} and {}).",
                              quoted_type(left), quoted_type(right)));
}

Error Call::wrong_count(std::string_view expected) const {
  return analysis_error(
      "WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
      fmt::format("The {} requires {} parameters but the actual number is {}.", quoted_name(name_), expected, size()));
}

ExprPtr Call::sql(std::string_view sql, Exprs arguments, const DataType& type, int properties) const {
  return sql_call(identity_, sql, std::move(arguments), type, properties);
}

ExprPtr Call::rows(const RowLoop& function, int properties) {
  Exprs arguments;
  for (const CellKind parameter : function.parameters()) arguments.push_back(as(arguments.size(), parameter.type));
  return rows(std::move(arguments), function.result().type, function, properties);
}

ExprPtr Call::rows(Exprs arguments, const DataType& type, const RowLoop& function, int properties) {
  std::vector<DataType> types;
  for (const ExprPtr& argument : arguments) types.push_back(argument->type);
  return native(std::move(arguments), type, function.vectorize(types, type), properties);
}

ExprPtr Call::dynamic(Exprs arguments, const DataType& type, RowFunction function, int properties) {
  return native(std::move(arguments), type, vectorize(std::move(function), (properties & SeesNulls) != 0), properties);
}

ExprPtr Call::native(Exprs arguments, const DataType& type, plan::VectorFunction function, int properties) {
  // All that a routine can have captured: the settings, the constant arguments, and the names in the types.
  std::string variant = fmt::format("{} {} {}", routines_made_++, ansi(), context_.settings.time_zone());
  for (const Operand& argument : arguments_) {
    if (!argument.expr) continue;
    const Value* value = literal_value(argument.expr);
    const std::string text = value != nullptr ? literal_text(argument.expr->type, *value, {}) : "";
    variant += fmt::format(" {} {} {}", argument.expr->type.simple_string(), text.size(), text);
  }
  const bool nullable = is_nullable(arguments, properties);
  if ((properties & SeesNulls) == 0) arguments = guard_after_nulls(std::move(arguments));
  return plan::call({.name = std::string(identity_),
                     .variant = std::move(variant),
                     .native = std::move(function),
                     .can_fail = (properties & MayFail) != 0,
                     .deterministic = (properties & Varies) == 0},
                    std::move(arguments), type, nullable);
}

ExprPtr Call::invoke(std::string_view name, const Exprs& arguments) const {
  FunctionCall call{.name = std::string(name)};
  for (const ExprPtr& argument : arguments) {
    const auto given = std::ranges::find(arguments_, argument, &Operand::expr);
    call.arguments.push_back({given != arguments_.end() ? *given : Operand{argument, "..."}});
  }
  return bind(call, context_).expr;
}

}  // namespace firesteel::functions
