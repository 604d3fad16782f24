#pragma once

// Runs a program on bounds instead of values, down every path that they leave open.

#include <functional>
#include <span>
#include <vector>

#include "compiler/bounds.h"
#include "compiler/program.h"

namespace firesteel::compiler {

// A column's cells, as the UDF gets them.
struct ArgumentBounds {
  std::optional<Bounds> present;  // nothing if all are null
  bool may_be_null = false;
  bool may_fail = false;  // in being read
};

class BoundedRun {
 public:
  // The bounds are of a result as its cell holds it.
  using ResultCheck = std::function<bool(const Bounds& result)>;

  BoundedRun(const Program& program, python::Context& context, ResultCheck is_unwanted);

  // Whether every such row returns an unwanted result, and does nothing else.
  bool always_unwanted(std::span<const ArgumentBounds> arguments);

 private:
  using State = std::vector<Bounds>;

  bool follow(State& state, BlockId block, size_t next);
  bool read_argument(State& state, const Instruction& read, BlockId block, size_t next);
  bool call(State& state, const Instruction& call);
  std::optional<Bounds> converted(const Instruction& call, const Bounds& result);
  std::optional<Bounds> date_of_fields(const State& state, const Instruction& call) const;

  const Function& function_;
  python::Context& context_;
  ResultCheck is_unwanted_;
  // The program's own remembers whether it has warned of a lost result.
  python::ColumnType result_type_;
  State constants_;
  std::vector<const Instruction*> definitions_;

  std::span<const ArgumentBounds> arguments_;
  bool is_one_row_ = false;  // so there is one path, on which objects can be made and changed
  int steps_left_ = 0;
};

}  // namespace firesteel::compiler
