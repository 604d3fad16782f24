#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/compiler.h"
#include "compiler/ir.h"
#include "runtime/python/columns.h"
#include "runtime/python/context.h"

namespace firesteel::compiler {

class Program {
 public:
  static constexpr size_t max_constant_bytes = size_t{2} << 30;

  explicit Program(int python_minor) : constants(python_minor, nullptr, max_constant_bytes) {}

  // Gives `object` the program's lifetime, for a constant to point to.
  template <class T>
  const T& keep(T object) {
    return *static_cast<const T*>(kept_.emplace_back(std::make_shared<const T>(std::move(object))).get());
  }

  // Equal for programs that do the same.
  std::string fingerprint;
  std::vector<std::unique_ptr<python::ColumnType>> arguments;
  std::unique_ptr<python::ColumnType> result;
  // The first does a row. The others are the recursive functions that it calls.
  std::vector<Function> functions;
  // The same as they run, with calls replaced by faster ones that say less.
  std::vector<Function> specialised;
  python::Context constants;
  size_t constant_bytes = 0;
  // It has no gaps, writes no output, and reads neither the clock nor random numbers.
  bool is_pure = true;
  bool never_raises = false;
  bool may_change_arguments = false;
  std::vector<ArgumentUse> argument_uses;
  std::vector<bool> unused_fields;

 private:
  std::vector<std::shared_ptr<const void>> kept_;
};

// Makes constants of the containers that `function` builds from constants and only reads.
void hoist_displays(Function& function, python::Context& constants);
// Makes `specialised`, whose calls know their constant arguments, or what becomes of their results.
void specialise(Program& program);

}  // namespace firesteel::compiler
