#pragma once

// A piece of a plan as SQL. DuckDB has no partitions, and keeps the order of rows only through some operators, so where
// a query can see either, they travel in columns of their own.

#include <optional>
#include <string>
#include <vector>

#include "engine/duck/sql_text.h"
#include "plan/node.h"

namespace firesteel::engine {

// What the operators above want to know of each row, besides its values.
struct Needs {
  bool order = false;
  bool partition = false;
  bool index = false;  // in the partition; given only by operators to which it costs nothing
  bool file_name = false;

  Needs operator|(const Needs& other) const {
    return {order || other.order, partition || other.partition, index || other.index, file_name || other.file_name};
  }
};

struct OrderKey {
  plan::ColumnId column;
  plan::SortDirection direction;
  bool is_ordinal = false;  // an ascending bigint
};

struct RowOrder {
  std::vector<OrderKey> keys;  // the rows of a partition are neighbours; empty where no order is known
  bool arrives = true;         // DuckDB gives the rows in this order without being asked
  bool was_asked_for = false;  // by a sort, so that even a write keeps it
  // Spark's is unspecified. This one only makes limits, ids and samples repeatable, and is not worth a sort of a
  // result.
  bool is_arbitrary = false;
};

struct Partitioning {
  int64_t count = 1;
  std::optional<plan::ColumnId> column;  // an int; absent where it is always 0
  bool is_adaptive = false;              // after a shuffle, where Spark goes by the size of the data
};

// Where rows stand among the others.
struct Placement {
  RowOrder order;
  Partitioning partitions;
  std::optional<plan::ColumnId> index;  // a bigint
  std::optional<plan::ColumnId> file_name;

  static Placement shuffled() { return {.partitions = {.is_adaptive = true}}; }
  std::vector<plan::ColumnId> columns() const;
};

struct Fragment {
  std::string from;  // what can follow FROM, without an alias
  Placement placement;
};

// A SELECT clause that names each column once.
class SelectList {
 public:
  SelectList& define(plan::ColumnId id, const std::string& sql);
  SelectList& pass(plan::ColumnId id);
  SelectList& pass(const plan::Columns& columns);
  SelectList& pass(const Placement& placement);
  // Defines a column of its own.
  plan::ColumnId add(const std::string& sql);

  // The subquery "(SELECT ... FROM rest)".
  std::string from(std::string_view rest) const;

 private:
  Texts items_;
  plan::ColumnSet ids_;
};

using SortKeys = std::vector<std::pair<std::string, plan::SortDirection>>;

// One binary value, never null, that sorts as the keys do.
std::string binary_key_sql(const SortKeys& keys);
std::string order_keys_sql(const std::vector<OrderKey>& keys);
// " ORDER BY ..." where the rows would not come in order without it.
std::string order_by_if_needed(const RowOrder& order);
// "ORDER BY ..." for a window, where there is an order.
std::string window_order(const RowOrder& order);
// One bigint that gives the whole order.
std::string ordinal_sql(const RowOrder& order);
// For where rows are taken as they come.
void drop_arbitrary_order(Placement& placement);
// The statement that gives these columns of the fragment, in its order.
std::string final_select(const Fragment& fragment, const Texts& columns);

}  // namespace firesteel::engine
