#include "analyzer/analysis.h"

namespace firesteel::analyzer {

PlanPtr resolve(Analysis& /*analysis*/, const ast::MapInPython& /*map*/,
                const std::vector<ast::RelationPtr>& /*inputs*/) {
  throw unsupported("Python functions of partitions and groups");
}

}  // namespace firesteel::analyzer
