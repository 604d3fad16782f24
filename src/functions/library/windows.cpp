#include <fmt/core.h>

#include "common/names.h"
#include "functions/library/aggregates.h"
#include "functions/registry.h"

namespace firesteel::functions {
namespace {

ExprPtr positional(const std::string& function, Exprs arguments, const DataType& type, bool nullable,
                   bool ignore_nulls = false) {
  return plan::make_expr(
      plan::AggregateCall{
          .function = function, .needs_window = true, .rejects_frame = true, .ignore_nulls = ignore_nulls},
      std::move(arguments), type, nullable);
}

ExprPtr ranking(Call& call) {
  const std::string& name = call.name();
  if (name.ends_with("rank")) call.show_as(ascii_upper(name));
  return positional(name, {}, name == "percent_rank" || name == "cume_dist" ? TypeId::Double : TypeId::Int, false);
}

ExprPtr positive_constant(const Call& call, size_t index, std::string_view parameter) {
  const Value value = call.constant(index, TypeId::Int);
  if (!value.is_null() && value.integer() > 0) return integer_literal(value.integer());
  throw call.mismatch(
      "VALUE_OUT_OF_RANGE",
      fmt::format("The `{}` must be between (0, 2147483647] (current value = {}).", parameter, call.text(index)));
}

ExprPtr ntile(Call& call) {
  call.set_default(0, integer_literal(1));
  return positional("ntile", {positive_constant(call, 0, "buckets")}, TypeId::Int, false);
}

ExprPtr neighbour(Call& call) {
  call.set_default(1, integer_literal(1));
  call.set_default(2, plan::literal(TypeId::Null, {}));
  call.show_as(call.name(), 3);
  const Value offset = call.constant(1, TypeId::Int);
  if (offset.is_null()) throw call.wrong_type(1, R"("INT")");
  const ExprPtr otherwise = call.as(2, call.type(0));
  const bool looks_back = (call.name() == "lag") == (offset.integer() >= 0);
  return positional(looks_back ? "lag" : "lead",
                    {call[0], integer_literal(std::abs(offset.integer()), TypeId::Long), otherwise}, call.type(0),
                    call[0]->nullable || otherwise->nullable, ignores_nulls(call, 3) && offset.integer() != 0);
}

ExprPtr nth_value(Call& call) {
  const bool ignore_nulls = ignores_nulls(call, 2);
  call.show_as("nth_value", 2);
  if (ignore_nulls) call.set_text(call.text() + " ignore nulls");
  return plan::make_expr(
      plan::AggregateCall{.function = "nth_value", .needs_window = true, .ignore_nulls = ignore_nulls},
      {call[0], positive_constant(call, 1, "offset")}, call.type(0), true);
}

constexpr Function functions[] = {
    {"row_number", 0, 0, ranking},
    {"rank", 0, 0, ranking},
    {"dense_rank", 0, 0, ranking},
    {"percent_rank", 0, 0, ranking},
    {"cume_dist", 0, 0, ranking},
    {"ntile", 0, 1, ntile},
    {"lag", 1, 4, neighbour, IgnoreNulls},
    {"lead", 1, 4, neighbour, IgnoreNulls},
    {"nth_value", 2, 3, nth_value, IgnoreNulls},
};

}  // namespace

const Family window_family{"Window functions", functions};

}  // namespace firesteel::functions
