#pragma once

// What python/firesteel/snapshot.py sends.

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/bytecode.h"
#include "runtime/python/value.h"

namespace firesteel::compiler {

class Program;

// Ends a compilation. Its text is the reason why the UDF stays in Python.
struct Refusal {
  std::string reason;
};

struct Object {
  enum class Type : uint8_t {
    Tuple,
    List,
    Set,
    FrozenSet,
    Dict,   // `items` are keys and values in turn
    Bytes,  // `name` is its hex digits
    Float,  // `name` is its repr
    Alias,
    Call,  // the result of calling `name` on `items`
    Name,  // a module, function or class of the library
    Code,
    Function,  // `items` are its free variables
    Partial,   // `items` are the callee and its first arguments
    Method,    // the method `name` of its one item
    Property,
    Class,  // of named tuples
    Instance,
    Opaque,  // `name` says what it is
  };

  Type type;
  std::string_view name;
  std::vector<python::Value> items;
  std::vector<python::Value> defaults;
  std::vector<std::pair<std::string_view, python::Value>> keywords;
  std::map<std::string_view, python::Value> attributes;
  std::vector<std::string_view> fields;
  const Object* definition = nullptr;  // a function's code, or a named tuple's class
  bool is_model = false;
  std::unique_ptr<Code> code;
};

// An operand is None, a bool, an int, a float or a str; or else it is of Kind::Prepared, and points to an Object.
// All text belongs to the program.
struct Snapshot {
  std::shared_ptr<Program> program;
  std::vector<Object> objects;
  std::vector<python::Value> functions;
  std::map<std::string_view, python::Value> models;
  bool may_mutate;  // some code might change a container
  bool may_rebind;  // some code might assign to an attribute or a variable by name
};

Snapshot read_snapshot(std::string_view bytes);

}  // namespace firesteel::compiler
