#pragma once

#include <memory>
#include <string>

#include "common/data_type.h"

namespace firesteel::plan {

// PySpark's PythonEvalType.
enum class EvalType {
  // One value for each row
  Pickle = 100,
  Arrow = 101,
  Pandas = 200,
  PandasIterator = 204,
  PyArrow = 250,
  PyArrowIterator = 251,
  // One value for each group or window frame
  PandasAggregate = 202,
  PandasAggregateIterator = 217,
  PyArrowAggregate = 252,
  PyArrowAggregateIterator = 254,
  // Rows for each partition, group or pair of groups
  PandasMap = 205,
  PyArrowMap = 207,
  PandasGroups = 201,
  PandasGroupsIterator = 216,
  PyArrowGroups = 209,
  PyArrowGroupsIterator = 215,
  PandasCogroups = 206,
  PyArrowCogroups = 210,
  // Table functions
  PickleTable = 300,
  ArrowTable = 301,
  PyArrowTable = 302
};

// Only workers unpickle it.
struct PythonFunction {
  std::string name;
  std::string command;  // the pickled pair of function and return type, or a table function's class
  EvalType eval_type = EvalType::Pickle;
  DataType return_type;  // void for a table function whose `analyze` tells it
  bool deterministic = true;
};

using PythonFunctionPtr = std::shared_ptr<const PythonFunction>;

}  // namespace firesteel::plan
