#pragma once

// The tables of what compiled Python can call. An entry is a Python signature and a C++ function:
//
//   List* split(Context& context, Str text, std::optional<Str> separator, int64_t max_splits);
//   table.method<split>("str.split(sep=None, maxsplit=-1)");
//
// The compiler, the fuzzer and the manual all read the entry. See "Adding a function" in docs/compiler.md.

#include <cstddef>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/python/marshal.h"
#include "runtime/python/protocols.h"

namespace firesteel::python {

struct Parameter {
  enum class Passing : uint8_t { Position, Either, Keyword, ExtraPositions, ExtraKeywords };

  ParameterType type;
  std::string_view name;  // "self" for a receiver
  Passing passing = Passing::Either;
  std::optional<Value> default_value;
  std::string_view samples;
};

struct Entry {
  enum class Form : uint8_t { Function, Method, Attribute };

  Form form;
  std::string_view signature;
  std::string_view name;  // "math.sqrt", "str.split", "datetime.date.year"
  std::vector<Parameter> parameters;
  ResultType result;
  Thunk thunk;
  bool can_fail;  // it takes the context
  bool is_mutator = false;
  bool has_effect = false;
  bool returns_iterator = false;
  bool none_is_type_error = false;
  bool is_total = false;

  bool may_raise() const { return can_fail && !is_total; }

  // It changes its first argument.
  Entry& mutates() { return is_mutator = true, *this; }
  // It writes output or reads the clock, so it is never run at compile time.
  Entry& effect() { return has_effect = true, *this; }
  // It takes the context, but never fails.
  Entry& only_allocates() { return can_fail = false, *this; }
  // It may exit, but CPython then raises nothing and gives a value of the declared kinds. So an unused call is dropped.
  Entry& total() { return is_total = true, *this; }
  // Python returns an iterator over the list that the C++ function returns.
  Entry& iterator() { return returns_iterator = true, *this; }
  // None, where a parameter does not take it, raises TypeError. Without this the row exits.
  Entry& rejects_none() { return none_is_type_error = true, *this; }
  // A Python list of arguments for the fuzzer, where those of the parameter's kinds would only ever raise.
  Entry& samples(std::string_view parameter, std::string_view values);
};

// Entries of one name, in the order in which they are tried: as declared, but those that take any kind come later, and
// those that never return come last. A call that matches none exits.
using Overloads = std::span<const Entry* const>;

class Table {
 public:
  // "math.log(x, base, /)", "len(obj, /)", "operator.add(a, b, /)", "datetime.datetime.strptime(text, format, /)".
  // Defaults are None, bools, numbers and quoted text. `*args` is a `const Tuple&` and `**kwargs` a `const Dict&`.
  // What is named "native.<something>" serves the compiler and its models, and is not Python's.
  template <auto Function>
  Entry& function(std::string_view signature) {
    return add(Entry::Form::Function, signature, Marshal<Function>::describe());
  }
  // The receiver is the function's first parameter, and is left out of the signature. Its type decides which values
  // have the method.
  template <auto Function>
  Entry& method(std::string_view signature) {
    return add(Entry::Form::Method, signature, Marshal<Function>::describe());
  }
  template <auto Function>
  Entry& attribute(std::string_view name) {
    return add(Entry::Form::Attribute, name, Marshal<Function>::describe());
  }
  // To fill in. Several files may each set some hooks of a kind.
  KindHooks& kind(Kind kind) { return hooks_[static_cast<size_t>(kind)]; }

  const KindHooks& hooks(Kind kind) const { return hooks_[static_cast<size_t>(kind)]; }
  const std::deque<Entry>& entries() const { return entries_; }
  // Functions, and methods as in `str.upper(s)`, by their whole name.
  Overloads functions(std::string_view name) const { return find(functions_, name); }
  // By the last part of their name, for receivers of all kinds.
  Overloads methods(std::string_view name) const { return find(methods_, name); }
  Overloads attributes(std::string_view name) const { return find(attributes_, name); }

 private:
  using Index = std::map<std::string_view, std::vector<const Entry*>>;

  Entry& add(Entry::Form form, std::string_view signature, const NativeFunction& function);
  static Overloads find(const Index& index, std::string_view name);

  std::deque<Entry> entries_;
  Index functions_;
  Index methods_;
  Index attributes_;
  KindHooks hooks_[python_kind_count];
};

// All of the library. Its parts are listed in library.cpp.
const Table& library();

}  // namespace firesteel::python
