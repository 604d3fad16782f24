#include "plan/describe.h"

#include <fmt/format.h>

#include <array>
#include <cctype>

#include "common/overloaded.h"
#include "common/owned_column.h"
#include "plan/file_set.h"
#include "plan/python_map.h"
#include "plan/udf_site.h"

namespace firesteel::plan {
namespace {

using Texts = std::vector<std::string>;

std::string list(const Texts& items) { return fmt::format("[{}]", fmt::join(items, ", ")); }

std::string literal_text(const DataType& type, const Value& value) {
  return std::visit(Overloaded{
                        [](std::monostate) -> std::string { return "null"; },
                        [&](Int128 unscaled) { return fmt::format("{}E-{}", unscaled, type.scale()); },
                        [&](const std::string& text) {
                          return type.is(TypeId::String) ? fmt::format("'{}'", text) : type.simple_string();
                        },
                        [&](const Value::List&) { return type.simple_string(); },
                        [](auto plain) { return fmt::format("{}", plain); },
                    },
                    value.content);
}

std::string call_text(const std::string& name, const Texts& arguments) {
  const bool is_operator = name == "and" || name == "or" || (!name.empty() && std::ispunct(name[0]) != 0);
  if (is_operator && arguments.size() == 2) return fmt::format("({} {} {})", arguments[0], name, arguments[1]);
  return fmt::format("{}({})", name, fmt::join(arguments, ", "));
}

class Describer {
 public:
  explicit Describer(const std::function<std::string(const Expr&)>& note_on_udf) : note_on_udf_(note_on_udf) {}

  // Inputs come first, as they give the columns their names.
  void add(const Node& node, const std::string& lead, const std::string& indent) {
    const size_t line = lines_.size();
    lines_.emplace_back();
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const bool last = i + 1 == node.inputs.size();
      add(*node.inputs[i], indent + (last ? "+- " : ":- "), indent + (last ? "   " : ":  "));
    }
    for (const Columns* columns : {&node.defined, &node.output}) {
      for (const ColumnPtr& column : *columns) {
        names_.try_emplace(column->id, fmt::format("{}#{}", column->field.name, names_.size()));
      }
    }
    lines_[line] = lead + heading(node);
  }

  std::string text() const { return fmt::format("{}\n", fmt::join(lines_, "\n")); }

 private:
  std::string name_of(ColumnId id) { return names_.try_emplace(id, fmt::format("#{}", names_.size())).first->second; }

  Texts texts(const Exprs& exprs) {
    Texts result;
    for (const ExprPtr& expr : exprs) result.push_back(text(*expr));
    return result;
  }

  std::string udf_text(const Expr& expr, const Texts& arguments) {
    std::string text = fmt::format("{}", fmt::join(arguments, ", "));
    for (const auto& site : expr.as<UdfCall>()->chain) text = fmt::format("{}({})", site->function()->name, text);
    return note_on_udf_ ? fmt::format("{} <{}>", text, note_on_udf_(expr)) : text;
  }

  std::string text(const Expr& expr) {
    static constexpr std::array properties = {"partition()", "index_in_partition()", "file_name()"};
    const Texts arguments = texts(expr.children);
    return std::visit(
        Overloaded{
            [&](const Literal& literal) { return literal_text(expr.type, literal.value); },
            [&](const ColumnRef& column) { return name_of(column.id); },
            [&](const Call& call) { return call_text(call.routine->name, arguments); },
            [&](const AggregateCall& call) { return call_text(call.function, arguments); },
            [&](const WindowCall& call) { return call_text(call.function.function, arguments); },
            [&](const Generator&) { return call_text("explode", arguments); },
            [&](const RowProperty& row) -> std::string { return properties.at(static_cast<size_t>(row.kind)); },
            [&](const QueryStart&) -> std::string { return "now()"; },
            [&](const Lambda&) { return call_text("lambda", arguments); },
            [&](const UdfCall&) { return udf_text(expr, arguments); },
            [&](const Subquery&) { return call_text("subquery", arguments); },
        },
        expr.kind);
  }

  std::string names(const Columns& columns) {
    Texts result;
    for (const ColumnPtr& column : columns) result.push_back(name_of(column->id));
    return list(result);
  }

  std::string definitions(const Node& node) {
    Texts result = texts(node.exprs);
    for (size_t i = 0; i < result.size(); ++i) result[i] += " AS " + name_of(node.defined[i]->id);
    return list(result);
  }

  std::string heading(const Node& node) {
    static constexpr std::array joins = {"Inner",     "Cross",    "LeftOuter", "RightOuter",
                                         "FullOuter", "LeftSemi", "LeftAnti"};
    static constexpr std::array set_operators = {"Union", "Intersect", "Except"};
    const auto with_exprs = [&](std::string_view name) { return fmt::format("{} {}", name, list(texts(node.exprs))); };
    return std::visit(
        Overloaded{
            [&](const Range& range) { return fmt::format("Range {}, {} rows", names(node.output), range.rows); },
            [&](const LocalScan& scan) {
              return fmt::format("LocalTableScan {}, {} rows", names(node.output), scan.table->rows());
            },
            [&](const FileScan& scan) {
              return fmt::format("FileScan {} {}, Location: {}", scan.files->format, names(node.output),
                                 list(scan.files->roots));
            },
            [&](const RddScan&) { return "Scan ExistingRDD " + names(node.output); },
            [&](const Recursion&) { return "UnionLoop " + names(node.output); },
            [&](const CacheScan&) { return "InMemoryTableScan " + names(node.output); },
            [&](const Project&) { return "Project " + (node.exprs.empty() ? names(node.output) : definitions(node)); },
            [&](const Window&) { return "Window " + definitions(node); },
            [&](const EvalUdfs&) { return "EvalUdfs " + definitions(node); },
            [&](const Aggregate&) { return "Aggregate " + definitions(node); },
            [&](const Generate&) { return with_exprs("Generate") + " AS " + names(node.defined); },
            [&](const MapPartitions& map) {
              return with_exprs("MapInPython " + map.map->function->name) + " AS " + names(node.defined);
            },
            [&](const SetOperation& set) {
              return fmt::format("{}{} {}", set_operators.at(static_cast<size_t>(set.op)), set.all ? " All" : "",
                                 names(node.output));
            },
            [&](const Filter&) { return with_exprs("Filter"); },
            [&](const Join& join) {
              return with_exprs(fmt::format("Join {}", joins.at(static_cast<size_t>(join.type))));
            },
            [&](const Sort&) { return with_exprs("Sort"); },
            [&](const Limit& limit) {
              return fmt::format("{} {}{}", limit.from_end ? "Tail" : "Limit",
                                 limit.count ? std::to_string(*limit.count) : "all",
                                 limit.offset > 0 ? fmt::format(", offset {}", limit.offset) : "");
            },
            [&](const Deduplicate&) { return with_exprs("Deduplicate"); },
            [&](const Repartition&) { return with_exprs("Repartition"); },
            [&](const Shared& shared) { return fmt::format("Shared {}", shared.number); },
        },
        node.kind);
  }

  const std::function<std::string(const Expr&)>& note_on_udf_;
  std::unordered_map<ColumnId, std::string> names_;  // numbered from 0, so that the text is the same in every run
  Texts lines_;
};

}  // namespace

std::string describe(const PlanPtr& plan, const std::function<std::string(const Expr&)>& note_on_udf) {
  Describer describer(note_on_udf);
  describer.add(*plan, "", "");
  return describer.text();
}

}  // namespace firesteel::plan
