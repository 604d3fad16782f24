// Relations that project, filter, group, order, join or combine their inputs.

#include <algorithm>
#include <utility>

#include "connect/translation.h"
#include "connect/types.h"

namespace firesteel::connect {
namespace {

ast::RelationPtr read_project(Message project, Scope& scope) {
  ast::RelationPtr input =
      project.has("input") ? read_relation(project.child("input"), scope) : ast::relation(ast::OneRow{});
  return ast::relation(ast::Select{read_expressions(project, "expressions", scope)}, {std::move(input)});
}

ast::RelationPtr read_with_columns(Message message, Scope& scope) {
  ast::WithColumns columns;
  for (const Message alias : message.children("aliases")) columns.aliases.push_back(read_alias(alias, scope));
  return over_input(message, scope, std::move(columns));
}

ast::RelationPtr read_rename(Message message, Scope& scope) {
  ast::Rename rename;
  for (const Message pair : message.children("renames")) {
    rename.old_to_new.emplace_back(pair.text("col_name"), pair.text("new_col_name"));
  }
  return over_input(message, scope, std::move(rename));
}

ast::RelationPtr read_rename_all(Message message, Scope& scope) {
  return over_input(message, scope, ast::RenameAll{message.texts("column_names")});
}

ast::RelationPtr read_drop(Message drop, Scope& scope) {
  return over_input(drop, scope, ast::Drop{drop.texts("column_names"), read_expressions(drop, "columns", scope)});
}

ast::RelationPtr read_to_schema(Message message, Scope& scope) {
  DataType schema = read_type(message.child("schema"));
  if (!schema.is(TypeId::Struct)) throw invalid_message("a schema is not a struct");
  return over_input(message, scope, ast::ToSchema{std::move(schema)});
}

ast::RelationPtr read_filter(Message filter, Scope& scope) {
  return over_input(filter, scope, ast::Filter{read_expression(filter.child("condition"), scope)});
}

std::vector<std::vector<size_t>> read_grouping_sets(Message aggregate, const std::vector<Message>& keys, Scope& scope) {
  std::vector<std::vector<size_t>> sets;
  for (const Message set : aggregate.children("grouping_sets")) {
    std::vector<size_t>& indexes = sets.emplace_back();
    for (const Message member : set.children("grouping_set")) {
      read_expression(member, scope);
      const auto key = std::ranges::find(keys, member.bytes(), &Message::bytes);
      if (key == keys.end()) throw unsupported("a grouping set whose column is not written as in the grouping columns");
      indexes.push_back(key - keys.begin());
    }
  }
  return sets;
}

ast::Pivot read_pivot(Message pivot, ast::Exprs keys, ast::Exprs aggregates, Scope& scope) {
  ast::Exprs values;
  for (const Message value : pivot.children("values")) values.push_back(read_literal(value));
  return {std::move(keys), read_expression(pivot.child("col"), scope), std::move(values), std::move(aggregates)};
}

ast::RelationPtr read_aggregate(Message message, Scope& scope) {
  const std::vector<Message> key_messages = message.children("grouping_expressions");
  ast::Exprs keys;
  keys.reserve(key_messages.size());
  for (const Message key : key_messages) keys.push_back(read_expression(key, scope));
  const ast::Exprs aggregates = read_expressions(message, "aggregate_expressions", scope);

  const std::string_view type = message.enum_name("group_type");
  if (type == "GROUP_TYPE_PIVOT") {
    return over_input(message, scope, read_pivot(message.child("pivot"), keys, aggregates, scope));
  }
  ast::Aggregate aggregate{keys, keys};
  aggregate.columns.insert(aggregate.columns.end(), aggregates.begin(), aggregates.end());
  if (type == "GROUP_TYPE_ROLLUP") {
    aggregate.grouping_sets = ast::rollup_sets(keys.size());
  } else if (type == "GROUP_TYPE_CUBE") {
    aggregate.grouping_sets = ast::cube_sets(keys.size());
  } else if (type == "GROUP_TYPE_GROUPING_SETS") {
    aggregate.grouping_sets = read_grouping_sets(message, key_messages, scope);
  } else if (type != "GROUP_TYPE_GROUPBY") {
    throw message.refusal("group_type");
  }
  return over_input(message, scope, std::move(aggregate));
}

ast::RelationPtr read_unpivot(Message message, Scope& scope) {
  ast::Unpivot unpivot{read_expressions(message, "ids", scope), std::nullopt, message.text("variable_column_name"),
                       message.text("value_column_name")};
  if (message.has("values")) unpivot.values = read_expressions(message.child("values"), "values", scope);
  return over_input(message, scope, std::move(unpivot));
}

ast::RelationPtr read_transpose(Message message, Scope& scope) {
  const ast::Exprs index = read_expressions(message, "index_columns", scope);
  if (index.size() > 1) throw invalid_message("transpose has several index columns");
  return over_input(message, scope, ast::Transpose{index.empty() ? nullptr : index.front()});
}

ast::RelationPtr read_sort(Message message, Scope& scope) {
  ast::Sort sort{{}, message.flag("is_global")};
  for (const Message order : message.children("order")) sort.keys.push_back(read_sort_order(order, scope));
  return over_input(message, scope, std::move(sort));
}

ast::RelationPtr read_limit(Message limit, Scope& scope) {
  return over_input(limit, scope, ast::Limit{int_literal(limit.integer("limit"))});
}

ast::RelationPtr read_offset(Message offset, Scope& scope) {
  return over_input(offset, scope, ast::Offset{int_literal(offset.integer("offset"))});
}

ast::RelationPtr read_tail(Message tail, Scope& scope) {
  return over_input(tail, scope, ast::Tail{tail.integer("limit")});
}

ast::RelationPtr read_deduplicate(Message message, Scope& scope) {
  ast::Deduplicate deduplicate;
  if (!message.flag("all_columns_as_keys")) deduplicate.keys = message.texts("column_names");
  return over_input(message, scope, std::move(deduplicate));
}

ast::RelationPtr read_repartition(Message message, Scope& scope) {
  return over_input(message, scope, ast::Repartition{message.integer("num_partitions"), {}, message.flag("shuffle")});
}

ast::RelationPtr read_repartition_by(Message message, Scope& scope) {
  constexpr std::string_view id = "direct_shuffle_partition_id";
  ast::Repartition repartition{message.optional_integer("num_partitions")};
  for (const Message key : message.children("partition_exprs")) {
    key.skip("common");
    repartition.by_id = key.has(id);
    repartition.keys.push_back(read_expression(repartition.by_id ? key.child(id).child("child") : key, scope));
  }
  return over_input(message, scope, std::move(repartition));
}

ast::RelationPtr read_hint(Message hint, Scope& scope) {
  return over_input(hint, scope, ast::Hint{hint.text("name"), read_expressions(hint, "parameters", scope)});
}

ast::RelationPtr read_table_alias(Message alias, Scope& scope) {
  return over_input(alias, scope, ast::TableAlias{alias.text("alias")});
}

plan::JoinType read_join_type(Message join) {
  using enum plan::JoinType;
  static constexpr std::pair<std::string_view, plan::JoinType> types[] = {
      {"JOIN_TYPE_INNER", Inner},       {"JOIN_TYPE_CROSS", Cross},     {"JOIN_TYPE_LEFT_OUTER", Left},
      {"JOIN_TYPE_RIGHT_OUTER", Right}, {"JOIN_TYPE_FULL_OUTER", Full}, {"JOIN_TYPE_LEFT_SEMI", Semi},
      {"JOIN_TYPE_LEFT_ANTI", Anti},
  };
  const std::string_view given = join.enum_name("join_type");
  for (const auto& [name, type] : types) {
    if (name == given) return type;
  }
  throw join.refusal("join_type");
}

ast::RelationPtr read_join_of(Message message, Scope& scope, ast::Join join) {
  join.type = read_join_type(message);
  if (message.has("join_condition")) join.condition = read_expression(message.child("join_condition"), scope);
  return ast::relation(std::move(join),
                       {read_relation(message.child("left"), scope), read_relation(message.child("right"), scope)});
}

ast::RelationPtr read_join(Message join, Scope& scope) {
  return read_join_of(join, scope, {.using_columns = join.texts("using_columns")});
}

ast::RelationPtr read_lateral_join(Message join, Scope& scope) { return read_join_of(join, scope, {.lateral = true}); }

plan::SetOperator read_set_operator(Message message) {
  const std::string_view type = message.enum_name("set_op_type");
  if (type == "SET_OP_TYPE_UNION") return plan::SetOperator::Union;
  if (type == "SET_OP_TYPE_INTERSECT") return plan::SetOperator::Intersect;
  if (type == "SET_OP_TYPE_EXCEPT") return plan::SetOperator::Except;
  throw message.refusal("set_op_type");
}

ast::RelationPtr read_set_operation(Message message, Scope& scope) {
  return ast::relation(
      ast::SetOperation{read_set_operator(message), message.flag("is_all"), message.flag("by_name"),
                        message.flag("allow_missing_columns")},
      {read_relation(message.child("left_input"), scope), read_relation(message.child("right_input"), scope)});
}

constexpr RelationReader readers[] = {
    {"aggregate", read_aggregate},
    {"deduplicate", read_deduplicate},
    {"drop", read_drop},
    {"filter", read_filter},
    {"hint", read_hint},
    {"join", read_join},
    {"lateral_join", read_lateral_join},
    {"limit", read_limit},
    {"offset", read_offset},
    {"project", read_project},
    {"repartition", read_repartition},
    {"repartition_by_expression", read_repartition_by},
    {"set_op", read_set_operation},
    {"sort", read_sort},
    {"subquery_alias", read_table_alias},
    {"tail", read_tail},
    {"to_df", read_rename_all},
    {"to_schema", read_to_schema},
    {"transpose", read_transpose},
    {"unpivot", read_unpivot},
    {"with_columns", read_with_columns},
    {"with_columns_renamed", read_rename},
};

}  // namespace

std::span<const RelationReader> operator_readers() { return readers; }

}  // namespace firesteel::connect
