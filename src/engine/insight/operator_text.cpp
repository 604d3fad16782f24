#include "engine/insight/operator_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "plan/file_set.h"
#include "plan/python_map.h"
#include "plan/stored_table.h"

namespace firesteel::engine {
namespace {

using namespace plan;

std::string_view name_of_map(EvalType type) {
  switch (type) {
    case EvalType::PandasMap: return "MapInPandas";
    case EvalType::PyArrowMap: return "MapInArrow";
    case EvalType::PandasGroups:
    case EvalType::PandasGroupsIterator: return "FlatMapGroupsInPandas";
    case EvalType::PyArrowGroups:
    case EvalType::PyArrowGroupsIterator: return "FlatMapGroupsInArrow";
    case EvalType::PandasCogroups: return "FlatMapCoGroupsInPandas";
    case EvalType::PyArrowCogroups: return "FlatMapCoGroupsInArrow";
    case EvalType::PickleTable: return "BatchEvalPythonUDTF";
    default: return "ArrowEvalPythonUDTF";
  }
}

class Describer {
 public:
  Describer(const Outline& outline, size_t index, ExpressionText& text, const UdfTier& tier)
      : outline_(outline), shown_(outline[index]), node_(*shown_.node), text_(text), tier_(tier) {}

  OperatorText operator()(const Range& range) const {
    const Int128 end = Int128{range.start} + Int128{range.rows} * range.step;
    return {"Range", fmt::format("({}, {}, step={}, splits={})", range.start, end, range.step, range.partitions)};
  }

  OperatorText operator()(const LocalScan& /*scan*/) const {
    return {named("LocalRelation", "LocalTableScan"), output()};
  }
  OperatorText operator()(const RddScan& /*scan*/) const { return {named("LogicalRDD", "Scan ExistingRDD"), output()}; }
  OperatorText operator()(const Recursion& /*recursion*/) const { return {"UnionLoop", output()}; }
  OperatorText operator()(const Filter& /*filter*/) const { return {"Filter", text_.all_of(shown_.conditions)}; }

  OperatorText operator()(const CacheScan& /*scan*/) const {
    return {named("InMemoryRelation", "InMemoryTableScan"), output()};
  }

  OperatorText operator()(const Shared& shared) const {
    return {shown_.is_reused ? "ReusedResult" : "SharedResult", fmt::format("{}, {}", shared.number, output())};
  }

  OperatorText operator()(const FileScan& scan) const {
    const std::string table = scan.files->table ? scan.files->table->name.plain() : "";
    if (!tier_) return {"Relation", fmt::format("{}{} {}", table, output(), scan.files->format)};
    const Exprs conditions = shown_.parent && !shown_.is_subquery ? outline_[*shown_.parent].conditions : Exprs();
    return {"FileScan " + scan.files->format, table + output(), scan_properties(node_, conditions, text_)};
  }

  OperatorText operator()(const Project& /*project*/) const {
    std::unordered_map<ColumnId, std::string> defined;
    for (size_t i = 0; std::string & each : definitions()) defined[node_.defined[i++]->id] = std::move(each);
    Texts items = text_.of(node_.output);
    for (size_t i = 0; i < items.size(); ++i) {
      if (const auto found = defined.find(node_.output[i]->id); found != defined.end()) items[i] = found->second;
    }
    return {"Project", bracketed(items)};
  }

  OperatorText operator()(const Window& /*window*/) const {
    const std::vector<SortDirection>& order = node_.exprs[0]->as<WindowCall>()->order;
    Texts parts = {bracketed(definitions())};
    if (const Exprs keys = keys_of(node_); !keys.empty()) parts.push_back(bracketed(text_.of(keys)));
    if (!order.empty())
      parts.push_back(bracketed(text_.sorted(std::span(node_.exprs[0]->children).last(order.size()), order)));
    return {whole_functions(node_).empty() ? "Window" : named("Window", "ArrowWindowPython"), joined(parts)};
  }

  OperatorText operator()(const EvalUdfs& /*udfs*/) const {
    Texts calls = definitions();
    std::string name = "CompiledUdfs";
    for (size_t i = 0; tier_ && i < calls.size(); ++i) {
      const UdfReport report = tier_(node_.exprs[i]);
      calls[i] += report.native ? ": native" : fmt::format(": python ({})", report.reason);
      const bool is_pickled = eval_type_of(*node_.exprs[i]->as<UdfCall>()) == EvalType::Pickle;
      if (!report.native) name = is_pickled ? "BatchEvalPython" : "ArrowEvalPython";
    }
    return {named("EvalPython", name), bracketed(calls)};
  }

  OperatorText operator()(const Aggregate& aggregate) const {
    const Texts all = definitions();
    const auto first_call = all.begin() + static_cast<ptrdiff_t>(aggregate.keys);
    return grouping(whole_functions(node_).empty() ? "HashAggregate" : "ArrowAggregatePython",
                    {all.begin(), first_call}, {first_call, all.end()});
  }

  OperatorText operator()(const Deduplicate& /*deduplicate*/) const {
    if (!tier_) return {"Deduplicate", bracketed(text_.of(node_.exprs))};
    return grouping("HashAggregate", text_.of(node_.exprs), {});
  }

  OperatorText operator()(const Generate& /*generate*/) const {
    return {"Generate", fmt::format("{}, {}", text_.of(*node_.exprs[0]), bracketed(text_.of(node_.defined)))};
  }

  OperatorText operator()(const MapPartitions& partitions) const {
    const PythonMap& map = *partitions.map;
    const std::string keys = map.keys ? bracketed(text_.of(keys_of(node_))) + ", " : "";
    const Texts arguments = text_.of(std::span(node_.exprs).subspan(map.keys.value_or(0) + map.order.size()));
    return {
        std::string(name_of_map(map.function->eval_type)),
        fmt::format("{}{}({}), {}", keys, map.function->name, joined(arguments), bracketed(text_.of(node_.defined)))};
  }

  OperatorText operator()(const SetOperation& set) const {
    static constexpr std::array names = {"Union", "Intersect", "Except"};
    const bool says_all = set.all && set.op != SetOperator::Union;
    return {fmt::format("{}{}", names.at(static_cast<size_t>(set.op)), says_all ? " All" : ""), output()};
  }

  // All threads probe one hash table, which is what Spark's executors do after a broadcast.
  OperatorText operator()(const Join& join) const {
    static constexpr std::array types = {"Inner",     "Cross",    "LeftOuter", "RightOuter",
                                         "FullOuter", "LeftSemi", "LeftAnti"};
    const auto conditions = std::span(node_.exprs).subspan(join.outer_columns.size());
    const bool keeps_pairs = join.type == JoinType::Inner || join.type == JoinType::Cross;
    const char* strategy = !join.outer_columns.empty()         ? "LateralJoin"
                           : !keys_of(node_).empty()           ? "BroadcastHashJoin"
                           : conditions.empty() && keeps_pairs ? "CartesianProduct"
                                                               : "BroadcastNestedLoopJoin";
    return {named("Join", strategy),
            types.at(static_cast<size_t>(join.type)) + (conditions.empty() ? "" : ", " + text_.all_of(conditions))};
  }

  OperatorText operator()(const Sort& sort) const {
    return {"Sort", fmt::format("{}, {}", bracketed(text_.sorted(node_.exprs, sort.directions)), sort.global)};
  }

  OperatorText operator()(const Limit& limit) const {
    if (!limit.count) return {"Offset", std::to_string(limit.offset)};
    return {limit.from_end           ? "Tail"
            : limit.keeps_partitions ? "LocalLimit"
                                     : "GlobalLimit",
            fmt::format("{}{}", *limit.count, limit.offset > 0 ? fmt::format(", {}", limit.offset) : "")};
  }

  OperatorText operator()(const Repartition& repartition) const {
    using enum Repartition::Method;
    if (repartition.method == Merge) return {"Coalesce", std::to_string(repartition.count.value_or(1))};
    Texts parts =
        repartition.method == Ranges ? text_.sorted(node_.exprs, repartition.directions) : text_.of(keys_of(node_));
    if (repartition.count) parts.push_back(std::to_string(*repartition.count));
    const char* scheme = repartition.method == Even   ? "RoundRobinPartitioning"
                         : repartition.method == Hash ? "hashpartitioning"
                                                      : "rangepartitioning";
    return {named("Repartition", "Exchange"), fmt::format("{}({})", scheme, joined(parts))};
  }

 private:
  std::string named(std::string logical, std::string physical) const {
    return tier_ ? std::move(physical) : std::move(logical);
  }
  std::string output() const { return bracketed(text_.of(node_.output)); }

  Texts definitions() const {
    Texts texts = text_.of(node_.exprs);
    const Texts names = text_.of(node_.defined);
    for (size_t i = 0; i < texts.size(); ++i) {
      if (texts[i] != names[i]) texts[i] += " AS " + names[i];
    }
    return texts;
  }

  OperatorText grouping(std::string name, const Texts& keys, const Texts& calls) const {
    if (!tier_) return {"Aggregate", bracketed(keys) + ", " + bracketed(calls)};
    return {std::move(name), fmt::format("(keys={}, functions={})", bracketed(keys), bracketed(calls))};
  }

  const Outline& outline_;
  const Operator& shown_;
  const Node& node_;
  ExpressionText& text_;
  const UdfTier& tier_;
};

}  // namespace

std::string OperatorText::details() const {
  Texts parts;
  for (const auto& [key, value] : properties) parts.push_back(fmt::format("{}: {}", key, value));
  return parts.empty() ? arguments : arguments + " " + joined(parts);
}

OperatorText describe(const Outline& outline, size_t index, ExpressionText& text, const UdfTier& tier) {
  return std::visit(Describer(outline, index, text, tier), outline[index].node->kind);
}

}  // namespace firesteel::engine
