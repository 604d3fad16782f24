#include "compiler/compiler.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/boundary.h"
#include "compiler/lowering.h"
#include "runtime/hash/digest.h"

namespace firesteel::compiler {
namespace {

// LLVM takes a few seconds over this many.
constexpr size_t max_instructions = 10'000;

python::Contract contract_of(UdfMode mode) {
  using python::Contract;
  return mode == UdfMode::Pickle ? Contract::Pickle : mode == UdfMode::Arrow ? Contract::Arrow : Contract::Pandas;
}

std::unique_ptr<python::ColumnType> column_type(const DataType& type, bool nullable, UdfMode mode) {
  if (!python::can_convert(type)) throw Refusal{fmt::format("has a column of type {}", type.simple_string())};
  return std::make_unique<python::ColumnType>(type, nullable, contract_of(mode));
}

void describe_type(const python::ColumnType& type, std::string& text) {
  text += fmt::format("{}{}", type.type.sql(), type.nullable ? '?' : '!');
  for (const auto& child : type.children) describe_type(*child, text);
}

// Reads from a struct only the fields that the UDF may look at.
void skip_unread_fields(Program& program) {
  for (size_t i = 0; i < program.arguments.size(); ++i) {
    const std::vector<bool>& fields_read = program.argument_uses[i].fields_read;
    for (size_t field = 0; field < fields_read.size(); ++field)
      program.arguments[i]->children[field]->is_read = fields_read[field];
  }
}

std::string fingerprint_of(std::string_view snapshot, const UdfSignature& signature, const Program& program) {
  std::string text = fmt::format("{} {} ", static_cast<int>(signature.mode), signature.session_time_zone);
  for (size_t i = 0; i < program.arguments.size(); ++i) {
    const UdfArgument& argument = signature.arguments[i];
    text += fmt::format("{}:{}={}", argument.keyword.size(), argument.keyword, argument.type.sql());
    describe_type(*program.arguments[i], text);
  }
  describe_type(*program.result, text += "->");
  for (const bool is_unused : signature.unused_fields) text += is_unused ? '-' : '+';
  Arena scratch;
  return text += runtime::digest(runtime::DigestKind::Sha256, snapshot, scratch);
}

bool returns(const Function& function) {
  return std::ranges::any_of(function.blocks,
                             [](const Block& block) { return block.instructions.back().op == Op::Return; });
}

bool has_side_effect(const Block& block) {
  return std::ranges::any_of(block.instructions, [](const Instruction& each) {
    return each.entry != nullptr && has_visible_effect(*each.entry);
  });
}

// A gap is taken to be rare if it is behind an exception, or if some other path does the UDF's work.
void check_gaps(const Compilation& compilation, bool works) {
  const std::vector<Gap>& gaps = compilation.gaps;
  const auto common = std::ranges::find(gaps, false, &Gap::is_rare);
  if (common != gaps.end() && !works) throw Refusal{common->reason};
  if (returns(compilation.program.functions[0])) return;
  throw Refusal{gaps.empty() ? compilation.located("raises for every row")
                             : (common != gaps.end() ? *common : gaps[0]).reason};
}

// Whether a row may end other than with a result, in the kernel or after an exit, or in a loop may never end.
bool may_raise(const Function& function) {
  Function sure = function;
  for (Block& block : sure.blocks) {
    for (Instruction& each : block.instructions) {
      if (each.op == Op::Poll) return true;
      if (each.op == Op::Call && !each.entry->may_raise()) each.targets.clear();
    }
  }
  const std::vector<bool> reachable = reachable_blocks(sure);
  for (size_t id = 0; id < reachable.size(); ++id) {
    const Op last = sure.blocks[id].instructions.back().op;
    if (reachable[id] && (last == Op::Exit || last == Op::Fail)) return true;
  }
  return false;
}

void finish(Program& program, const Compilation& compilation) {
  program.unused_fields = compilation.signature.unused_fields;
  specialise(program);
  program.never_raises = program.is_pure && !may_raise(program.specialised[0]);
  // Code beyond a gap may reach the variables by other means, as locals() and numexpr do.
  if (!compilation.gaps.empty()) std::ranges::fill(program.argument_uses, ArgumentUse());
  program.constant_bytes = program.constants.arena().bytes_held();
}

// Null if it has lost a wager.
std::shared_ptr<const Program> build(std::string_view bytes, const UdfSignature& signature, bool may_wager) {
  Snapshot snapshot = read_snapshot(bytes);
  Program& program = *snapshot.program;
  for (const UdfArgument& each : signature.arguments) {
    // The model of a Series makes its own times, in the session's zone.
    const bool is_raw =
        signature.mode == UdfMode::Pandas && (each.type.is(TypeId::Timestamp) || each.type.is(TypeId::TimestampNtz));
    program.arguments.push_back(column_type(is_raw ? TypeId::Long : each.type, each.nullable, signature.mode));
  }
  program.result = column_type(signature.result, true, signature.mode);
  program.fingerprint = fingerprint_of(bytes, signature, program);
  program.functions.emplace_back();
  program.argument_uses = find_argument_uses(snapshot, signature);
  skip_unread_fields(program);

  Compilation compilation(snapshot, signature);
  compilation.wagers.are_allowed = may_wager;
  for (const Object& object : snapshot.objects)
    compilation.field_names.insert(object.fields.begin(), object.fields.end());
  Builder builder(compilation);
  const bool works = build_row(builder);
  program.functions[0] = builder.finish();
  if (!compilation.wagers.are_won()) return nullptr;
  check_gaps(compilation, works && signature.mode != UdfMode::Pandas);  // There one exit takes its whole batch along.
  check_captured_state(compilation);
  program.may_change_arguments =
      !compilation.mutates_unknown.empty() || (snapshot.may_mutate && !compilation.gaps.empty());
  check_collectors(compilation, program.functions[0]);
  size_t size = 0;
  for (Function& function : program.functions) {
    hoist_displays(function, program.constants);
    simplify(function);
    size += function.size();
    program.is_pure &= std::ranges::none_of(function.blocks, has_side_effect);
  }
  if (size > max_instructions) compilation.refuse("is too large to compile");
  program.is_pure &= compilation.gaps.empty();
  if (!program.is_pure && !compilation.must_be_pure.empty()) {
    throw Refusal{compilation.gaps.empty() ? compilation.must_be_pure : compilation.gaps[0].reason};
  }
  finish(program, compilation);
  return snapshot.program;
}

}  // namespace

std::variant<std::shared_ptr<const Program>, NotCompiled> compile(std::string_view snapshot,
                                                                  const UdfSignature& signature) {
  try {
    const std::shared_ptr<const Program> program = build(snapshot, signature, true);
    return program ? program : build(snapshot, signature, false);
  } catch (const Refusal& refusal) {
    return NotCompiled{refusal.reason};
  } catch (const python::RowTooLarge&) {
    return NotCompiled{"captures more data than a kernel can hold"};
  }
}

bool may_change_arguments(const Program& program) { return program.may_change_arguments; }

bool is_pure(const Program& program) { return program.is_pure; }
bool never_raises(const Program& program) { return program.never_raises; }
std::span<const ArgumentUse> argument_uses(const Program& program) { return program.argument_uses; }

std::string to_text(const Program& program) {
  std::string text;
  for (size_t i = 0; i < program.specialised.size(); ++i) {
    text += (i > 0 ? fmt::format("\nfunction {}\n", i) : "") + to_text(program.specialised[i]);
  }
  return text;
}

}  // namespace firesteel::compiler
