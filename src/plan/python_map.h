#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/python_function.h"
#include "plan/vocabulary.h"

namespace firesteel::plan {

// What a MapPartitions does. Its expressions are the keys, then one for each of `order`, then the arguments.
struct PythonMap {
  PythonFunctionPtr function;
  std::optional<size_t> keys;        // absent where the function takes the partitions as they are
  std::vector<SortDirection> order;  // of the rows of a group
  std::vector<std::string> names;    // one for each argument
};

}  // namespace firesteel::plan
