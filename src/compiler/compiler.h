#pragma once

// Turns a snapshot of a Python function into typed IR, specialised on its columns and captured values.

#include <memory>
#include <span>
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
  // Of a struct, the fields that nothing reads. They may be left null, where working them out cannot raise.
  std::vector<bool> unused_fields;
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

// Equal arguments give equal results, and nothing else happens.
bool is_pure(const Program& program);
// It is pure and raises for no arguments, so it may be run on values that no row has, and left out for rows.
bool never_raises(const Program& program);

// What a UDF may look at in an argument, in the kernel or out of it. Null would do for the rest.
struct ArgumentUse {
  bool is_read = true;
  std::vector<bool> fields_read;  // of a struct; empty for all
};
std::span<const ArgumentUse> argument_uses(const Program& program);

// The IR that runs, as docs/compiler.md shows it.
std::string to_text(const Program& program);

}  // namespace firesteel::compiler
