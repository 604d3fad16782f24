#pragma once

// Turns a snapshot of a Python function into typed IR, specialised on its columns and captured values.

#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/data_type.h"

namespace firesteel::compiler {

// Which of Spark's contracts applies to the arguments and the result.
enum class UdfMode { Pickle, Arrow, Pandas };

struct UdfArgument {
  DataType type;
  bool nullable = true;
  std::string keyword;  // empty when passed by position
};

struct UdfSignature {
  UdfMode mode = UdfMode::Arrow;
  std::vector<UdfArgument> arguments;
  DataType result;
  std::string session_time_zone;
};

// Verified and optimised IR, with the constants that it needs.
class Program;

struct NotCompiled {
  std::string reason;  // "job.py:12: calls textwrap.indent, which has no native version"
};

// `snapshot` is what firesteel.snapshot made of a chain of UDFs, each of which is given the result of the one before.
std::variant<std::shared_ptr<const Program>, NotCompiled> compile(std::string_view snapshot,
                                                                  const UdfSignature& signature);

// Whether it may change a list or dict that it is given.
bool may_change_arguments(const Program& program);

// The IR, as docs/compiler.md shows it.
std::string to_text(const Program& program);

}  // namespace firesteel::compiler
