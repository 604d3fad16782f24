// Filter(udf(x) < 10, ... Scan) => Filter(udf(x) < 10, ... Filter(x < 10000, Scan)), so that the scan can skip
// partitions and row groups. The new filter drops only rows on which nothing between the two could raise.

#include <algorithm>
#include <unordered_set>

#include "compiler/input_filter.h"
#include "optimizer/conditions.h"
#include "optimizer/pipeline.h"
#include "optimizer/result_tests.h"
#include "optimizer/rules.h"
#include "plan/file_set.h"

namespace firesteel::optimizer {
namespace {

using namespace plan;
using compiler::ResultTest;

// Writes conditions on a scan's columns for the rows that a UDF must be given.
class KeptRows {
 public:
  KeptRows(const Node& scan, const Context& context) : scan_(*scan.as<FileScan>()), context_(context) {}

  // All hold for each row that may pass the test or raise. None where nothing can be said.
  Exprs conditions(const Expr& udf, const compiler::Program& program, const ResultTest& test) const {
    std::vector<std::optional<Value>> known;
    for (const ExprPtr& argument : udf.children) {
      const auto* constant = argument->as<Literal>();
      known.push_back(constant != nullptr ? std::optional(constant->value) : std::nullopt);
    }
    if (!compiler::must_keep(program, test, known)) return {literal(TypeId::Boolean, {false})};
    Exprs found = on_folders(udf, program, test, known);
    for (size_t i = 0; i < known.size(); ++i) {
      if (field_of(udf.children[i]) >= scan_.files->data_fields.size()) continue;
      if (const auto kept = compiler::values_to_keep(program, test, known, i))
        found.push_back(within(udf.children[i], *kept));
    }
    return found;
  }

 private:
  // Past the scan's fields for anything else.
  size_t field_of(const ExprPtr& argument) const {
    const auto* column = argument->as<ColumnRef>();
    return column == nullptr ? scan_.columns.size()
                             : std::ranges::find(scan_.columns, column->id) - scan_.columns.begin();
  }

  ExprPtr within(const ExprPtr& column, const compiler::KeptValues& kept) const {
    Exprs cases;
    for (const auto& [low, high] : kept.ranges) {
      Exprs ends;
      if (low) ends.push_back(function(low == high ? "=" : ">=", {column, literal(column->type, *low)}, context_));
      if (high && low != high) ends.push_back(function("<=", {column, literal(column->type, *high)}, context_));
      cases.push_back(all_of(ends, context_));
    }
    if (kept.null) cases.push_back(function("isnull", {column}, context_));
    return any_of(cases, context_);
  }

  // The values of partition columns are few and known, so each is tried.
  Exprs on_folders(const Expr& udf, const compiler::Program& program, const ResultTest& test,
                   std::vector<std::optional<Value>> known) const {
    const FileSet& files = *scan_.files;
    std::vector<std::pair<size_t, size_t>> levels;  // by argument
    for (size_t i = 0; i < known.size(); ++i) {
      const size_t level = field_of(udf.children[i]) - files.data_fields.size();
      if (level < files.partition_fields.size()) levels.emplace_back(i, level);
    }
    std::vector<Value::List> folders;
    for (size_t file = 0; !levels.empty() && file < files.files.size(); ++file) {
      Value::List& values = folders.emplace_back();
      for (const auto& [argument, level] : levels) values.push_back(files.files[file].partition_values[level]);
    }
    keep_distinct(folders);
    const size_t dropped = std::erase_if(folders, [&](const Value::List& values) {
      for (size_t i = 0; i < levels.size(); ++i) known[levels[i].first] = values[i];
      return !compiler::must_keep(program, test, known);
    });
    Exprs found;
    for (size_t i = 0; dropped > 0 && i < levels.size(); ++i) {
      std::vector<Value::List> values;
      for (const Value::List& folder : folders) values.push_back({folder[i]});
      keep_distinct(values);
      found.push_back(among(udf.children[levels[i].first], values));
    }
    return found;
  }

  static void keep_distinct(std::vector<Value::List>& rows) {
    const auto hash = [](const Value::List& row) {
      size_t all = 0;
      for (const Value& value : row) all = all * 31 + literal(TypeId::Null, value)->hash;
      return all;
    };
    std::unordered_set<Value::List, decltype(hash)> seen;
    std::erase_if(rows, [&](const Value::List& row) { return !seen.insert(row).second; });
  }

  ExprPtr among(const ExprPtr& column, const std::vector<Value::List>& values) const {
    Exprs cases;
    Exprs operands = {column};
    for (const Value::List& value : values) {
      if (value[0].is_null()) {
        cases.push_back(function("isnull", {column}, context_));
      } else {
        operands.push_back(literal(column->type, value[0]));
      }
    }
    cases.push_back(function("in", operands, context_));
    return any_of(cases, context_);
  }

  const FileScan& scan_;
  const Context& context_;
};

// Whether a row can skip the operator unnoticed, its UDFs aside.
bool can_be_skipped(const Node& node) {
  if (node.is<Project>() || node.is<Filter>()) return std::ranges::all_of(node.exprs, is_harmless);
  return node.is<EvalUdfs>() && std::ranges::all_of(node.exprs, [](const ExprPtr& call) {
           return !call->has(Nondeterministic) && std::ranges::all_of(call->children, is_harmless);
         });
}

PlanPtr with_source(const PlanPtr& node, const PlanPtr& source) {
  return node->inputs.empty() ? source : with_inputs(node, {with_source(node->input(), source)});
}

}  // namespace

PlanPtr derive_scan_filters(const PlanPtr& node, const Context& context) {
  if (!node->is<Filter>()) return nullptr;
  // A condition that can fail is guarded only by those before it.
  const Exprs conditions(node->exprs.begin(), std::ranges::find_if_not(node->exprs, is_harmless));
  std::vector<std::pair<ExprPtr, ColumnId>> udfs;
  Substitutions aliases;
  PlanPtr scan = node->input();
  constexpr int most_operators = 32;
  for (int i = 0; i < most_operators && can_be_skipped(*scan); ++i, scan = scan->input()) {
    for (size_t k = 0; k < scan->defined.size(); ++k) {
      if (scan->is<EvalUdfs>()) udfs.emplace_back(scan->exprs[k], scan->defined[k]->id);
      if (scan->exprs[k]->as<ColumnRef>() != nullptr) aliases[scan->defined[k]->id] = scan->exprs[k];
    }
  }
  if (udfs.empty() || !scan->is<FileScan>()) return nullptr;

  const KeptRows kept(*scan, context);
  Exprs may_pass;
  Exprs may_raise;
  for (const auto& [udf, result] : udfs) {
    const std::shared_ptr<const compiler::Program> program = context.program_of(udf);
    if (!program) return nullptr;
    ResultTest test{ResultTest::Op::And};
    for (const ExprPtr& condition : conditions)
      test.operands.push_back(result_test(*substitute(condition, aliases), result));
    append(may_pass, kept.conditions(*udf, *program, test));
    if (udfs.size() == 1) continue;
    const Exprs raises = kept.conditions(*udf, *program, {ResultTest::Op::Never});
    if (raises.empty()) return nullptr;
    if (raises[0]->as<Literal>() == nullptr) may_raise.push_back(all_of(raises, context));
  }
  if (may_pass.empty()) return nullptr;
  may_raise.push_back(all_of(may_pass, context));
  return with_source(node, same_columns(Filter{.is_derived = true}, scan, conjuncts_of(any_of(may_raise, context))));
}

}  // namespace firesteel::optimizer
