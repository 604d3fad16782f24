#include <fmt/core.h>

#include "functions/registry.h"
#include "functions/value_text.h"

namespace firesteel::functions {
namespace {

ExprPtr pretty_string(Call& call) {
  call.show_as("toprettystring");
  return call.dynamic(
      {call[0]}, TypeId::String,
      [type = call.type(0), style = TextStyle{.zone = call.zone(), .pretty = true}](const Row& row) {
        runtime::TextBuilder text(row.arena);
        append_value(text, type, row[0], style);
        row.result.set_text(text.view());
      },
      SeesNulls | NeverNull);
}

ExprPtr type_of(Call& call) {
  const ExprPtr name = text_literal(call.type(0).simple_string());
  // An aggregate must stay, as it decides how many rows there are.
  return call[0]->has(plan::HasAggregate)
             ? call.sql("CASE WHEN $0 IS NULL THEN $1 ELSE $1 END", {call[0], name}, TypeId::String, NeverNull)
             : name;
}

ExprPtr current_catalog(Call& /*call*/) { return text_literal("spark_catalog"); }

ExprPtr raise(Call& call, const ExprPtr& message) {
  return call.dynamic(
      {message}, TypeId::Null,
      [](const Row& row) {
        throw Error(ErrorKind::Runtime, "USER_RAISED_EXCEPTION", row[0].is_null() ? "null" : row[0].text());
      },
      SeesNulls | Nullable | MayFail);
}

ExprPtr raise_error(Call& call) { return raise(call, call.as(0, TypeId::String)); }

ExprPtr assert_true(Call& call) {
  call.set_default(1, text_literal(fmt::format("'{}' is not true!", call.text(0))));
  return call.invoke(
      "if", {call.as(0, TypeId::Boolean), plan::literal(TypeId::Null, {}), raise(call, call.as(1, TypeId::String))});
}

template <TypeId type>
ExprPtr cast_to(Call& call) {
  const Operand result = explicit_cast(call.source().arguments[0], type, plan::CastMode::Session, call.context());
  call.set_text(call.text(0));
  return result.expr;
}

ExprPtr current_schema(Call& call) {
  call.show_as("current_schema");
  return text_literal(call.context().settings.database());
}

ExprPtr collation(Call& call) {
  if (!call.type(0).is(TypeId::String)) throw call.wrong_type(0, R"("STRING")");
  return text_literal("SYSTEM.BUILTIN.UTF8_BINARY");
}

constexpr Function functions[] = {
    {"to_pretty_string", 1, 1, pretty_string},
    {"typeof", 1, 1, type_of},
    {"current_catalog", 0, 0, current_catalog},
    {"raise_error", 1, 1, raise_error},
    {"assert_true", 1, 2, assert_true},
    {"boolean", 1, 1, cast_to<TypeId::Boolean>},
    {"tinyint", 1, 1, cast_to<TypeId::Byte>},
    {"smallint", 1, 1, cast_to<TypeId::Short>},
    {"int", 1, 1, cast_to<TypeId::Int>},
    {"bigint", 1, 1, cast_to<TypeId::Long>},
    {"float", 1, 1, cast_to<TypeId::Float>},
    {"double", 1, 1, cast_to<TypeId::Double>},
    {"decimal", 1, 1, cast_to<TypeId::Decimal>},
    {"string", 1, 1, cast_to<TypeId::String>},
    {"binary", 1, 1, cast_to<TypeId::Binary>},
    {"date", 1, 1, cast_to<TypeId::Date>},
    {"timestamp", 1, 1, cast_to<TypeId::Timestamp>},
    {"current_schema, current_database", 0, 0, current_schema},
    {"collation", 1, 1, collation},
};

}  // namespace

const Family miscellaneous_family{"Miscellaneous", functions};

}  // namespace firesteel::functions
