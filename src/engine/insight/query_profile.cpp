#include "engine/insight/query_profile.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/data_type_json.h"
#include "common/overloaded.h"
#include "engine/insight/operator_text.h"
#include "plan/file_set.h"
#include "runtime/hash/digest.h"

namespace firesteel::engine {
namespace {

using namespace plan;

class Object {
 public:
  Object& json(std::string_view name, const std::string& value) {
    members_.push_back(fmt::format("\"{}\":{}", name, value));
    return *this;
  }
  Object& text(std::string_view name, std::string_view value) { return json(name, json_string(value)); }
  template <class T>
  Object& plain(std::string_view name, const T& value) {
    return json(name, fmt::format("{}", value));
  }
  template <class T>
  Object& plain(std::string_view name, const std::optional<T>& value) {
    return value ? plain(name, *value) : json(name, "null");
  }
  template <class T>
  Object& plain(std::string_view name, const std::vector<T>& values) {
    return json(name, fmt::format("[{}]", fmt::join(values, ",")));
  }

  std::string str() const { return "{" + joined(members_, ",") + "}"; }

 private:
  Texts members_;
};

std::string_view kind_of(const Node& node) {
  if (!whole_functions(node).empty()) return "python";
  return std::visit(
      Overloaded{
          [](const FileScan&) { return "scan"; },
          [](const CacheScan&) { return "cache"; },
          [](const Shared&) { return "cache"; },
          [](const Project&) { return "project"; },
          [](const Filter&) { return "filter"; },
          [](const EvalUdfs&) { return "udf"; },
          [](const Generate&) { return "generate"; },
          [](const Window&) { return "window"; },
          [](const Aggregate&) { return "aggregate"; },
          [](const Deduplicate&) { return "aggregate"; },
          [](const Join&) { return "join"; },
          [](const Sort& sort) { return sort.global ? "sort" : "other"; },
          [](const Limit&) { return "limit"; },
          [](const Repartition& each) { return each.method == Repartition::Method::Merge ? "other" : "repartition"; },
          [](const auto&) { return "other"; },
      },
      node.kind);
}

// Whether its answer may depend on the order of its input.
bool sees_order(const Node& node) {
  const auto call_sees_order = [](const ExprPtr& expr) {
    return expr->has(Nondeterministic | HasRowProperty) ||
           (expr->as<AggregateCall>() != nullptr && expr->as<AggregateCall>()->sees_row_order);
  };
  const bool keeps_first = node.is<Deduplicate>() && node.exprs.size() < node.output.size();
  return keeps_first || std::ranges::any_of(node.exprs, call_sees_order);
}

class Writer {
 public:
  Writer(const QueryProfile& profile, UdfRunner& udfs)
      : profile_(profile), outline_(profile.measures.outline), runner_(udfs), text_(udfs.settings()) {
    if (!outline_.empty()) text_.name_columns(outline_);
  }

  std::string operator_json(size_t index) {
    const Operator& shown = outline_[index];
    const Node& node = *shown.node;
    const OperatorMeasures& measured = profile_.measures.operators[index];
    const OperatorText text =
        describe(outline_, index, text_, [&](const ExprPtr& call) { return report(call, measured); });
    Texts keys = text_.of(keys_of(node));
    for (std::string& key : keys) key = json_string(key);
    Texts conditions;
    for (const ExprPtr& condition : shown.conditions)
      conditions.push_back(
          Object().text("text", text_.of(*condition)).plain("frame", profile_.origins.of(*condition)).str());

    Object object;
    object.text("name", text.name).text("kind", kind_of(node)).text("text", text.details());
    object.plain("parent", shown.parent)
        .plain("is_subquery", shown.is_subquery)
        .plain("frame", profile_.origins.of(shown));
    object.plain("rows", rows_of(index)).plain("seconds", measured.seconds).plain("input_rows", measured.input_rows);
    object.plain("keys", keys).plain("conditions", conditions).plain("sees_order", sees_order(node));
    object.plain("was_skipped", measured.was_skipped).plain("udfs", udfs_of(node, measured));
    if (node.is<FileScan>()) object.json("scan", scan_json(node, measured));
    if (!measured.piece_rows.empty() && !measured.sources.empty()) {
      object.plain("task_rows", measured.piece_rows).plain("task_seconds", measured.sources.back().tally->seconds);
      object.plain("largest_group", measured.largest_group);
    }
    return object.str();
  }

 private:
  UdfReport report(const ExprPtr& call, const OperatorMeasures& measured) {
    return measured.was_lowered ? runner_.prepare(call)->report() : UdfReport{.reason = "it did not run"};
  }

  // An operator of which DuckDB had none gives what it is given, unless it drops rows in another's place.
  std::optional<uint64_t> rows_of(size_t index) const {
    const Operator& shown = outline_[index];
    const OperatorMeasures& measured = profile_.measures.operators[index];
    const Node& node = *shown.node;
    if (measured.rows || !measured.was_lowered) return measured.rows;
    if (!measured.sources.empty()) return measured.sources.back().tally->rows.load();
    if (shown.children.empty()) return std::nullopt;
    if (const auto* set = node.as<SetOperation>(); set != nullptr && set->op == SetOperator::Union) {
      uint64_t all = 0;
      for (const size_t child : shown.children) {
        const std::optional<uint64_t> rows = rows_of(child);
        if (!rows) return std::nullopt;
        all += *rows;
      }
      return all;
    }
    const bool keeps_rows = node.is<Project>() || node.is<EvalUdfs>() || node.is<Sort>() || node.is<Repartition>() ||
                            node.is<Window>() ||
                            (node.is<Filter>() && outline_[shown.children[0]].node->is<FileScan>());
    return keeps_rows ? rows_of(shown.children[0]) : std::nullopt;
  }

  static std::string scan_json(const Node& node, const OperatorMeasures& measured) {
    const FileSet& files = *node.as<FileScan>()->files;
    const ScanMeasures scan = measured.scan.value_or(ScanMeasures());
    uint64_t stored = 0;
    for (const DataFile& file : files.files) stored += file.size;
    uint64_t read = scan.bytes_read;
    // Text is read in pieces of one size, until a limit has its rows.
    if (!measured.sources.empty() && !measured.sources[0].tally->seconds.empty()) {
      const SourceTally& tally = *measured.sources[0].tally;
      read = static_cast<uint64_t>(Int128{scan.bytes} * tally.opened / tally.seconds.size());
    }
    Object object;
    object.text("format", files.format).plain("files", scan.paths.size()).plain("file_bytes", scan.bytes);
    object.plain("bytes_read", read).plain("bytes_skipped", stored - std::min(read, stored));
    object.plain("files_skipped", files.files.size() - scan.paths.size());
    object.plain("row_groups", scan.row_groups).plain("row_groups_read", scan.row_groups_read);
    return object.plain("stored_rows", files.format == "parquet" ? std::optional(scan.stored_rows) : std::nullopt)
        .str();
  }

  Object function_json(const PythonFunction& function) {
    std::string& digest = digests_[&function];
    if (digest.empty()) {
      Arena arena;
      for (const char byte : runtime::digest(runtime::DigestKind::Sha256, function.command, arena))
        digest += fmt::format("{:02x}", static_cast<uint8_t>(byte));
    }
    Object object;
    object.text("name", function.name).text("digest", digest).plain("eval_type", static_cast<int>(function.eval_type));
    return object;
  }

  Texts udfs_of(const Node& node, const OperatorMeasures& measured) {
    Texts udfs;
    if (!measured.was_lowered) return udfs;
    for (const PythonFunctionPtr& function : whole_functions(node))
      udfs.push_back(function_json(*function).plain("is_native", false).text("reason", "it is not a scalar UDF").str());
    for (size_t i = 0; node.is<EvalUdfs>() && i < node.exprs.size(); ++i) {
      const ExprPtr& call = node.exprs[i];
      const auto& chain = call->as<UdfCall>()->chain;
      const UdfReport ran = report(call, measured);
      Texts inner;
      for (const auto& site : std::span(chain).first(chain.size() - 1))
        inner.push_back(function_json(*site->function()).str());
      Object object = function_json(*chain.back()->function());
      object.plain("inner", inner).plain("is_native", ran.native).text("reason", ran.reason);
      const auto compiled = profile_.compile_seconds.find(chain.back().get());
      double compile_seconds = compiled == profile_.compile_seconds.end() ? 0 : compiled->second;
      if (const auto kernel = measured.kernels.find(call.get()); kernel != measured.kernels.end()) {
        const KernelTally& tally = *kernel->second;
        const auto sharers = static_cast<double>(tally.udfs);
        compile_seconds += tally.generation_seconds / sharers;
        object.plain("rows", tally.rows.load());
        object.plain("seconds", std::max(0.0, tally.seconds - tally.generation_seconds) / sharers);
      }
      udfs.push_back(object.plain("compile_seconds", compile_seconds).plain("exit_rows", ran.fallback_rows).str());
    }
    return udfs;
  }

  const QueryProfile& profile_;
  const Outline& outline_;
  UdfRunner& runner_;
  ExpressionText text_;
  std::unordered_map<const PythonFunction*, std::string> digests_;
};

}  // namespace

std::string to_json(const QueryProfile& profile, UdfRunner& udfs) {
  Object query;
  query.plain("start", profile.start).plain("end", seconds_now()).plain("is_complete", profile.is_complete);
  query.plain("result_seconds", profile.measures.result_seconds).plain("bytes_spilled", profile.measures.bytes_spilled);
  Writer writer(profile, udfs);
  Texts operators;
  for (size_t i = 0; i < profile.measures.outline.size(); ++i) operators.push_back(writer.operator_json(i));
  return query.plain("operators", operators).str();
}

}  // namespace firesteel::engine
