#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace firesteel::python {

// Well short of where CPython raises RecursionError.
inline constexpr size_t max_json_depth = 200;

// What a UDF may look at in a value from json.loads. The rest of the text is checked, but not built.
struct JsonNeeds {
  std::string_view key;             // by which the value is reached, if it is a member
  bool is_whole = false;            // everything, whatever else is said here
  bool are_objects_whole = false;   // everything, if it is an object
  std::vector<JsonNeeds> members;   // of an object, which seems to have no others
  std::vector<JsonNeeds> elements;  // one for all those of an array; with none, the array seems empty
};

}  // namespace firesteel::python
