#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/python_function.h"
#include "plan/vocabulary.h"

namespace firesteel::plan {

// What a Python function is given, and what it gives.
enum class FunctionShape { Scalar, Aggregate, Partitions, Groups, Cogroups, Table };

// Nothing for a number that is no EvalType.
std::optional<FunctionShape> shape_of(EvalType type);
bool has_shape(const PythonFunction& function, FunctionShape shape);

// What a MapPartitions does. Its expressions are the keys, then one for each of `order`, then the arguments.
struct PythonMap {
  PythonFunctionPtr function;
  std::optional<size_t> keys;        // absent where the function takes the partitions as they are
  std::vector<SortDirection> order;  // of the rows of a group
  std::vector<Field> arguments;      // as the function sees them
  std::vector<std::string> keywords;
  Options details;  // for the worker's code of this kind of function
};

}  // namespace firesteel::plan
