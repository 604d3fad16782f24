#include "plan/python_map.h"

namespace firesteel::plan {

std::optional<FunctionShape> shape_of(EvalType type) {
  switch (type) {
    case EvalType::Pickle:
    case EvalType::Arrow:
    case EvalType::Pandas:
    case EvalType::PandasIterator:
    case EvalType::PyArrow:
    case EvalType::PyArrowIterator: return FunctionShape::Scalar;
    case EvalType::PandasAggregate:
    case EvalType::PandasAggregateIterator:
    case EvalType::PyArrowAggregate:
    case EvalType::PyArrowAggregateIterator: return FunctionShape::Aggregate;
    case EvalType::PandasMap:
    case EvalType::PyArrowMap: return FunctionShape::Partitions;
    case EvalType::PandasGroups:
    case EvalType::PandasGroupsIterator:
    case EvalType::PyArrowGroups:
    case EvalType::PyArrowGroupsIterator: return FunctionShape::Groups;
    case EvalType::PandasCogroups:
    case EvalType::PyArrowCogroups: return FunctionShape::Cogroups;
    case EvalType::PickleTable:
    case EvalType::ArrowTable:
    case EvalType::PyArrowTable: return FunctionShape::Table;
  }
  return std::nullopt;
}

bool has_shape(const PythonFunction& function, FunctionShape shape) { return shape_of(function.eval_type) == shape; }

}  // namespace firesteel::plan
