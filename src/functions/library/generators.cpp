#include <fmt/core.h>

#include "functions/registry.h"
#include "functions/value_text.h"

namespace firesteel::functions {
namespace {

ExprPtr generate(const ExprPtr& input, plan::Generator generator) {
  if (generator.with_position) generator.columns.insert(generator.columns.begin(), {"pos", TypeId::Int, false});
  for (Field& column : generator.columns) column.nullable |= generator.outer;
  const DataType type = DataType::structure(generator.columns);
  return plan::make_expr(std::move(generator), {input}, type, false);
}

ExprPtr explode(Call& call) {
  const DataType& type = call.type(0);
  plan::Generator generator{.with_position = call.name().starts_with("pos"),
                            .spreads = type.is(TypeId::Map),
                            .outer = call.name().ends_with("_outer")};
  if (type.is(TypeId::Map)) {
    generator.columns = {type.key(), type.value()};
  } else if (type.is(TypeId::Array)) {
    generator.columns = {{"col", type.element().type, type.element().nullable}};
  } else {
    throw call.wrong_type(0, R"(("ARRAY" or "MAP"))");
  }
  return generate(call[0], std::move(generator));
}

ExprPtr spread(const ExprPtr& structs, bool outer) {
  const Field& element = structs->type.element();
  const DataType row = element.nullable ? element.type.as_nullable() : element.type;
  return generate(structs, {.columns = {row.fields().begin(), row.fields().end()}, .spreads = true, .outer = outer});
}

ExprPtr inline_structs(Call& call) {
  if (!call.type(0).is(TypeId::Array) || !call.type(0).element().type.is(TypeId::Struct))
    throw call.wrong_type(0, R"("ARRAY<STRUCT>")");
  return spread(call[0], call.name().ends_with("_outer"));
}

ExprPtr stack(Call& call) {
  if (!call.type(0).is(TypeId::Int)) throw call.wrong_type(0, R"("INT")");
  const Value count = call.constant(0, TypeId::Int);
  if (count.is_null() || count.integer() < 1) {
    throw call.mismatch("VALUE_OUT_OF_RANGE",
                        fmt::format("The `n` must be between (0, 2147483647] (current value = {}).", call.text(0)));
  }
  const size_t height = count.integer();
  const size_t width = (call.size() - 1 + height - 1) / height;
  std::vector<Field> fields(width);
  for (size_t i = 1; i < call.size(); ++i) {
    Field& field = fields[(i - 1) % width];
    field.name = fmt::format("col{}", (i - 1) % width);
    if (field.type.is(TypeId::Null)) field.type = call.type(i);
    if (call.type(i).is(TypeId::Null) || call.type(i).same_shape(field.type)) continue;
    throw call.mismatch("STACK_COLUMN_DIFF_TYPES",
                        fmt::format("The data type of the column ({}) do not have the same type: {} <> {}.",
                                    (i - 1) % width, quoted_type(field.type), quoted_type(call.type(i))));
  }
  Exprs values = call.arguments();
  values.erase(values.begin());
  const ExprPtr rows = call.dynamic(
      values, DataType::array(DataType::structure(fields), false),
      [fields, height](const Row& row) {
        const Slot first = row.result.make_list(height);
        for (size_t i = 0; i < height * fields.size(); ++i) {
          const Slot cell = (first + i / fields.size()).field(i % fields.size());
          i < row.size() && !row[i].is_null() ? cell.copy(fields[i % fields.size()].type, row[i]) : cell.set_null();
        }
      },
      SeesNulls | NeverNull);
  return spread(rows, false);
}

constexpr Function functions[] = {
    {"explode, explode_outer, posexplode, posexplode_outer", 1, 1, explode},
    {"inline, inline_outer", 1, 1, inline_structs},
    {"stack", 2, any_number, stack},
};

}  // namespace

const Family generator_family{"Generators", functions};

}  // namespace firesteel::functions
