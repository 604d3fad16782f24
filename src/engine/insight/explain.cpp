#include "engine/insight/explain.h"

#include <fmt/core.h>

#include "engine/insight/operator_text.h"
#include "engine/lowering/lowering.h"
#include "engine/udf/udf_runner.h"
#include "runtime/regex/regex.h"
#include "runtime/spark/java_pattern.h"

namespace firesteel::engine {
namespace {

using namespace plan;
using Line = std::function<std::string(size_t index)>;

void draw(const Outline& outline, size_t index, const std::string& lead, const std::string& indent, const Line& line,
          std::string& out) {
  if (outline[index].is_subquery) {
    out += lead + "Subquery\n" + indent + "+- ";
  } else {
    out += lead;
  }
  out += line(index) + "\n";
  const std::string below = outline[index].is_subquery ? indent + "   " : indent;
  const std::vector<size_t>& children = outline[index].children;
  for (const size_t child : children) {
    const bool is_last = child == children.back();
    draw(outline, child, below + (is_last ? "+- " : ":- "), below + (is_last ? "   " : ":  "), line, out);
  }
}

std::string tree(const Outline& outline, const Line& line) {
  std::string out;
  draw(outline, 0, "", "", line, out);
  return out;
}

void add_bottom_up(const Outline& outline, size_t index, std::vector<size_t>& order) {
  for (const size_t child : outline[index].children) add_bottom_up(outline, child, order);
  order.push_back(index);
}

std::string redacted(std::string text, const Settings& settings) {
  std::optional<std::string> pattern = settings.get("spark.sql.redaction.string.regex");
  if (!pattern) pattern = settings.get("spark.redaction.string.regex");
  if (!pattern) return text;
  const auto compiled =
      runtime::Regex::compile(runtime::spark::translate_java_pattern(*pattern).value_or("("), {.utf8 = false});
  const auto* regex = std::get_if<runtime::Regex>(&compiled);
  if (regex == nullptr) throw Error(ErrorKind::IllegalArgument, "", "The pattern for redaction is not a valid regex.");
  std::string out;
  size_t done = 0;
  while (true) {
    const runtime::RegexMatch match = regex->search(text, done, true);
    if (match.status == runtime::MatchStatus::NotFound) return out + text.substr(done);
    if (match.status == runtime::MatchStatus::GaveUp) return out + "*********(redacted)";
    out += text.substr(done, match.groups[0].begin - done) + "*********(redacted)";
    done = match.groups[0].end;
  }
}

class Explainer {
 public:
  Explainer(const Node& analyzed, const Node& optimized, UdfCompiler& compiler, const Settings& settings,
            const Cancellation& cancellation)
      : analyzed_(analyzed),
        outline_(outline_of(optimized)),
        text_(settings),
        verdict_([&](const ExprPtr& call) { return compiler.compile(*call, settings, cancellation); }) {
    text_.name_columns(outline_);
  }

  std::string in_mode(ExplainMode mode) {
    switch (mode) {
      case ExplainMode::Simple: return physical();
      case ExplainMode::Extended: return extended();
      case ExplainMode::Codegen: return kernels();
      case ExplainMode::Cost: return with_statistics() + "\n" + physical();
      case ExplainMode::Formatted: break;
    }
    return formatted();
  }

 private:
  OperatorText physical_text(size_t index) {
    return describe(outline_, index, text_,
                    [this](const ExprPtr& call) { return RunningUdf(call, verdict_(call)).report(); });
  }

  static std::string one_line(const OperatorText& text) {
    const bool is_attached = text.arguments.starts_with("(keys=");
    return text.name + (is_attached ? "" : " ") + text.details();
  }

  std::string physical() {
    return "== Physical Plan ==\n" + tree(outline_, [&](size_t index) { return one_line(physical_text(index)); });
  }

  std::string logical(const Outline& outline) {
    return tree(outline, [&](size_t index) { return one_line(describe(outline, index, text_)); });
  }

  // A DataFrame is analysed as it is made, so no plan from before that is left.
  std::string extended() {
    const Outline outline = outline_of(analyzed_);
    text_.name_columns(outline);
    Texts schema;
    for (const ColumnPtr& column : analyzed_.output)
      schema.push_back(column->field.name + ": " + column->field.type.simple_string());
    return fmt::format(
        "== Parsed Logical Plan ==\n{0}\n== Analyzed Logical Plan ==\n{1}\n{0}\n== Optimized Logical Plan ==\n{2}\n{3}",
        logical(outline), joined(schema), logical(outline_), physical());
  }

  std::string with_statistics() {
    return "== Optimized Logical Plan ==\n" + tree(outline_, [&](size_t index) {
             return fmt::format("{}, Statistics(rowCount={:.3g})", one_line(describe(outline_, index, text_)),
                                estimate_rows(*outline_[index].node));
           });
  }

  std::string formatted() {
    std::vector<size_t> order;
    add_bottom_up(outline_, 0, order);
    Texts headings(order.size());
    std::string details;
    for (size_t number = 1; const size_t index : order) {
      OperatorText text = physical_text(index);
      const Node& node = *outline_[index].node;
      if (node.is<FileScan>()) text.name.erase(0, std::string_view("File").size());
      headings[index] = fmt::format("{} ({})", text.name, number);
      details += fmt::format("\n({}) {}\nOutput [{}]: {}\n", number++, text.name, node.output.size(),
                             bracketed(text_.of(node.output)));
      if (node.is<Filter>()) details += "Condition : " + text.arguments + "\n";
      if (!node.is<Filter>() && !node.is<FileScan>()) details += "Arguments: " + text.arguments + "\n";
      for (const auto& [key, value] : text.properties) {
        if (value != "[]") details += fmt::format("{}: {}\n", key, value);
      }
    }
    return "== Physical Plan ==\n" + tree(outline_, [&](size_t index) { return headings[index]; }) + "\n" + details;
  }

  // Kernels are the only code that is generated.
  std::string kernels() {
    Texts found;
    for (const Operator& shown : outline_) {
      if (!shown.node->is<EvalUdfs>()) continue;
      for (const ExprPtr& call : shown.node->exprs) {
        if (const Verdict verdict = verdict_(call); verdict.index() == 0)
          found.push_back(text_.of(*call) + "\n\nGenerated code:\n" + compiler::to_text(*std::get<0>(verdict)));
      }
    }
    std::string out = fmt::format("Found {} compiled UDFs.\n", found.size());
    for (size_t i = 0; i < found.size(); ++i)
      out += fmt::format("== UDF {} / {} ==\n{}\n", i + 1, found.size(), found[i]);
    return out;
  }

  const Node& analyzed_;
  Outline outline_;
  ExpressionText text_;
  std::function<Verdict(const ExprPtr&)> verdict_;
};

}  // namespace

std::string explain_plan(const Node& analyzed, const Node& optimized, ExplainMode mode, UdfCompiler& compiler,
                         const Settings& settings, const Cancellation& cancellation) {
  return redacted(Explainer(analyzed, optimized, compiler, settings, cancellation).in_mode(mode), settings);
}

}  // namespace firesteel::engine
