#include "engine/udf/udf_runner.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "plan/node.h"

namespace firesteel::engine {
namespace {

using namespace plan;

constexpr std::string_view needs_batches_reason = "a row of its input needs pandas itself, and so does its batch";

bool same_storage(const DataType& a, const DataType& b) {
  return storage_of(a) == storage_of(b) &&
         std::ranges::equal(a.fields(), b.fields(),
                            [](const Field& x, const Field& y) { return same_storage(x.type, y.type); });
}

void find_udf_calls(const Node& node, Exprs& calls);

void find_udf_calls(const ExprPtr& expr, Exprs& calls) {
  if (!expr->has(HasUdf | HasSubquery)) return;
  for (const ExprPtr& child : expr->children) find_udf_calls(child, calls);
  if (const auto* subquery = expr->as<Subquery>()) find_udf_calls(*subquery->query, calls);
  if (expr->as<UdfCall>() != nullptr) calls.push_back(expr);
}

void find_udf_calls(const Node& node, Exprs& calls) {
  if (const auto* cached = node.as<CacheScan>(); cached != nullptr && cached->source)
    find_udf_calls(*cached->source, calls);
  for (const PlanPtr& input : node.inputs) find_udf_calls(*input, calls);
  for (const ExprPtr& expr : node.exprs) find_udf_calls(expr, calls);
}

}  // namespace

bool RunningUdf::takes_series() const {
  const EvalType type = eval_type_of(*call->as<UdfCall>());
  return type == EvalType::Pandas || type == EvalType::PandasIterator;
}

UdfReport RunningUdf::report() const {
  if (needs_batches) return {.reason = std::string(needs_batches_reason)};
  if (!is_compiled()) return {.reason = std::get<compiler::NotCompiled>(verdict).reason};
  return {.native = !left_kernel,
          .reason = left_kernel ? "most of its rows left the kernel" : "",
          .fallback_rows = exit_rows};
}

UdfRunner::~UdfRunner() {  // NOLINT(bugprone-exception-escape): std::get follows a test of its index
  // A DataFrame that the query uses twice runs its UDFs twice.
  std::unordered_map<UdfSite*, UdfReport> reports;
  for (const auto& [call, udf] : udfs_) {
    if (!udf) continue;
    for (const auto& site : call->as<UdfCall>()->chain) {
      const auto [entry, is_new] = reports.try_emplace(site.get(), udf->report());
      if (is_new) continue;
      const uint64_t fallback_rows = entry->second.fallback_rows + udf->exit_rows;
      if (!udf->report().native) entry->second = udf->report();
      entry->second.fallback_rows = fallback_rows;
    }
  }
  for (auto& [site, report] : reports) site->record_run(std::move(report));
}

std::shared_ptr<RunningUdf> UdfRunner::prepare(const ExprPtr& call) {
  std::shared_ptr<RunningUdf>& udf = udfs_[call.get()];
  if (udf) return udf;
  const std::optional<UdfReport> last = call->as<UdfCall>()->chain.back()->last_run();
  const bool needs_batches = last && last->reason == needs_batches_reason;
  return udf = std::make_shared<RunningUdf>(call, needs_batches ? compiler::NotCompiled{last->reason}
                                                                : compiler_.compile(*call, settings_, cancellation_));
}

bool UdfRunner::may_rerun() const {
  return std::ranges::any_of(
      udfs_, [](const auto& entry) { return entry.second->is_compiled() && entry.second->takes_series(); });
}

ColumnView result_view(const Table& results, size_t column, const DataType& declared) {
  const DataType& sent = results.fields().at(column).type;
  if (same_storage(sent, declared)) return results.views()[column];
  throw internal_error("A worker sent " + sent.simple_string() + " for " + declared.simple_string() + ".");
}

std::vector<UdfReport> report_udfs(const Node& plan, UdfCompiler& compiler, const Settings& settings,
                                   const Cancellation& cancellation) {
  Exprs calls;
  find_udf_calls(plan, calls);
  std::vector<UdfReport> reports;
  std::unordered_set<const UdfSite*> seen;
  for (const ExprPtr& call : calls) {
    for (const auto& site : call->as<UdfCall>()->chain) {
      if (!seen.insert(site.get()).second) continue;
      const std::optional<UdfReport> last = site->last_run();
      reports.push_back(last ? *last : RunningUdf(call, compiler.compile(*call, settings, cancellation)).report());
      reports.back().name = site->function()->name;
    }
  }
  return reports;
}

}  // namespace firesteel::engine
