#pragma once

// Gives an unresolved plan Spark's names, types and nullability, or Spark's error.

#include <memory>
#include <string>

#include "common/owned_column.h"
#include "plan/ast_relation.h"
#include "plan/file_set.h"
#include "plan/node.h"
#include "plan/settings.h"

namespace firesteel::analyzer {

// What the analyzer asks of its session. Each lookup gives null where it finds nothing.
class Catalog {
 public:
  virtual ~Catalog() = default;

  // A view or a stored table.
  virtual plan::PlanPtr table(const ast::Name& name) = 0;
  virtual plan::PythonFunctionPtr function(const std::string& name) = 0;
  // The plan of a DataFrame that still exists.
  virtual plan::PlanPtr frame(int64_t plan_id) = 0;
  virtual std::shared_ptr<const plan::FileSet> open_files(const ast::ReadFiles& read) = 0;
  virtual Table collect(const plan::PlanPtr& plan) = 0;
};

plan::PlanPtr analyze(const ast::RelationPtr& relation, Catalog& catalog, const plan::Settings& settings);

}  // namespace firesteel::analyzer
