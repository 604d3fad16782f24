#pragma once

// Profiles queries, for `firesteel profile`. Until that is switched on, each of these does nothing.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/duck/callbacks.h"
#include "plan/vocabulary.h"

namespace firesteel::compiler {
class Program;
}

namespace firesteel::plan {
struct FileSet;
}

namespace firesteel::engine {

class Database;
struct FileExtent;
struct Fragment;
struct Needs;
struct Piece;
class Recorder;
class UdfRunner;

// For all sessions of the process.
void start_profiling();
// A JSON object for each query that has ended since the last call. firesteel.profiling.embedded reads them.
std::vector<std::string> take_query_profiles();

// Records the query that this thread plans and runs for as long as it lives.
class Recording {
 public:
  explicit Recording(UdfRunner& udfs);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

 private:
  std::unique_ptr<Recorder> recorder_;
  Recorder* enclosing_;
};

// What the rest of the engine tells this thread's Recording.
namespace recorded {

// Gives the plan to optimize in its place.
plan::PlanPtr traced(const plan::PlanPtr& analyzed);

// Lives while an operator is lowered. The calls below are about the innermost.
class OperatorScope {
 public:
  explicit OperatorScope(const plan::Node& node);
  OperatorScope(const OperatorScope&) = delete;
  OperatorScope& operator=(const OperatorScope&) = delete;
  ~OperatorScope();

  Fragment result(Fragment fragment, const Needs& needs) const;

 private:
  Recorder* recorder_;
};

void files(const plan::FileSet& files, std::span<const FileExtent> extents);
void pieces(std::span<const Piece> pieces);
// Gives the SQL that `add` gives for the source.
std::string source(RowSource source, const std::function<std::string(RowSource)>& add);
// `udfs` are the calls that the program stands for: several, if it is a fusion.
ScalarCall kernel(ScalarCall call, const std::shared_ptr<const compiler::Program>& program, const plan::Exprs& udfs);
void compilation(const plan::Expr& call, const std::function<void()>& compile);

// Lives from before a statement starts until its result is gone.
class StatementScope {
 public:
  StatementScope(Database& database, duck::Connection& connection, const std::string& sql);
  StatementScope(const StatementScope&) = delete;
  StatementScope& operator=(const StatementScope&) = delete;
  ~StatementScope();

 private:
  Recorder* recorder_;
  const std::string& sql_;
  std::optional<double> nested_start_;
};

}  // namespace recorded
}  // namespace firesteel::engine
