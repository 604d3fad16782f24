#include "analyzer/analyzer.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/analysis.h"
#include "common/overloaded.h"

namespace firesteel::analyzer {
namespace {

PlanPtr resolve_with(Analysis& analysis, const ast::With& with, const ast::RelationPtr& body) {
  const size_t enclosing = analysis.named_queries.size();
  for (const auto& [name, query] : with.queries) {
    PlanPtr plan = with.recursive ? resolve_recursive(analysis, name, query) : analysis.relation(query);
    analysis.named_queries.emplace_back(name, std::move(plan));
  }
  PlanPtr plan = analysis.relation(body);
  analysis.named_queries.resize(enclosing);
  return plan;
}

template <class Operator>
PlanPtr resolve_operator(Analysis& analysis, const Operator& op, const std::vector<ast::RelationPtr>& inputs) {
  if constexpr (requires { resolve(analysis, op); }) {
    return resolve(analysis, op);
  } else {
    const PlanPtr first = analysis.relation(inputs.at(0));
    if constexpr (requires { resolve(analysis, op, first); }) {
      return resolve(analysis, op, first);
    } else {
      return resolve(analysis, op, first, analysis.relation(inputs.at(1)));
    }
  }
}

}  // namespace

PlanPtr Analysis::relation(const ast::RelationPtr& relation) {
  const Overloaded resolve_kind{
      [&](const ast::With& with) { return resolve_with(*this, with, relation->inputs.at(0)); },
      [&](const ast::Join& join) {
        if (!join.lateral) return resolve_operator(*this, join, relation->inputs);
        return resolve_lateral(*this, join, this->relation(relation->inputs.at(0)), relation->inputs.at(1));
      },
      [&](const ast::MapInPython& map) { return resolve(*this, map, relation->inputs); },
      [&](const auto& op) { return resolve_operator(*this, op, relation->inputs); },
  };
  PlanPtr plan = at_position(relation->position, [&] { return std::visit(resolve_kind, relation->kind); });
  if (!relation->plan_id || std::ranges::count(plan->plan_ids, *relation->plan_id) > 0) return plan;
  plan::Node tagged = *plan;
  tagged.plan_ids.push_back(*relation->plan_id);
  return plan::make_node(std::move(tagged));
}

Operand Analysis::call(std::string name, const std::vector<Operand>& arguments) const {
  functions::FunctionCall call{.name = std::move(name)};
  for (const Operand& argument : arguments) call.arguments.push_back({argument});
  return functions::bind(call, context);
}

Operand Analysis::literal(const DataType& type, const Value& value) const {
  return functions::literal(type, value, context);
}

std::optional<DataType> wider_without_text(const Analysis& analysis, const DataType& a, const DataType& b) {
  const bool mixes_text = a.is(TypeId::String) != b.is(TypeId::String) && !a.is(TypeId::Null) && !b.is(TypeId::Null);
  return mixes_text ? std::nullopt : functions::wider_type(a, b, analysis.context);
}

Error with_position(const Error& error, ast::Position position) {
  std::string_view message = error.what();
  if (error.kind() != ErrorKind::Analysis || message.ends_with(';')) return error;
  if (!error.condition().empty()) message.remove_prefix(error.condition().size() + std::string_view("[] ").size());
  return {error.kind(), error.condition(),
          fmt::format("{}; line {} pos {};", message, position.line, position.character)};
}

Operand operand_of(const plan::ColumnPtr& column) { return {column->ref, column->field.name, column->field.name}; }

PlanPtr analyze(const ast::RelationPtr& relation, Catalog& catalog, const plan::Settings& settings) {
  return Analysis{catalog, settings, Names(settings.case_sensitive()), {settings}}.relation(relation);
}

}  // namespace firesteel::analyzer
