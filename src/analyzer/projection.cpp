#include "analyzer/projection.h"

#include <fmt/format.h>

#include <algorithm>

#include "analyzer/analysis.h"
#include "analyzer/hidden_columns.h"
#include "analyzer/window.h"

namespace firesteel::analyzer {
namespace {

using namespace plan;

// Turns each generator into an operator, and its item into that operator's columns.
std::vector<SelectItem> extract_generators(PlanPtr& plan, std::vector<SelectItem> items) {
  std::vector<SelectItem> result;
  result.reserve(items.size());
  for (SelectItem& item : items) {
    if (!item.value.expr->has(HasGenerator)) {
      result.push_back(std::move(item));
      continue;
    }
    if (item.value.expr->as<Generator>() == nullptr) throw nested_generator(item.value.text);
    Exprs generator = {item.value.expr};
    plan = extract_windows(plan, generator);
    plan = generate(plan, generator[0], item.is_alias ? item.names : std::vector<std::string>(), "");
    std::ranges::transform(plan->defined, std::back_inserter(result), keep);
  }
  return result;
}

void add_item(Node& project, const SelectItem& item, const ExprPtr& value) {
  if (item.kept && value == item.kept->ref) return project.output.push_back(item.kept);
  if (item.names.size() != 1) {
    throw analysis_error("MULTI_ALIAS_WITHOUT_GENERATOR",
                         fmt::format("Multi part aliasing ({}) is not supported with \"{}\" as it is not a generator "
                                     "function.",
                                     fmt::join(item.names, ", "), item.value.text));
  }
  const auto* reference = value->as<ColumnRef>();
  const ColumnPtr source = reference != nullptr ? column_with_id(project.input()->output, reference->id) : nullptr;
  Field field{item.names[0], value->type, value->nullable,
              item.metadata.value_or(source ? source->field.metadata : "")};
  // A cast to the column's own type, among others, gives a bare column that is not the user's own reference to it.
  const bool is_same_column = source && !item.is_alias && item.value.name && source->field.type == value->type;
  if (is_same_column) return project.output.push_back(make_column(source->id, std::move(field), source->qualifier));
  project.exprs.push_back(value);
  project.defined.push_back(make_column(new_column_id(), std::move(field)));
  project.output.push_back(project.defined.back());
}

}  // namespace

SelectItem keep(const ColumnPtr& column) {
  return {.value = operand_of(column), .names = {column->field.name}, .kept = column};
}

std::vector<SelectItem> keep_all(const Columns& columns) {
  std::vector<SelectItem> items;
  items.reserve(columns.size());
  std::ranges::transform(columns, std::back_inserter(items), keep);
  return items;
}

SelectItem aliased(Operand value, std::string name) { return {std::move(value), {std::move(name)}, true}; }

SelectItem converted(const ColumnPtr& column, const DataType& type, const functions::Context& context) {
  if (column->field.type == type) return keep(column);
  return aliased({functions::implicit_cast(column->ref, type, context)}, column->field.name);
}

PlanPtr project(const PlanPtr& input, std::vector<SelectItem> items) {
  PlanPtr plan = input;
  items = extract_generators(plan, std::move(items));
  Exprs values;
  values.reserve(items.size());
  for (const SelectItem& item : items) values.push_back(item.value.expr);
  Node node{.kind = Project{}, .inputs = {extract_windows(plan, values)}};
  for (size_t i = 0; i < items.size(); ++i) add_item(node, items[i], values[i]);
  return make_node(std::move(node));
}

Error nested_generator(std::string_view text) {
  return analysis_error("UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS",
                        fmt::format("The generator is not supported: nested in expressions \"{}\".", text));
}

PlanPtr generate(const PlanPtr& input, const ExprPtr& generator, const std::vector<std::string>& names,
                 const std::string& qualifier) {
  const Generator& shape = *generator->as<Generator>();
  if (!names.empty() && names.size() != shape.columns.size()) {
    throw analysis_error("UDTF_ALIAS_NUMBER_MISMATCH",
                         fmt::format("The number of aliases supplied in the AS clause does not match the number of "
                                     "columns output by the UDTF. Expected {} aliases, but got {}.",
                                     shape.columns.size(), fmt::join(names, ",")));
  }
  Columns defined;
  for (Field field : shape.columns) {
    if (!names.empty()) field.name = names[defined.size()];
    field.nullable = field.nullable || shape.outer;
    defined.push_back(
        make_column(new_column_id(), std::move(field), qualifier.empty() ? ast::Name() : ast::Name{qualifier}));
  }
  return add_columns(Generate{}, input, {generator}, std::move(defined));
}

}  // namespace firesteel::analyzer
