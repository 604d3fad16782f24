#pragma once

// A function's bytecode, as python/firesteel/bytecode.py evens it out, and the shape of its control flow.

#include <cstdint>
#include <string_view>
#include <vector>

#include "runtime/python/value.h"

namespace firesteel::compiler {

enum class Opcode : uint8_t {
  Const,
  Null,  // the empty one of a call's two first slots
  Pop,
  Copy,
  Swap,
  Load,
  Take,  // loads a variable, bound or not, and unbinds it
  Store,
  MakeCell,
  LoadCell,
  StoreCell,
  Attribute,
  Method,  // an attribute that is about to be called
  Apply,   // calls what the operand names on the top `number` values
  Call,    // the operand is the keywords
  CallSpread,
  MakeFunction,
  SetFunctionPart,
  Unpack,
  UnpackStar,
  Jump,
  JumpIfTrue,
  JumpIfFalse,
  ForIter,
  Return,
  Yield,
  Raise,
  Unsupported,
};

struct Step {
  Opcode opcode;
  uint32_t number;
  python::Value operand;  // see Snapshot
  uint32_t line;
  int32_t handler;  // the step that an exception goes to, or -1
  uint32_t handler_depth;
  bool pushes_offset;
};

// A basic block, or with a `body` the head of a loop.
struct Region {
  uint32_t first;
  bool is_loop = false;
  std::vector<Region> body;
};

struct BlockFacts {
  bool starts_block = false;
  bool is_handler = false;
  bool is_rare = true;     // reached only by an exception, or ends in raising one
  std::vector<bool> live;  // for each variable
};

struct Code {
  std::string_view name;
  std::string_view file;
  bool is_model;
  bool is_generator;
  std::vector<std::string_view> variables;  // parameters first; free variables and the handled exception last
  size_t free;
  size_t positional_only;
  size_t positional;
  size_t keyword_only;
  bool extra_positions;
  bool extra_keywords;
  std::vector<Step> steps;

  // Every region comes after those that lead to it, but for the edges that close a loop.
  std::vector<Region> regions;
  std::vector<BlockFacts> facts;      // for each step
  std::vector<uint32_t> entry_steps;  // the first, and each one after a yield
};

// Fills in what follows the steps.
void analyse_control_flow(Code& code);

}  // namespace firesteel::compiler
