#pragma once

// Typed SSA. A value's type is the set of kinds that it may have; all operations are calls of table entries.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/python/value.h"

namespace firesteel::python {
struct Entry;
}

namespace firesteel::compiler {

using python::Kind;
using python::KindSet;

using ValueId = uint32_t;
using BlockId = uint32_t;

inline constexpr uint32_t no_id = UINT32_MAX;

struct ValueInfo {
  KindSet kinds;  // empty for a value that is never read
  std::optional<python::Value> constant;
};

// A use of a value, with what is known of its kinds at that place.
struct Operand {
  ValueId value;
  KindSet kinds;
};

enum class Op : uint8_t {
  Argument,  // reads column `number`
  Call,      // of `entry`
  Recurse,   // calls function `number`
  Is,        // whether its operand is of `kinds`
  Poll,      // stops if the query is cancelled
  Jump,      // passes its operands to the target's parameters
  Branch,
  Return,
  Exit,  // sends the row to the interpreter
  Fail,  // passes on the failure of a call
};

struct OpInfo {
  const char* name;
  bool ends_block;
  bool has_effect;
};
const OpInfo& info_of(Op op);

struct Instruction {
  Op op;
  ValueId result = no_id;
  std::vector<Operand> operands;
  // Of a branch, where it goes if true and if false. Of what can fail, where it then goes.
  std::vector<BlockId> targets;
  const python::Entry* entry = nullptr;
  KindSet kinds;
  uint32_t number = 0;
};

struct Block {
  std::vector<ValueId> parameters;
  std::vector<Instruction> instructions;
};

// Starts at block 0, whose parameters are its own. A block comes after those that dominate it.
struct Function {
  std::vector<ValueInfo> values;
  std::vector<Block> blocks;

  size_t size() const;
};

// For each block, whether control can get there.
std::vector<bool> reachable_blocks(const Function& function);
// Drops what is unreachable or unused, and joins blocks that follow each other.
void simplify(Function& function);
// Throws an internal error if the function is malformed.
void verify(const Function& function);
std::string to_text(const Function& function);
std::string to_text(KindSet kinds);

}  // namespace firesteel::compiler
