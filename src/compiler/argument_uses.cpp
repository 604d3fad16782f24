// What a UDF may look at in its arguments. This is read from the bytecode: a row that exits runs code that the IR
// lacks.

#include <algorithm>

#include "compiler/lowering.h"
#include "runtime/python/containers.h"

namespace firesteel::compiler {
namespace {

// Whether making a Python value of it can raise, as for the year 10000, which Spark does even if it is never looked at.
bool may_not_convert(const DataType& type) {
  const bool has_range = type.is(TypeId::Date) || type.is(TypeId::Timestamp) || type.is(TypeId::TimestampNtz) ||
                         type.is(TypeId::DayTimeInterval);
  const auto is_repeated = [&](const Field& field) {
    return std::ranges::count(type.fields(), field.name, &Field::name) > 1;
  };
  return has_range || (type.is(TypeId::Map) && type.key().type.is_nested()) ||
         std::ranges::any_of(type.fields(), is_repeated) ||
         std::ranges::any_of(type.fields(), may_not_convert, &Field::type);
}

std::string_view text_in(const Step& step) {
  return step.operand.is(Kind::Str) ? python::Str::from(step.operand).text : "";
}
bool applies(const Step& step, std::string_view name) { return step.opcode == Opcode::Apply && text_in(step) == name; }

// Whether `steps` only ask if the Row before them is there.
bool tests_presence(std::span<const Step> steps) {
  if (steps[0].opcode == Opcode::Const && steps[0].operand.is(Kind::None))
    return applies(steps[1], "operator.is_") || applies(steps[1], "operator.is_not");
  return steps[0].opcode == Opcode::JumpIfTrue || steps[0].opcode == Opcode::JumpIfFalse || applies(steps[0], "bool") ||
         applies(steps[0], "operator.not_");
}

// Marks the field that `steps` take from the Row before them. Returns whether that is all that they do with it.
bool mark_field(std::span<const Step> steps, const DataType& row, std::vector<bool>& fields_read) {
  const std::string_view name = text_in(steps[0]);
  const bool by_attribute = steps[0].opcode == Opcode::Attribute && !python::is_tuples_own(name);
  const bool by_key = steps[0].opcode == Opcode::Const && applies(steps[1], "operator.getitem");
  const auto found = std::ranges::find(row.fields(), name, &Field::name);
  if ((!by_attribute && !by_key) || name.empty() || found == row.fields().end()) return false;
  fields_read[found - row.fields().begin()] = true;
  return true;
}

ArgumentUse use_of(const Code& code, uint32_t variable, const DataType& type) {
  if (may_not_convert(type)) return {};
  const bool is_row = type.is(TypeId::Struct);
  ArgumentUse use{.is_read = false, .fields_read = std::vector<bool>(is_row ? type.fields().size() : 0)};
  for (size_t at = 0; at < code.steps.size(); ++at) {
    const Step& step = code.steps[at];
    const bool reads = step.opcode == Opcode::Load || step.opcode == Opcode::Take || step.opcode == Opcode::MakeCell;
    if (!reads || step.number != variable) continue;
    use.is_read = true;
    const std::span<const Step> next = std::span(code.steps).subspan(at + 1);
    if (!is_row || step.opcode != Opcode::Load || next.size() < 2) return {};
    if (!tests_presence(next) && !mark_field(next, type, use.fields_read)) return {};
  }
  return use;
}

}  // namespace

std::vector<ArgumentUse> find_argument_uses(const Snapshot& snapshot, const UdfSignature& signature) {
  std::vector<ArgumentUse> uses(signature.arguments.size());
  if (signature.mode == UdfMode::Pandas || !snapshot.functions[0].is(Kind::Prepared)) return uses;
  const Object& function = snapshot.functions[0].as<const Object>();
  if (function.type != Object::Type::Function) return uses;
  const Code& code = *function.definition->code;
  uint32_t variable = 0;
  for (size_t i = 0; i < uses.size() && variable < code.positional; ++i) {
    if (signature.arguments[i].keyword.empty()) uses[i] = use_of(code, variable++, signature.arguments[i].type);
  }
  return uses;
}

}  // namespace firesteel::compiler
