#include "engine/lowering/fragment.h"

#include <fmt/core.h>

namespace firesteel::engine {
namespace {

// SQL has no SELECT without columns.
std::string select_clause(const Texts& items) { return "SELECT " + (items.empty() ? "true" : joined(items)); }

}  // namespace

std::vector<plan::ColumnId> Placement::columns() const {
  std::vector<plan::ColumnId> ids;
  for (const OrderKey& key : order.keys) ids.push_back(key.column);
  for (const auto& column : {partitions.column, index, file_name}) {
    if (column) ids.push_back(*column);
  }
  return ids;
}

SelectList& SelectList::define(plan::ColumnId id, const std::string& sql) {
  if (ids_.insert(id).second) items_.push_back(fmt::format("{} AS {}", sql, column_name(id)));
  return *this;
}

SelectList& SelectList::pass(plan::ColumnId id) {
  if (ids_.insert(id).second) items_.push_back(column_name(id));
  return *this;
}

SelectList& SelectList::pass(const plan::Columns& columns) {
  for (const plan::ColumnPtr& column : columns) pass(column->id);
  return *this;
}

SelectList& SelectList::pass(const Placement& placement) {
  for (const plan::ColumnId id : placement.columns()) pass(id);
  return *this;
}

plan::ColumnId SelectList::add(const std::string& sql) {
  const plan::ColumnId id = plan::new_column_id();
  define(id, sql);
  return id;
}

std::string SelectList::from(std::string_view rest) const {
  return fmt::format("({} FROM {})", select_clause(items_), rest);
}

std::string binary_key_sql(const SortKeys& keys) {
  Texts arguments;
  for (const auto& [value, direction] : keys)
    arguments.push_back(fmt::format("{}, '{}'", value, direction_sql(direction)));
  // The text at the end keeps a short key from being made a bigint.
  return fmt::format("create_sort_key({}, '', 'ASC NULLS FIRST')", joined(arguments));
}

std::string order_keys_sql(const std::vector<OrderKey>& keys) {
  Texts texts;
  for (const OrderKey& key : keys) texts.push_back(column_name(key.column) + " " + direction_sql(key.direction));
  return joined(texts);
}

std::string order_by_if_needed(const RowOrder& order) { return order.arrives ? "" : " " + window_order(order); }

std::string window_order(const RowOrder& order) {
  return order.keys.empty() ? "" : "ORDER BY " + order_keys_sql(order.keys);
}

std::string ordinal_sql(const RowOrder& order) {
  if (order.keys.empty()) return "0::BIGINT";
  if (order.keys.size() == 1 && order.keys[0].is_ordinal) return column_name(order.keys[0].column);
  return fmt::format("row_number() OVER ({})", window_order(order));
}

void drop_arbitrary_order(Placement& placement) {
  if (placement.order.is_arbitrary && !placement.order.was_asked_for && !placement.partitions.column)
    placement.order = {};
}

std::string final_select(const Fragment& fragment, const Texts& columns) {
  return fmt::format("{} FROM {}{}", select_clause(columns), fragment.from,
                     order_by_if_needed(fragment.placement.order));
}

}  // namespace firesteel::engine
