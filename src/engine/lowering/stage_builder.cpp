#include "engine/lowering/stage_builder.h"

#include <algorithm>
#include <utility>

#include "engine/insight/recording.h"
#include "engine/lowering/partition_count.h"
#include "engine/lowering/placed_rows.h"
#include "plan/python_map.h"

namespace firesteel::engine {
namespace {

using namespace plan;

bool uses_outer_columns(const Lowering& lowering, const Exprs& exprs, const std::vector<PlanPtr>& inputs) {
  ColumnSet used;
  for (const ExprPtr& expr : exprs) add_columns_used(expr, used);
  return std::ranges::any_of(used, [&](ColumnId id) { return lowering.outer_columns.contains(id); }) ||
         std::ranges::any_of(
             inputs, [&](const PlanPtr& input) { return uses_outer_columns(lowering, input->exprs, input->inputs); });
}

// The stage runs before the query around it has any rows.
PlanPtr uncorrelated(const Lowering& lowering, const PlanPtr& input, const Exprs& exprs) {
  if (lowering.outer_columns.empty() || !uses_outer_columns(lowering, exprs, {input})) return input;
  throw unsupported("a UDF that runs in Python in a correlated subquery");
}

// People name a number of partitions to limit how many calls run at once, too.
bool has_chosen_partitions(const Node& node) {
  if (const auto* repartition = node.as<Repartition>()) return repartition->count.has_value();
  return node.inputs.size() == 1 && has_chosen_partitions(*node.input());
}

const PythonFunction& first_function(const workers::UdfTask& task) { return *task.invocations.at(0).chain.at(0); }

// After how many rows a task may be cut, if its functions keep no state. Nothing where they see the whole of it.
std::optional<size_t> unit_of_work(const PythonFunction& function, const Settings& settings) {
  switch (function.eval_type) {
    case EvalType::Pickle:
    case EvalType::Arrow: return 1;
    case EvalType::Pandas:
    case EvalType::PyArrow: return rows_per_batch(settings);
    default: break;
  }
  const bool takes_groups = has_shape(function, FunctionShape::Aggregate) ||
                            has_shape(function, FunctionShape::Groups) || has_shape(function, FunctionShape::Cogroups);
  return takes_groups ? std::optional<size_t>(1) : std::nullopt;
}

size_t divide_up(size_t total, size_t parts) { return std::max<size_t>((total + parts - 1) / parts, 1); }

}  // namespace

StageBuilder::StageBuilder(Lowering& lowering, const PlanPtr& input, const Exprs& exprs, const Needs& needs)
    : lowering_(lowering),
      plan_(uncorrelated(lowering, input, exprs)),
      needs_(needs),
      input_(lowering, input, exprs, {.order = true, .partition = true, .file_name = needs.file_name}) {
  if (!needs.order) drop_arbitrary_order(input_.placement);
}

void StageBuilder::group_by(std::span<const ExprPtr> exprs, const std::vector<SortDirection>& order) {
  const std::vector<ColumnId> ids = input_.as_columns(exprs);
  const size_t key_count = ids.size() - order.size();
  RowOrder sorted{.arrives = ids.empty() && input_.placement.order.arrives};
  keys_.emplace();
  for (size_t i = 0; i < ids.size(); ++i) {
    sorted.keys.push_back({ids[i], i < key_count ? SortDirection() : order[i - key_count]});
    if (i < key_count) keys_->push_back(buffer(column_name(ids[i]), exprs[i]->type));
  }
  // Spark's shuffle and sort keep the rows of a group in their order.
  const std::vector<OrderKey>& before = input_.placement.order.keys;
  sorted.keys.insert(sorted.keys.end(), before.begin(), before.end());
  sorted.was_asked_for = key_count == 0 && (!order.empty() || input_.placement.order.was_asked_for);
  input_.placement = {sorted, {.is_adaptive = key_count > 0}};
}

size_t StageBuilder::buffer(const std::string& sql, const DataType& type) {
  const auto index = static_cast<size_t>(std::ranges::find(buffered_sql_, sql) - buffered_sql_.begin());
  if (index < buffered_sql_.size()) return index;
  buffered_sql_.push_back(sql);
  buffered_types_.push_back(type);
  return index;
}

size_t StageBuilder::send(const Expr& value, Field field) {
  stage_->input_columns.push_back(buffer(input_.sql.write(value), value.type));
  task().input.push_back(std::move(field));
  return task().input.size() - 1;
}

size_t StageBuilder::send_argument(const Expr& value) {
  std::vector<size_t>& sent = stage_->input_columns;
  const size_t column = buffer(input_.sql.write(value), value.type);
  const auto index = static_cast<size_t>(std::ranges::find(sent, column) - sent.begin());
  if (index < sent.size()) return index;
  sent.push_back(column);
  task().input.push_back({"_" + std::to_string(index), value.type});
  return index;
}

void StageBuilder::send_companion(const Expr& value) {
  send(value, {"_" + std::to_string(task().input.size()), value.type});
  ++task().companions;
}

void StageBuilder::invoke(std::vector<PythonFunctionPtr> chain, std::span<const ExprPtr> arguments,
                          std::vector<std::string> keywords) {
  workers::UdfInvocation invocation{.chain = std::move(chain), .keywords = std::move(keywords)};
  for (const ExprPtr& argument : arguments) invocation.argument_columns.push_back(send_argument(*argument));
  task().invocations.push_back(std::move(invocation));
}

void StageBuilder::add_results(const Columns& results) {
  for (const ColumnPtr& column : results) {
    source_.columns.emplace_back(column_name(column->id), column->field.type);
    stage_->result_types.push_back(column->field.type);
  }
}

Fragment StageBuilder::finish_paired(const Node& node) {
  std::vector<PythonStage::Column>& paired = stage_->paired.emplace();
  ColumnSet present = ids_of(node.defined);
  const auto pass = [&](ColumnId id, const DataType& type) {
    if (!present.insert(id).second) return;
    paired.push_back({buffer(column_name(id), type), type});
    source_.columns.emplace_back(column_name(id), type);
  };
  for (const ColumnPtr& column : node.output) pass(column->id, column->field.type);
  const std::optional<ColumnId> file_name = input_.placement.file_name;
  if (file_name) pass(*file_name, TypeId::String);
  add_results(node.defined);
  Fragment fragment = run();
  fragment.placement.file_name = file_name;
  return fragment;
}

Fragment StageBuilder::finish(const Columns& results) {
  add_results(results);
  source_.rows_are_exact = false;
  return run();
}

// One for each partition, with or without rows.
std::vector<Piece> StageBuilder::read_partitions() {
  std::vector<Piece> partitions(static_cast<size_t>(std::max<int64_t>(input_.placement.partitions.count, 1)));
  for (size_t i = 0; i < partitions.size(); ++i) partitions[i].partition = static_cast<int32_t>(i);
  for (BufferedRun& run :
       buffer_runs(lowering_.query, {input_.from, input_.placement}, buffered_sql_, buffered_types_, rows_per_piece)) {
    Piece& partition = partitions.at(static_cast<size_t>(run.place.partition));
    if (partition.rows == 0) partition.first = stage_->rows.size();
    if (partition.first + partition.rows != stage_->rows.size()) throw internal_error("Partitions are interleaved.");
    partition.rows += run.rows.rows();
    stage_->rows.append(std::move(run.rows));
  }
  return partitions;
}

// What Spark's tasks would be. After a shuffle there is one for each core, unless the rows are few.
std::vector<Piece> StageBuilder::tasks_of(std::vector<Piece> partitions) const {
  const size_t rows = stage_->rows.size();
  const bool takes_partitions = has_shape(first_function(stage_->task), FunctionShape::Partitions);
  if (keys_ || input_.placement.partitions.is_adaptive) {
    Piece all{.rows = rows};
    if (keys_) all.group_sizes = stage_->rows.group_sizes(*keys_, lowering_.query.cancellation());
    const size_t count = std::min(divide_up(rows, static_cast<size_t>(few_rows)),
                                  static_cast<size_t>(lowering_.settings.default_parallelism()));
    const bool stays_whole = !keys_ && takes_partitions && keeps_keys_together(*plan_);
    partitions = cut(all, divide_up(rows, stays_whole ? 1 : count), 1);
    for (size_t i = 0; i < partitions.size(); ++i) partitions[i].partition = static_cast<int32_t>(i);
  }
  if (!takes_partitions || input_.placement.partitions.is_adaptive)
    std::erase_if(partitions, [](const Piece& partition) { return partition.rows == 0; });
  return partitions;
}

// Cuts tasks that would leave cores idle, where no function can tell.
std::vector<Piece> StageBuilder::share_among_cores(const std::vector<Piece>& tasks) const {
  const std::optional<size_t> unit = unit_of_work(first_function(stage_->task), lowering_.settings);
  const auto cores = static_cast<size_t>(lowering_.settings.default_parallelism());
  const size_t rows = stage_->rows.size();
  if (!unit || cores == 1 || (!keys_ && has_chosen_partitions(*plan_))) return tasks;

  // Finer pieces even out what differs in cost, but each has a cost of its own.
  constexpr size_t fine_pieces = 4;
  size_t groups = 0;
  for (const Piece& task : tasks) groups += task.group_sizes.size();
  const bool is_fine = rows > static_cast<size_t>(few_rows) || groups >= 2 * fine_pieces * cores;
  const size_t target = divide_up(rows, is_fine ? fine_pieces * cores : cores);
  std::vector<Piece> pieces;
  for (const Piece& task : tasks) {
    const bool is_small = task.rows <= target + target / 2;
    std::ranges::move(is_small ? std::vector{task} : cut(task, target, *unit), std::back_inserter(pieces));
  }
  if (pieces.size() == tasks.size()) return tasks;
  return lowering_.udfs.workers().may_keep_state(stage_->task, lowering_.query.cancellation()) ? tasks : pieces;
}

Fragment StageBuilder::run() {
  const std::vector<Piece> tasks = tasks_of(read_partitions());
  stage_->pieces = share_among_cores(tasks);
  recorded::pieces(stage_->pieces);
  stage_->admission.emplace(tasks.size(), [&workers = lowering_.udfs.workers()] { return workers.has_idle_worker(); });
  source_.pieces = stage_->pieces.size();
  source_.rows = stage_->rows.size();

  const Partitioning& below = input_.placement.partitions;
  const bool keeps_tasks = has_shape(first_function(stage_->task), FunctionShape::Partitions);
  const Partitioning partitions = keeps_tasks ? Partitioning{.count = std::max<int64_t>(std::ssize(tasks), 1)} : below;
  const PlaceColumns place(source_, needs_, partitions);
  source_.open = [stage = stage_, place, &runner = lowering_.udfs](size_t number) {
    constexpr int bits_for_rows = 40;
    const Piece& piece = stage->pieces[number];
    const RowRun start{.ordinal = static_cast<int64_t>(stage->paired ? piece.first : number << bits_for_rows),
                       .index = static_cast<int64_t>(piece.index),
                       .partition = piece.partition};
    const auto run = std::make_shared<PieceRun>(*stage, number, runner);
    return place.reader(start, [run](duck::DataChunk& chunk) { return run->read(chunk); });
  };
  Placement placement = place.placement();
  placement.order.was_asked_for = input_.placement.order.was_asked_for;
  return {lowering_.query.add(std::move(source_)), placement};
}

}  // namespace firesteel::engine
