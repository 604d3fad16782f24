#include "engine/insight/recording.h"

#include <algorithm>
#include <duckdb_cpp.hpp>
#include <filesystem>
#include <utility>

#include "codegen/kernel.h"
#include "engine/duck/database.h"
#include "engine/files/format.h"
#include "engine/insight/query_profile.h"
#include "engine/udf/pieces.h"
#include "plan/file_set.h"

namespace firesteel::engine {

using namespace plan;

class Recorder {
 public:
  struct Open {
    std::optional<size_t> index;
    bool is_shown;  // else lowering has made the operator up, and `index` is of the one that it serves
  };
  struct Kernel {
    std::shared_ptr<const codegen::Kernel> kernel;
    double generated_before;
    std::shared_ptr<KernelTally> tally;
  };

  explicit Recorder(UdfRunner& runner) : udfs(runner) {}

  void enter(const Node& node) {
    if (!root_) return begin(node);
    const std::optional<size_t> above = innermost();
    const std::optional<size_t> own = above ? child_for(node, *above) : node_for_root(node);
    const bool is_part = !own && above && node.is<EvalUdfs>() && outline()[*above].node->is<EvalUdfs>();
    open_.push_back({own ? own : above, own || is_part});
    if (!own) return;
    OperatorMeasures& measures = profile.measures.operators[*own];
    measures = {.was_lowered = true, .seconds = measures.seconds, .scan = std::move(measures.scan)};
  }
  void leave() { open_.pop_back(); }

  std::optional<size_t> innermost() const { return open_.empty() ? std::nullopt : open_.back().index; }
  OperatorMeasures* measured() {
    return !open_.empty() && open_.back().is_shown ? &profile.measures.operators[*open_.back().index] : nullptr;
  }
  const Node& node() const { return *outline()[*open_.back().index].node; }

  UdfRunner& udfs;
  QueryProfile profile;
  std::vector<Kernel> kernels;
  std::filesystem::path statement_file;  // empty unless one is running
  const int exceptions = std::uncaught_exceptions();

 private:
  const Outline& outline() const { return profile.measures.outline; }

  // The first operator is the plan, which its owner lets go of before the recording ends.
  void begin(const Node& node) {
    root_ = std::make_shared<const Node>(node);
    profile.measures.outline = outline_of(*root_);
    profile.measures.operators.resize(outline().size());
    const bool is_shown = outline()[0].node == root_.get();
    open_.push_back({is_shown ? std::optional<size_t>(0) : std::nullopt, is_shown});
    profile.measures.operators[0].was_lowered = is_shown;
  }

  std::optional<size_t> node_for_root(const Node& node) const {
    return outline()[0].node == &node ? std::optional<size_t>(0) : std::nullopt;
  }

  // Lowering may take a copy, as of a scan with fewer files, and may take an operator again after a trial.
  std::optional<size_t> child_for(const Node& node, size_t parent) const {
    std::optional<size_t> again;
    for (const size_t child : outline()[parent].children) {
      const Node& shown = *outline()[child].node;
      if (node.kind.index() != shown.kind.index() || node.output != shown.output || node.exprs != shown.exprs) continue;
      if (!profile.measures.operators[child].was_lowered) return child;
      again = child;
    }
    return again;
  }

  PlanPtr root_;
  std::vector<Open> open_;
};

namespace {

std::atomic<bool> is_profiling = false;
std::mutex profiles_mutex;
std::vector<std::string> profiles;
thread_local Recorder* current = nullptr;

OperatorMeasures* measured() { return current != nullptr ? current->measured() : nullptr; }

PieceReader tallied(const std::function<PieceReader(size_t)>& open, size_t piece, SourceTally& tally) {
  const double start = seconds_now();
  ++tally.opened;
  PieceReader read = open(piece);
  tally.seconds[piece] += seconds_now() - start;
  return [read = std::move(read), piece, &tally](duck::DataChunk& chunk) {
    const double before = seconds_now();
    read(chunk);
    tally.seconds[piece] += seconds_now() - before;
    tally.rows += chunk.GetVector(0).GetSize();
  };
}

}  // namespace

void start_profiling() { is_profiling = true; }

std::vector<std::string> take_query_profiles() {
  const std::scoped_lock lock(profiles_mutex);
  return std::exchange(profiles, {});
}

Recording::Recording(UdfRunner& udfs)
    : recorder_(is_profiling ? std::make_unique<Recorder>(udfs) : nullptr),
      enclosing_(std::exchange(current, recorder_.get())) {}

Recording::~Recording() {
  current = enclosing_;
  if (!recorder_) return;
  recorder_->profile.is_complete = std::uncaught_exceptions() == recorder_->exceptions;
  for (const Recorder::Kernel& each : recorder_->kernels)
    each.tally->generation_seconds = codegen::generation_seconds(*each.kernel) - each.generated_before;
  try {
    std::string json = to_json(recorder_->profile, recorder_->udfs);
    const std::scoped_lock lock(profiles_mutex);
    profiles.push_back(std::move(json));
  } catch (...) {  // NOLINT(bugprone-empty-catch): as when it was cancelled before its UDFs were compiled
  }
}

namespace recorded {

PlanPtr traced(const PlanPtr& analyzed) {
  return current != nullptr ? current->profile.origins.trace(analyzed) : analyzed;
}

OperatorScope::OperatorScope(const Node& node) : recorder_(current) {
  if (recorder_ != nullptr) recorder_->enter(node);
}

OperatorScope::~OperatorScope() {
  if (recorder_ != nullptr) recorder_->leave();
}

Fragment OperatorScope::result(Fragment fragment, const Needs& needs) const {
  if (OperatorMeasures* own = measured()) {
    const Node& node = recorder_->node();
    if (node.is<Shared>() || node.is<Limit>()) own->table = fragment.from;
    const bool shuffles = node.is<Repartition>() && node.as<Repartition>()->count != 1 &&
                          node.as<Repartition>()->method != Repartition::Method::Merge;
    own->was_skipped = node.is<Sort>() ? !needs.order : shuffles && !fragment.placement.partitions.column;
  }
  return fragment;
}

void files(const FileSet& files, std::span<const FileExtent> extents) {
  OperatorMeasures* own = measured();
  if (own == nullptr) return;
  const uint64_t read_in_trial = own->scan ? own->scan->bytes_read : 0;
  ScanMeasures& scan = own->scan.emplace(ScanMeasures{.bytes_read = read_in_trial});
  for (const DataFile& file : files.files) {
    scan.paths.push_back(file.path);
    scan.bytes += file.size;
  }
  for (const FileExtent& extent : extents) scan.stored_rows += extent.row_end;
}

void pieces(std::span<const Piece> pieces) {
  OperatorMeasures* own = measured();
  if (own == nullptr) return;
  own->piece_rows.clear();
  for (const Piece& piece : pieces) {
    own->piece_rows.push_back(piece.rows);
    for (const size_t rows : piece.group_sizes) own->largest_group = std::max(own->largest_group, rows);
  }
}

std::string source(RowSource source, const std::function<std::string(RowSource)>& add) {
  OperatorMeasures* own = measured();
  if (own == nullptr) return add(std::move(source));
  const auto tally = std::make_shared<SourceTally>(source.pieces);
  source.open = [open = std::move(source.open), tally](size_t piece) { return tallied(open, piece, *tally); };
  return own->sources.emplace_back(Source{add(std::move(source)), tally}).sql;
}

ScalarCall kernel(ScalarCall call, const std::shared_ptr<const compiler::Program>& program, const Exprs& udfs) {
  OperatorMeasures* own = measured();
  if (own == nullptr) return call;
  const auto tally = std::make_shared<KernelTally>();
  tally->udfs = udfs.size();
  for (const ExprPtr& udf : udfs) own->kernels[udf.get()] = tally;
  const auto code = codegen::kernel_for(program);
  const bool is_new = std::ranges::count(current->kernels, code, &Recorder::Kernel::kernel) == 0;
  if (is_new) current->kernels.push_back({code, codegen::generation_seconds(*code), tally});
  call.for_thread = [for_thread = std::move(call.for_thread), tally]() -> VectorFunction {
    const double start = seconds_now();
    VectorFunction run = for_thread();
    tally->seconds += seconds_now() - start;
    return [run = std::move(run), tally](const Batch& arguments, ColumnWriter& result) {
      const double before = seconds_now();
      run(arguments, result);
      tally->seconds += seconds_now() - before;
      tally->rows += arguments.rows;
    };
  };
  return call;
}

void compilation(const Expr& call, const std::function<void()>& compile) {
  if (current == nullptr) return compile();
  const double start = seconds_now();
  compile();
  current->profile.compile_seconds[call.as<UdfCall>()->chain.back().get()] += seconds_now() - start;
}

// One that runs inside another, as to write a file of the other's rows, is only timed.
StatementScope::StatementScope(Database& database, duck::Connection& connection, const std::string& sql)
    : recorder_(current), sql_(sql) {
  if (recorder_ == nullptr) return;
  if (!recorder_->statement_file.empty()) {
    nested_start_ = seconds_now();
    return;
  }
  const std::filesystem::path file = database.private_folder() + "/" + column_name(new_column_id()) + ".json";
  connection.GetConfig().SetOption("enable_profiling", "json");
  connection.GetConfig().SetOption("profiling_output", file.string());
  recorder_->statement_file = file;
}

StatementScope::~StatementScope() {
  if (recorder_ == nullptr) return;
  if (nested_start_) {
    recorder_->profile.measures.result_seconds += seconds_now() - *nested_start_;
    return;
  }
  const std::filesystem::path file = std::exchange(recorder_->statement_file, {});
  try {
    attribute(file, sql_, recorder_->innermost(), recorder_->profile.measures);
    std::filesystem::remove(file);
  } catch (...) {  // NOLINT(bugprone-empty-catch): the query matters more than its profile
  }
}

}  // namespace recorded
}  // namespace firesteel::engine
