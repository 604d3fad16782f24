#pragma once

// Builds one IR function along the paths that the compiler follows, and merges them where they meet.

#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "compiler/compilation.h"

namespace firesteel::compiler {

// Thrown where the path being followed goes no further: it has jumped, raised or exited.
struct PathEnds {};

// Where a path is, and what holds there.
struct Path {
  BlockId block;
  std::map<ValueId, KindSet> narrowed;
  std::map<uint32_t, Sym> cells;
  ValueId newest = no_id;  // of the values that are certain to have been computed
};

// A place that paths jump to, each with the same number of symbols.
struct Label {
  struct Edge {
    Path path;
    Syms values;
  };
  std::vector<Edge> edges;
};

// What a bool says of the kinds of another value.
struct KindTest {
  ValueId subject;
  KindSet if_true;
  KindSet if_false;
};

// What is known of the items of a tuple or list, or the values of a dict.
struct Contents {
  KindSet kinds = KindSet::any();                 // empty while there are none
  const python::ColumnType* item_type = nullptr;  // if they are containers from a column
  const python::ColumnType* record = nullptr;     // if it is a Row from a column
  bool has_one_name = false;                      // no other value with known contents is the same container
  bool is_relied_on = false;
};

class Builder {
 public:
  using Action = std::function<void()>;
  using Producer = std::function<Sym()>;

  explicit Builder(Compilation& compilation);

  Compilation& compilation() const { return compilation_; }
  Sym make(Symbol symbol) const { return compilation_.make(std::move(symbol)); }
  Sym tuple(Syms parts) const { return make({.tag = Tag::Tuple, .parts = std::move(parts)}); }
  Function finish();

  // Runtime values.
  Sym constant(python::Value value);
  Sym none() { return constant(python::Value::none()); }
  Sym boolean(bool value) { return constant(python::Value::boolean(value)); }
  Sym integer(int64_t value) { return constant(python::Value::integer(value)); }
  Sym text(std::string_view text);
  Sym pointer(const void* object) { return constant(python::Value::pointer(Kind::Prepared, object)); }
  Sym unbound() { return constant(python::Value::of(Kind::Unbound, 0)); }
  Sym parameter();
  ValueId value_count() const { return static_cast<ValueId>(function_.values.size()); }
  // On this path. Empty for what cannot become a runtime value.
  KindSet kinds_of(Sym symbol) const { return kinds_on(path_, symbol); }
  std::optional<python::Value> constant_of(Sym symbol) const;
  // On every path.
  bool is_constant(Sym value) const { return function_.values[value->number].constant.has_value(); }
  std::optional<int64_t> integer_of(Sym symbol) const;
  std::map<ValueId, Contents>& contents() { return contents_; }
  Syms& options() { return options_; }
  std::map<uint32_t, Sym>& cells() { return path_.cells; }

  // Appends an instruction on runtime values. Its failure goes to `on_failure`. With no `result`, the path ends.
  Sym emit(Instruction instruction, const Syms& operands, KindSet result, bool can_fail, bool is_new = false);
  Sym is(Sym value, KindSet kinds);
  std::optional<KindTest> test_of(Sym condition) const;
  void set_test(Sym condition, KindTest test);

  // These end the path.
  [[noreturn]] void give_back(Sym result);
  [[noreturn]] void exit();
  // An exit for which `problem` is the reason, if it is not rare.
  [[noreturn]] void unsupported(std::string_view problem);
  [[noreturn]] void jump(Label& label, Syms values);

  // As jump(), for a caller that goes on with another path.
  void leave_for(Label& label, Syms values);
  bool is_reached(Label& label);
  // Goes on from where the label's paths meet, with their symbols merged.
  Syms bind(Label& label);
  // Follows each of the label's paths by itself.
  void for_each_edge(Label& label, const std::function<void(const Syms&)>& follow);
  // Binds `head` and runs `body`, which jumps back to it, again and again until the types have settled.
  void loop(Label& head, const std::function<void(Syms)>& body);

  // Runs `action`, and returns also if its path ends.
  static void follow(const Action& action);
  // Follows `then`, whose path must end, where `condition` is `when`; and goes on where it is not.
  void divert(Sym condition, bool when, const Action& then);
  Sym choose(Sym condition, const Producer& if_true, const Producer& if_false);
  // Exits unless `value` is of `kinds`.
  void guard(Sym value, KindSet kinds);

  // Leaves for the exception handler. Null if there is none.
  const Action* on_failure = nullptr;

 private:
  static constexpr BlockId failure_block = 1;

  BlockId new_block();
  ValueId new_value(ValueInfo info);
  ValueId compute_value(KindSet kinds);
  Sym runtime(ValueId value, bool is_new);
  KindSet kinds_on(const Path& path, Sym symbol) const;
  void append(Instruction instruction, const Syms& operands);
  void narrow(Sym condition, bool holds);

  // Merging, in merging.cpp. A shape is a symbol whose differing parts are Varying.
  Sym joined(Sym shape, const Path& known, Sym other, const Path& path);
  Sym joined_choices(Sym shape, const Path& known, Sym other, const Path& path);
  Sym generalised(Sym shape, const Path& path, const Path& without);
  ValueId newest_in_common(ValueId a, ValueId b) const;
  Sym with_parts(Sym symbol, const std::function<Sym(size_t)>& part);
  bool widen(Label::Edge& shape, const Label::Edge& edge, bool closes_loop);
  Syms enter(const Label::Edge& shape, BlockId block);
  Sym with_parameters(Sym shape, BlockId block);
  void connect(Label::Edge edge, const Label::Edge& shape, BlockId block);
  void gather(Sym shape, Sym actual, Syms& passed);

  Compilation& compilation_;
  Function function_;
  Path path_;
  std::map<ValueId, ValueId> older_;  // for each computed value, what was the newest on its path before
  std::vector<bool> discarded_;       // blocks of an attempt at a loop whose types had not settled
  std::map<std::pair<uint64_t, uint64_t>, Sym> constants_;
  std::map<std::string_view, Sym> texts_;
  std::map<ValueId, KindTest> tests_;
  std::map<BlockId, Gap> gaps_;
  std::map<ValueId, Contents> contents_;
  Syms options_;
};

}  // namespace firesteel::compiler
