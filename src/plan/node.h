#pragma once

// Resolved plans: immutable trees of operators, whose subtrees are shared between DataFrames.

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include "plan/expression.h"

namespace firesteel {
class Table;
}

namespace firesteel::plan {

struct CachedRows;
struct FileSet;
class RddRows;
struct PythonMap;

// A column of a plan's output. Only `id` matters after analysis.
struct Column {
  ColumnId id;
  Field field;
  std::vector<std::string> qualifier;  // the alias of its table, or a stored table's whole name
  ExprPtr ref;
};

using ColumnPtr = std::shared_ptr<const Column>;
using Columns = std::vector<ColumnPtr>;
using ColumnSet = std::unordered_set<ColumnId>;
using Substitutions = std::unordered_map<ColumnId, ExprPtr>;

ColumnPtr make_column(ColumnId id, Field field, std::vector<std::string> qualifier = {});
// A new column for the value of `expr`.
ColumnPtr column_for(const ExprPtr& expr, std::string name = {});
ColumnPtr as_nullable(const ColumnPtr& column);

// Operators without input

struct Range {
  int64_t start;
  int64_t step;
  int64_t rows;
  int64_t partitions;
};

struct LocalScan {
  std::shared_ptr<const Table> table;
  std::vector<ColumnId> columns;  // one for each of the table's
  // Absent where Spark's driver holds the rows: one partition, which only a Python stage cuts.
  std::optional<int64_t> partitions;
};

struct FileScan {
  std::shared_ptr<const FileSet> files;
  std::vector<ColumnId> columns;  // one for each data field, then each partition field
};

struct RddScan {
  std::shared_ptr<const RddRows> rows;
  std::vector<ColumnId> columns;  // one for each that the rows have
};

// Rows that the engine keeps: of a cached DataFrame, a checkpoint, or the level before in a Recursion.
struct CacheScan {
  std::shared_ptr<CachedRows> rows;
  PlanPtr source;                 // optimized; it gives the rows the first time. Null where they are known to be there.
  std::vector<ColumnId> columns;  // one for each of the rows'
};

// Operators that define columns: `defined[i]` is the value of `exprs[i]`.

struct Project {
  // A name that is missing from the output may still be found in the input: always in a filter or a sort, and also in a
  // select if this hides the keys of a USING join. A table's alias closes its input for good.
  enum class Scope { Open, HidesJoinKeys, Closed } scope = Scope::Open;
  // Gives new ids to the right side of a self-join. Each defined column stands for the one that it copies.
  bool renumbers = false;
};

// Each expression is a WindowCall, and all have the same partition keys and order.
struct Window {};

// Each expression is a UdfCall with no other inside it. Only the optimizer makes this.
struct EvalUdfs {};

// The first `keys` expressions are the keys, and the rest are AggregateCalls. Passes no column through.
struct Aggregate {
  size_t keys;
  // With these, one last defined column has no expression: a bigint with a bit for each key that its set lacks.
  std::optional<std::vector<std::vector<size_t>>> grouping_sets;
};

// Defines a column for each of those of its one expression, a Generator.
struct Generate {};

// Takes each partition, or each group, through a Python function, whose rows have the defined columns. Only a table
// function passes columns through.
struct MapPartitions {
  std::shared_ptr<const PythonMap> map;  // tells what the expressions are
};

// Defines its whole output, from the columns of the inputs by position.
struct SetOperation {
  SetOperator op;
  bool all;
};

// Defines its whole output: the rows of the first input, then of the second again and again until it has none. The
// expressions are the columns of one and then of the other.
struct Recursion {
  std::vector<ColumnId> previous;      // the columns of the CacheScan by which the second input reads the level before
  std::optional<int64_t> enough_rows;  // for a limit above it
};

// Operators that only choose, order or pair rows

// Keeps the rows for which all expressions hold. One that may fail sees only the rows that passed those before it.
struct Filter {
  bool is_derived = false;  // from a filter above it, in a way that Spark does not know
};

// Pairs rows for which all expressions hold.
struct Join {
  JoinType type;
  // Makes the join lateral. The first expressions are no conditions, but what these stand for in the right side.
  std::vector<ColumnId> outer_columns;
};

// Whether the join fills the columns of this side (0 is left) with nulls for a row of the other without a match.
bool may_be_unmatched(JoinType type, size_t side);

struct Sort {
  std::vector<SortDirection> directions;  // one for each expression
  bool global;
};

struct Limit {
  std::optional<int64_t> count;
  int64_t offset = 0;
  bool from_end = false;
  bool keeps_partitions = false;  // else its rows become one partition
};

// Keeps the first row for each value of the expressions.
struct Deduplicate {};

struct Repartition {
  enum class Method { Merge, Even, Hash, Ranges } method;  // Hash has one expression: the hash
  std::optional<int64_t> count;
  std::vector<SortDirection> directions;  // for Ranges, one for each expression
};

// Operators of one number have the same input, which is computed once. Only the optimizer makes this.
struct Shared {
  size_t number;
};

struct Node {
  using Kind =
      std::variant<Range, LocalScan, FileScan, RddScan, CacheScan, Project, Window, EvalUdfs, Aggregate, Generate,
                   MapPartitions, SetOperation, Recursion, Filter, Join, Sort, Limit, Deduplicate, Repartition, Shared>;
  Kind kind;
  std::vector<PlanPtr> inputs;
  Exprs exprs;  // over the columns of the inputs
  Columns defined;
  Columns output;                 // any of the defined columns and those of the inputs, perhaps one more than once
  std::vector<int64_t> plan_ids;  // the DataFrames that this is the plan of
  size_t unnamed = 0;  // the last so many of `output` were added for an operator above, and no name finds them

  // Derived by make_node.
  uint32_t depth = 0;
  uint32_t size = 0;  // operators, counting a shared one each time; saturates

  template <class T>
  const T* as() const {
    return std::get_if<T>(&kind);
  }
  template <class T>
  bool is() const {
    return std::holds_alternative<T>(kind);
  }
  const PlanPtr& input() const { return inputs.front(); }
};

// Refuses a plan that is too deep.
PlanPtr make_node(Node node);
// An operator whose output is that of its input.
PlanPtr same_columns(Node::Kind kind, const PlanPtr& input, Exprs exprs = {});
// An operator whose output is that of its input, followed by `defined`.
PlanPtr add_columns(Node::Kind kind, const PlanPtr& input, Exprs exprs, Columns defined);
PlanPtr with_inputs(const PlanPtr& node, std::vector<PlanPtr> inputs);
PlanPtr select_columns(const PlanPtr& input, Columns output);

std::vector<Field> fields_of(const Columns& columns);
ColumnSet ids_of(const Columns& columns);
void add_columns_used(const ExprPtr& expr, ColumnSet& used);
bool uses_only(const ExprPtr& expr, const ColumnSet& columns);
bool any_has(const Exprs& exprs, int any_trait);
// The position of the same expression, or else the size of `exprs`.
size_t index_of(const Exprs& exprs, const Expr& expr);
ExprPtr substitute(const ExprPtr& expr, const Substitutions& values);
// The operands of nested ANDs, from left to right.
Exprs conjuncts_of(const ExprPtr& condition);

}  // namespace firesteel::plan
