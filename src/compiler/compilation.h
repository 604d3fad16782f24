#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "compiler/program.h"
#include "compiler/snapshot.h"
#include "compiler/symbol.h"

namespace firesteel::compiler {

// The work that a compilation may do, counted in instructions followed and objects looked at.
inline constexpr size_t max_steps = 200'000;
// How deeply calls and generators may nest.
inline constexpr int max_depth = 40;

// A place where the compiler gave up, and which rows leave by.
struct Gap {
  std::string reason;
  bool is_rare;
};

// In a pandas UDF, the code that runs once for each row, or for each batch. Values and cells from before it are shared.
struct BatchScope {
  ValueId first_value = 0;  // zero outside such code
  uint32_t first_cell = 0;
  bool collects = false;  // it may append one result to a list from before
  bool is_of_batches = false;
};

// That the lists and dicts whose contents were relied on get no other items. See contents.cpp.
struct Wagers {
  bool are_allowed = true;
  KindSet made_on;
  KindSet grown_unseen;  // by way of a value that may be any container of its kind
  bool is_one_lost = false;

  bool are_won() const { return !is_one_lost && !made_on.overlaps(grown_unseen); }
};

// What the functions of one program share while they are built.
struct Compilation {
  Compilation(Snapshot& read, const UdfSignature& declared)
      : snapshot(read), program(*read.program), signature(declared) {}

  Sym make(Symbol symbol);
  Sym unusable(std::string why);
  // `problem` after the user's line that is being compiled: "job.py:12: calls ...".
  std::string located(std::string_view problem) const;
  [[noreturn]] void refuse(std::string_view problem) const { throw Refusal{located(problem)}; }

  const Snapshot& snapshot;
  Program& program;
  const UdfSignature& signature;

  std::deque<Symbol> symbols;
  std::deque<std::string> texts;
  std::map<const Object*, std::optional<python::Value>> data;
  std::map<const Object*, const python::TupleShape*> shapes;
  std::map<std::pair<const Object*, size_t>, uint32_t> recursive_functions;
  std::map<uint64_t, bool> holds_mutable;  // by a constant container's address
  std::set<std::string_view> field_names;  // of all Rows and named tuples
  uint32_t cell_count = 0;
  size_t steps_run = 0;

  // Where the compiler is.
  struct Place {
    std::string_view file;
    uint32_t line = 0;
    const Code* code = nullptr;
    bool is_rare = false;
    bool is_unlikely = false;  // in a method of one of the many kinds that its receiver may have
    bool in_generator = false;
    int unrolled_loops = 0;
    int depth = 0;
  } place;
  std::vector<const Object*> inlined;

  size_t number_types_seen = 0;  // places where it may show whether a number is an int or a float
  BatchScope batch;
  std::map<ValueId, ValueId> collectors;  // such lists, with the first value of their scope

  Wagers wagers;
  std::vector<Gap> gaps;
  bool reads_captured_container = false;
  bool captured_container_escapes = false;  // into a value that is not a constant
  std::string must_be_pure;                 // where a cache is taken to make no difference
  std::string mutates_unknown;              // where a container that might be captured is changed
};

// Sets a variable until the end of a scope.
template <class T>
class Scoped {
 public:
  Scoped(T& variable, std::type_identity_t<T> value)
      : variable_(variable), old_(std::exchange(variable, std::move(value))) {}
  Scoped(const Scoped&) = delete;
  Scoped& operator=(const Scoped&) = delete;
  ~Scoped() { variable_ = std::move(old_); }

  const T& old() const { return old_; }

 private:
  T& variable_;
  T old_;
};

}  // namespace firesteel::compiler
