// The part of Scope that looks up columns and expands stars.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analyzer/frame_columns.h"
#include "analyzer/scope.h"
#include "common/names.h"

namespace firesteel::analyzer {

using namespace plan;

Operand Scope::column(const ast::Column& column) {
  if (std::optional<Operand> found = find(column)) return std::move(*found);
  // SQL lets these go without parentheses, where no column has their name.
  static constexpr std::array<std::string_view, 5> bare_functions = {"current_date", "current_timestamp",
                                                                     "current_user", "session_user", "user"};
  const std::string word = column.name.size() == 1 && !column.plan_id ? ascii_lower(column.name[0]) : "";
  if (std::ranges::count(bare_functions, word) > 0) return analysis_.call(word, {});
  if (!column.plan_id) throw unresolved_column(column.name, original_->output);
  throw analysis_error("MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_MISSING_FROM_INPUT",
                       fmt::format("The column {} belongs to another DataFrame, or was dropped or replaced. "
                                   "Use col() to find a column by its name alone.",
                                   quoted(column.name)));
}

std::optional<Operand> Scope::find(const ast::Column& column) {
  const ast::Name& name = column.name;
  if (column.plan_id) {
    size_t first_field = 0;
    const std::optional<Columns> found = frame_columns(*column.plan_id, &name, &first_field);
    if (!found) return find_outer(column);
    return with_fields({found->front()->ref, name[first_field - 1], name[first_field - 1]}, name, first_field);
  }
  for (auto parameter = lambda_parameters_.rbegin(); parameter != lambda_parameters_.rend(); ++parameter) {
    if (!analysis_.names.match((*parameter)->field.name, name[0])) continue;
    return with_fields({(*parameter)->ref, "namedlambdavariable()", name[0]}, name, 1);
  }
  if (const std::optional<NamedColumn> found = find_by_name(name)) {
    const std::string& as_written = name[found->first_field - 1];
    return with_fields({found->column->ref, as_written, as_written}, name, found->first_field);
  }
  if (std::optional<Operand> alias = find_alias(name)) return alias;
  return find_outer(column);
}

std::optional<NamedColumn> Scope::find_by_name(const ast::Name& name) {
  const Names& names = analysis_.names;
  const auto among_grouped = [&] {
    return grouped_columns_ != nullptr ? names.find(name, *grouped_columns_) : std::nullopt;
  };
  std::optional<NamedColumn> found = in_aggregate_ ? among_grouped() : std::nullopt;
  if (!found) found = names.find(name, original_->output);
  if (!found) found = among_grouped();
  if (found) return found;
  found = find_hidden(names, name, *original_, reach_);
  if (found) found->column = use_hidden(found->column->id);
  return found && found->column ? found : std::nullopt;
}

// One column of a DataFrame, or without a name all of them.
std::optional<Columns> Scope::frame_columns(int64_t plan_id, const ast::Name* name, size_t* first_field) {
  const auto choose = [&](const Node& frame) {
    std::vector<ColumnId> ids;
    if (name == nullptr) {
      for (const ColumnPtr& column : named_output(frame)) ids.push_back(column->id);
      return ids;
    }
    std::optional<NamedColumn> found = analysis_.names.find(*name, named_output(frame));
    if (!found) found = find_hidden(analysis_.names, *name, frame, Reach::JoinKeys);
    if (!found) throw unresolved_column(*name, frame.output);
    *first_field = found->first_field;
    return std::vector{found->column->id};
  };
  FrameColumns found = find_frame_columns(*original_, plan_id, choose);
  if (found.outcome == FrameColumns::Outcome::Ambiguous) {
    throw analysis_error(
        "AMBIGUOUS_COLUMN_REFERENCE",
        fmt::format("Column {} is ambiguous, as its DataFrame is on both sides of a join. Give each side "
                    "a name with alias(), and write col(\"name.column\").",
                    name != nullptr ? quoted(*name) : "*"));
  }
  if (found.outcome == FrameColumns::Outcome::NoSuchFrame) {
    // Another DataFrame may have the very same column, from a common source. In a subquery, that is the outer one.
    const PlanPtr relative = analysis_.outer == nullptr ? analysis_.catalog.frame(plan_id) : nullptr;
    if (!relative) return std::nullopt;
    found.ids = choose(*relative);
  }
  Columns columns;
  for (const ColumnId id : found.ids) {
    ColumnPtr column = use_hidden(id);
    if (!column && grouped_columns_ != nullptr) column = column_with_id(*grouped_columns_, id);
    if (!column) return std::nullopt;
    columns.push_back(std::move(column));
  }
  return columns;
}

ColumnPtr Scope::use_hidden(ColumnId id) {
  PlanPtr exposed = expose(input_, id, reach_);
  if (!exposed) return nullptr;
  input_ = std::move(exposed);
  return column_with_id(input_->output, id);
}

std::optional<Operand> Scope::find_alias(const ast::Name& name) const {
  const auto is_named = [&](const SelectItem& item) {
    return !item.value.expr->has(HasGenerator) && analysis_.names.match(item.names[0], name[0]);
  };
  const auto matches = std::ranges::count_if(aliases_, is_named);
  if (matches == 0) return std::nullopt;
  if (matches > 1) {
    throw analysis_error(
        "AMBIGUOUS_LATERAL_COLUMN_ALIAS",
        fmt::format("Lateral column alias {} is ambiguous and has {} matches.", quoted({name[0]}), matches));
  }
  const ExprPtr& value = std::ranges::find_if(aliases_, is_named)->value.expr;
  return with_fields({value, fmt::format("lateralAliasReference({})", name[0]), name[0]}, name, 1);
}

std::optional<Operand> Scope::find_outer(const ast::Column& column) {
  OuterQuery* outer = analysis_.outer;
  std::optional<Operand> found = outer != nullptr ? outer->scope.find(column) : std::nullopt;
  if (!found) return std::nullopt;
  const auto is_same = [&](const ExprPtr& value) { return same_expr(*value, *found->expr); };
  const size_t index = std::ranges::find_if(outer->values, is_same) - outer->values.begin();
  if (index == outer->values.size()) {
    outer->values.push_back(found->expr);
    outer->ids.push_back(new_column_id());
  }
  found->expr = column_ref(outer->ids[index], found->expr->type, found->expr->nullable);
  return found;
}

Operand Scope::with_fields(Operand base, const ast::Name& name, size_t first_field) const {
  for (size_t i = first_field; i < name.size(); ++i) {
    base = functions::extract(base, analysis_.literal(TypeId::String, {name[i]}), analysis_.context);
    base.name = name[i];
  }
  return base;
}

std::vector<SelectItem> Scope::expand(const ast::Star& star) {
  std::vector<SelectItem> items;
  if (star.plan_id) {
    const std::optional<Columns> columns = frame_columns(*star.plan_id, nullptr, nullptr);
    if (!columns) {
      throw analysis_error("MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_MISSING_FROM_INPUT",
                           "The * belongs to another DataFrame, or to one whose columns were dropped or replaced.");
    }
    items = keep_all(*columns);
  } else {
    items = star.qualifier.empty() ? keep_all(original_->output) : expand_qualified(star.qualifier);
  }
  for (const ast::Name& name : star.except) {
    const ExprPtr dropped = column({name}).expr;
    if (std::erase_if(items, [&](const SelectItem& item) { return same_expr(*item.value.expr, *dropped); }) == 0) {
      throw unsupported("* EXCEPT with a nested field");
    }
  }
  return items;
}

std::vector<SelectItem> Scope::expand_qualified(const ast::Name& qualifier) {
  const auto is_of_table = [&](const ColumnPtr& column) { return analysis_.names.qualifies(qualifier, *column); };
  Columns columns;
  for (const ColumnPtr& key : hidden_join_keys(*original_)) {
    if (const ColumnPtr exposed = is_of_table(key) ? use_hidden(key->id) : nullptr) columns.push_back(exposed);
  }
  std::ranges::copy_if(original_->output, std::back_inserter(columns), is_of_table);
  if (!columns.empty()) return keep_all(columns);

  const std::optional<Operand> parent = find({qualifier});
  if (!parent) {
    throw analysis_error("CANNOT_RESOLVE_STAR_EXPAND",
                         fmt::format("Cannot resolve {}.*: no table or struct has that name.", quoted(qualifier)));
  }
  if (!parent->expr->type.is(TypeId::Struct)) {
    throw analysis_error("", fmt::format("Can only star expand struct data types. Attribute: {}.", quoted(qualifier)));
  }
  std::vector<SelectItem> items;
  for (const Field& field : parent->expr->type.fields()) {
    items.push_back({with_fields(*parent, {field.name}, 0), {field.name}, false, field.metadata});
  }
  return items;
}

std::vector<SelectItem> Scope::expand(const ast::ColumnsMatching& matching) const {
  const std::string flags = analysis_.settings.case_sensitive() ? "" : "(?i)";
  const Operand pattern = analysis_.literal(TypeId::String, {fmt::format("{}\\A(?:{})\\z", flags, matching.pattern)});
  Columns columns;
  std::ranges::copy_if(original_->output, std::back_inserter(columns), [&](const ColumnPtr& column) {
    const Operand name = analysis_.literal(TypeId::String, {column->field.name});
    return constant(analysis_.call("rlike", {name, pattern}), "A pattern").boolean();
  });
  return keep_all(columns);
}

}  // namespace firesteel::analyzer
