#include "analyzer/analysis.h"

namespace firesteel::analyzer {

PlanPtr resolve(Analysis& /*analysis*/, const ast::ParseText& /*parse*/, const PlanPtr& /*input*/) {
  throw unsupported("parsing a DataFrame of strings with spark.read");
}

}  // namespace firesteel::analyzer
