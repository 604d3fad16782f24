#pragma once

// Python's operations on symbols. Each folds what is known and emits the rest, or else ends the path.

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "compiler/builder.h"
#include "runtime/python/table.h"

namespace firesteel::compiler {

// constants.cpp
Sym symbol_of(Builder& builder, python::Value operand);
// The symbol as a runtime value.
Sym materialise(Builder& builder, Sym symbol);
// The items of a tuple, or of a captured list, where their number is known.
std::optional<Syms> known_items(Builder& builder, Sym symbol);
// For reasons: "textwrap.indent", "a generator".
std::string describe(const Builder& builder, Sym symbol);

// captured_state.cpp
// Whether a value made at compile time can be shared by all rows.
bool is_shareable(python::Value value);
void note_escape(Builder& builder, Sym value);
void note_call(Builder& builder, const python::Entry& entry, const Syms& arguments);
// Refuses a UDF whose rows might change what other rows read.
void check_captured_state(const Compilation& compilation);

// contents.cpp
void note_argument(Builder& builder, Sym value, const python::ColumnType& type);
// The call as one that takes a Row's field by its place, or null.
Sym field_by_name(Builder& builder, const python::Entry& entry, const Syms& arguments);
KindSet kinds_of_result(Builder& builder, const python::Entry& entry, const Syms& arguments);
void note_result(Builder& builder, const python::Entry& entry, const Syms& arguments, Sym result);
void note_growth(Builder& builder, const python::Entry& entry, const Syms& arguments);

// argument_uses.cpp
std::vector<ArgumentUse> find_argument_uses(const Snapshot& snapshot, const UdfSignature& signature);

// table_calls.cpp
Sym call_overloads(Builder& builder, std::string_view name, python::Overloads overloads, Arguments arguments);
Sym call_entry(Builder& builder, std::string_view name, Syms arguments);

// calls.cpp
Sym call(Builder& builder, Sym callee, Arguments arguments);
// As call(), but leaves for `returned` from each place where a result is made.
void call_to(Builder& builder, Sym callee, Arguments arguments, Label& returned);
// `callee(*values, **keywords)`.
Sym call_spread(Builder& builder, Sym callee, Sym values, Sym keywords);
// By an intrinsic, a model or a table entry.
Sym call_named(Builder& builder, std::string_view name, Arguments arguments);
// Null if there is none, or if it is the one being compiled.
Sym model_of(Builder& builder, std::string_view name);
Sym new_cell(Builder& builder, Sym content);

// attributes.cpp
Sym attribute(Builder& builder, Sym owner, std::string_view name);
Sym method(Builder& builder, Sym owner, std::string_view name);
Sym call_method(Builder& builder, Sym receiver, std::string_view name, Arguments arguments);
// Null if the owner has no such attribute that is known at compile time.
Sym static_attribute(Builder& builder, Sym owner, std::string_view name);

// choices.cpp
// Alike but for what their parts are.
bool same_structure(Sym a, Sym b);
// Null for what cannot be one of a choice's options.
Sym as_choice(Builder& builder, Sym symbol);
Sym for_each_option(Builder& builder, Sym choice, const std::function<Sym(Sym)>& use);
// Exits for an index that is negative or out of range.
Sym item_by_index(Builder& builder, const Syms& items, Sym index);

// operators.cpp
Sym truth(Builder& builder, Sym value);
Sym negation(Builder& builder, Sym condition);
Syms unpack(Builder& builder, Sym iterable, size_t before, std::optional<size_t> after_star);
[[noreturn]] void raise(Builder& builder, Sym exception);

// classes.cpp
// Whether it is certainly something to call.
bool is_function(Builder& builder, Sym symbol);
// The kinds whose class is, or derives from, the library's class `name`.
KindSet kinds_of_class(std::string_view name, bool with_subclasses);
// `a is b` where one is a class. Null if neither is.
Sym same_class(Builder& builder, Sym a, Sym b);

// iterators.cpp
struct Advance {
  Sym item;
  Sym iterator;
};
Sym iterator_of(Builder& builder, Sym iterable);
// Follows `at_end`, whose path must end, where there are no more items.
Advance advance(Builder& builder, Sym iterator, const Builder::Action& at_end);
void for_each(Builder& builder, Sym iterable, const std::function<void(Sym)>& visit);
// A new list of all the items.
Sym drain(Builder& builder, Sym iterable);
Sym drain_at_most(Builder& builder, Sym iterator, size_t count);
bool is_worth_unrolling(Builder& builder, Sym iterator);

// frame.cpp
// Inlines a call. Its results leave for `returned`.
void run_function(Builder& builder, const Code& code, Syms variables, Label& returned);
Advance resume_generator(Builder& builder, Sym generator, const Builder::Action& at_end);

// elementwise.cpp
// It writes output, or reads the clock or random numbers.
bool has_visible_effect(const python::Entry& entry);
BatchScope scope_from_here(Builder& builder, bool collects);
// Returns the first steps of the loop's blocks.
std::set<uint32_t> check_element_loop(Builder& builder, const Code& code, const Region& loop, Sym elements);
// The entry to call in place of one that may change what rows share, or null.
const python::Entry* entry_within_batch(Builder& builder, const python::Entry& entry, const Syms& arguments);
void check_collectors(const Compilation& compilation, const Function& function);

// What a name means to the compiler itself. Returns null to leave the call to a model or the tables.
using Intrinsic = Sym (*)(Builder&, const Syms&);
struct IntrinsicEntry {
  std::string_view name;
  size_t fewest;
  size_t most;
  Intrinsic lower;
};
std::span<const IntrinsicEntry> operator_intrinsics();
std::span<const IntrinsicEntry> class_intrinsics();
std::span<const IntrinsicEntry> iterator_intrinsics();
std::span<const IntrinsicEntry> elementwise_intrinsics();

}  // namespace firesteel::compiler
