#include "engine/insight/expression_text.h"

#include <fmt/core.h>

#include <array>
#include <cctype>

#include "common/overloaded.h"
#include "functions/value_text.h"
#include "plan/udf_site.h"
#include "runtime/spark/time_text.h"

namespace firesteel::engine {
namespace {

using namespace plan;

std::string case_text(const Texts& arguments) {
  std::string text = "CASE";
  for (size_t i = 0; i + 1 < arguments.size(); i += 2)
    text += fmt::format(" WHEN {} THEN {}", arguments[i], arguments[i + 1]);
  return text + (arguments.size() % 2 == 1 ? " ELSE " + arguments.back() : "") + " END";
}

std::string spark_name(const AggregateCall& call) {
  if (call.python) return call.python->name;
  if (call.function == "list") return call.distinct ? "collect_set" : "collect_list";
  return call.function;
}

}  // namespace

void ExpressionText::name_columns(const Outline& outline, size_t from) {
  for (const size_t child : outline[from].children) name_columns(outline, child);
  const Node& node = *outline[from].node;
  for (size_t i = 0; i < node.defined.size(); ++i) {
    const Column& defined = *node.defined[i];
    const auto* call = i < node.exprs.size() ? node.exprs[i]->as<AggregateCall>() : nullptr;
    const bool takes_name = call != nullptr && defined.field.name.empty();
    column(defined.id, defined.field.type, takes_name ? spark_name(*call) : defined.field.name);
  }
  of(node.output);
}

const std::string& ExpressionText::column(ColumnId id, const DataType& type, const std::string& name) {
  const auto [entry, is_new] = names_.try_emplace(id);
  if (is_new)
    entry->second =
        fmt::format("{}#{}{}", name.empty() ? "_" : name, names_.size() - 1, type.is(TypeId::Long) ? "L" : "");
  return entry->second;
}

std::string ExpressionText::value(const DataType& type, const Value& value) const {
  if (value.is_null()) return "null";
  if (type.is_nested()) return type.simple_string();
  std::string text = functions::literal_text(type, value, runtime::spark::zone_named(settings_.time_zone()));
  // Of DATE '2024-01-02', a plan shows what is quoted.
  const bool is_time = type.is(TypeId::Date) || type.is(TypeId::Timestamp) || type.is(TypeId::TimestampNtz);
  const size_t quote = text.find('\'');
  return is_time && quote != std::string::npos ? text.substr(quote + 1, text.size() - quote - 2) : text;
}

std::string ExpressionText::call(const Expr& expr, const std::string& name) {
  const Texts arguments = of(expr.children);
  if (name == "normalize_key" || name == "order_key") return arguments.front();
  if (name == "cast") return fmt::format("cast({} as {})", arguments.front(), expr.type.simple_string());
  if (name == "not") return "NOT " + arguments.front();
  if (name == "when") return case_text(arguments);
  if (name == "in")
    return fmt::format("{} IN ({})", arguments.front(), joined({arguments.begin() + 1, arguments.end()}, ","));
  if (name == "and") return "(" + joined(arguments, " AND ") + ")";
  if (name == "or" || name == "guarded_or") return "(" + joined(arguments, " OR ") + ")";
  if (arguments.size() == 2 && !name.empty() && std::ispunct(static_cast<unsigned char>(name[0])) != 0)
    return fmt::format("({} {} {})", arguments[0], name, arguments[1]);
  return fmt::format("{}({})", name, joined(arguments));
}

std::string ExpressionText::aggregate(const AggregateCall& call, std::span<const ExprPtr> children) {
  const Texts arguments = of(children.first(children.size() - call.order.size() - (call.has_filter ? 1 : 0)));
  const bool says_distinct = call.distinct && call.function != "list";
  std::string text = fmt::format("{}({}{})", spark_name(call), says_distinct ? "distinct " : "", joined(arguments));
  return call.has_filter ? fmt::format("{} FILTER (WHERE {})", text, of(*children.back())) : text;
}

std::string ExpressionText::window(const Expr& expr, const WindowCall& window) {
  const auto bound = [&](const FrameBound& end) -> std::string {
    static constexpr std::array names = {"unboundedpreceding$()", "-", "currentrow$()", "", "unboundedfollowing$()"};
    const bool has_offset = end.kind == FrameBound::Kind::Preceding || end.kind == FrameBound::Kind::Following;
    return names.at(static_cast<size_t>(end.kind)) + (has_offset ? value(end.offset_type, end.offset) : "");
  };
  const std::span children(expr.children);
  const auto keys = children.last(window.partition_keys + window.order.size());
  Texts parts = of(keys.first(window.partition_keys));
  for (std::string& key : sorted(keys.last(window.order.size()), window.order)) parts.push_back(std::move(key));
  parts.push_back(fmt::format("specifiedwindowframe({}Frame, {}, {})", window.frame.counts_rows ? "Row" : "Range",
                              bound(window.frame.lower), bound(window.frame.upper)));
  return fmt::format("{} windowspecdefinition({})",
                     aggregate(window.function, children.first(children.size() - keys.size())), joined(parts));
}

std::string ExpressionText::udf(const Expr& expr, const UdfCall& udf) {
  std::string text = joined(of(expr.children));
  for (const auto& site : udf.chain) text = fmt::format("{}({})", site->function()->name, text);
  return text;
}

std::string ExpressionText::of(const Expr& expr) {
  static constexpr std::array properties = {"SPARK_PARTITION_ID()", "index_in_partition()", "input_file_name()"};
  static constexpr std::array subqueries = {"scalar-subquery", "exists", "in-subquery"};
  const auto plain = [&](std::string_view name) { return fmt::format("{}({})", name, joined(of(expr.children))); };
  return std::visit(
      Overloaded{
          [&](const Literal& literal) { return value(expr.type, literal.value); },
          [&](const ColumnRef& ref) { return column(ref.id, expr.type, ""); },
          [&](const Call& known) { return call(expr, known.routine->name); },
          [&](const AggregateCall& known) { return aggregate(known, expr.children); },
          [&](const WindowCall& known) { return window(expr, known); },
          [&](const Generator& generator) { return plain(generator.with_position ? "posexplode" : "explode"); },
          [&](const RowProperty& row) -> std::string { return properties.at(static_cast<size_t>(row.kind)); },
          [&](const QueryStart&) { return plain("current_timestamp"); },
          [&](const Lambda&) { return plain("lambdafunction"); },
          [&](const UdfCall& known) { return udf(expr, known); },
          [&](const Subquery& subquery) { return plain(subqueries.at(static_cast<size_t>(subquery.kind))); },
      },
      expr.kind);
}

Texts ExpressionText::of(std::span<const ExprPtr> exprs) {
  Texts texts;
  for (const ExprPtr& expr : exprs) texts.push_back(of(*expr));
  return texts;
}

Texts ExpressionText::of(const Columns& columns) {
  Texts texts;
  for (const ColumnPtr& each : columns) texts.push_back(column(each->id, each->field.type, each->field.name));
  return texts;
}

Texts ExpressionText::sorted(std::span<const ExprPtr> keys, std::span<const SortDirection> directions) {
  Texts texts = of(keys);
  for (size_t i = 0; i < texts.size(); ++i) {
    texts[i] += directions[i].ascending ? " ASC" : " DESC";
    texts[i] += directions[i].nulls_first ? " NULLS FIRST" : " NULLS LAST";
  }
  return texts;
}

std::string ExpressionText::all_of(std::span<const ExprPtr> conditions) {
  if (conditions.empty()) return "true";
  std::string text = std::string(conditions.size() - 1, '(') + of(*conditions.front());
  for (const ExprPtr& condition : conditions.subspan(1)) text += " AND " + of(*condition) + ")";
  return text;
}

std::string bracketed(const Texts& items) { return "[" + joined(items) + "]"; }

}  // namespace firesteel::engine
