#pragma once

// What the compiler knows of a Python object: that it is some IR value, or all of its structure.

#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

#include "compiler/ir.h"

namespace firesteel::compiler {

struct Object;
struct Symbol;

// Immutable, and owned by the compilation. Null where nothing will be read.
using Sym = const Symbol*;
using Syms = std::vector<Sym>;

enum class Tag : uint8_t {
  Runtime,   // the IR value `number`
  Varying,   // only while paths are merged: a value of `kinds` that differs between them
  Unusable,  // `name` says why
  Null,
  Static,    // `object`
  Name,      // the library's `name`, with the attributes of `object` if there is one
  Tuple,     // `parts`, of the class `object` if there is one
  Listing,   // `parts` of a captured list, which are not all data
  Keywords,  // `parts`, by `names`
  Slice,     // start, stop and step
  Range,     // start, length and step
  TypeOf,    // the class of its one part
  Cell,      // the cell `number`
  Choice,    // one of the builder's `options`, by its one part
  Frame,     // the variables and stack of a suspended generator
  Closure,   // the code `object`; its parts are a tuple of cells and a tuple of defaults
  Partial,   // the callee, then arguments, the last of them by `names`
  Method,    // the method `name` of its one part
  // An iterator is its state. A step gives a new one, so it must have one owner.
  Forward,    // a container and a position
  Backward,   // the same
  Counting,   // the next number, how many are left, and the step
  Enumerate,  // an iterator and the count
  Zip,        // iterators
  Elements,   // of a Series, or with an `object` the batches given to that code: only its one part
  Generator,  // of the code `object`: the entry to resume at, then for each entry its frame there, or null
};

struct Symbol {
  Tag tag;
  uint32_t number = 0;
  const Object* object = nullptr;
  std::string_view name;
  Syms parts;
  std::vector<std::string_view> names;
  std::set<uint32_t> options;
  KindSet kinds;
  bool is_new = false;          // a runtime value that is certainly not a captured container
  bool holds_iterator = false;  // it is one, or has one among its parts
  Sym moved = nullptr;          // the iterator that was taken from this unusable symbol's place

  bool is_iterator() const { return tag >= Tag::Forward; }
};

// The arguments of a call. The last of them are passed by `keywords`.
struct Arguments {
  Syms values;
  std::vector<std::string_view> keywords;

  size_t positional() const { return values.size() - keywords.size(); }
};

}  // namespace firesteel::compiler
