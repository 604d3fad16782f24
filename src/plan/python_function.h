#pragma once

#include <memory>
#include <string>

#include "common/data_type.h"

namespace firesteel::plan {

// PySpark's PythonEvalType, for the kinds that give one value per row.
enum class EvalType {
  Pickle = 100,
  Arrow = 101,
  Pandas = 200,
  PandasIterator = 204,
  PyArrow = 250,
  PyArrowIterator = 251
};

struct PythonFunction {
  std::string name;
  std::string command;  // the pickled pair of function and return type; only workers unpickle it
  EvalType eval_type = EvalType::Pickle;
  DataType return_type;
  bool deterministic = true;
};

using PythonFunctionPtr = std::shared_ptr<const PythonFunction>;

}  // namespace firesteel::plan
