#pragma once

// Resolved expressions: immutable, typed, and with every column named by its id.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/value.h"
#include "plan/python_function.h"
#include "plan/vocabulary.h"

namespace firesteel::plan {

struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;
using Exprs = std::vector<ExprPtr>;

enum class ColumnId : uint64_t {};
ColumnId new_column_id();

struct Literal {
  Value value;

  bool operator==(const Literal&) const = default;
};

// A column of the input or of an enclosing query, or a lambda's parameter.
struct ColumnRef {
  ColumnId id;

  bool operator==(const ColumnRef&) const = default;
};

// Fills every row of `result`, nulls included. Called from many threads at once. Throws Error to fail the query.
using VectorFunction = std::function<void(const Batch& arguments, ColumnWriter& result)>;

// How a scalar function is computed: by exactly one of `sql` and `native`.
struct Routine {
  // Spark's name for an operator that the optimizer knows ("and", "or", "not", "=", "<", ...), else any.
  std::string name;
  // Whatever else `native` has captured (mode, zone, pattern). Equal calls are computed once, and this tells them
  // apart.
  std::string variant;
  // DuckDB SQL of exactly the call's type. $0, $1... stand for the arguments and $T for the type. A struct's fields
  // are named f0, f1... It holds no text of the user's: that goes in literal arguments.
  std::string sql;
  VectorFunction native;
  bool can_fail = false;
  bool deterministic = true;
};

// Children: the arguments.
struct Call {
  std::shared_ptr<const Routine> routine;

  bool operator==(const Call& other) const;
};

// One of DuckDB's aggregate or window functions, with the result cast to the expression's type.
// Children: the arguments, then one for each of `order`, then the filter if there is one.
struct AggregateCall {
  std::string function;
  bool distinct = false;
  bool has_filter = false;
  std::vector<SortDirection> order;
  bool sees_row_order = false;  // first, collect_list: ties in `order` are broken by the order of the input

  // For functions that exist only over a window.
  bool needs_window = false;   // which must be ordered, too
  bool rejects_frame = false;  // rank, lag
  bool ignore_nulls = false;

  // Takes the place of DuckDB's function. If one call of an operator has it, all have, and of one EvalType.
  PythonFunctionPtr python;
  std::vector<std::string> keywords;  // with `python`, one for each argument; empty when passed by position

  bool operator==(const AggregateCall&) const = default;
};

struct FrameBound {
  enum class Kind { UnboundedPreceding, Preceding, CurrentRow, Following, UnboundedFollowing } kind;
  DataType offset_type;
  Value offset;  // not negative

  bool operator==(const FrameBound&) const = default;
};

struct Frame {
  bool counts_rows;
  FrameBound lower;
  FrameBound upper;

  bool operator==(const Frame&) const = default;
};

// Children: those of `function`, then the partition keys, then one for each of `order`.
struct WindowCall {
  AggregateCall function;
  size_t partition_keys = 0;
  std::vector<SortDirection> order;
  Frame frame;

  bool operator==(const WindowCall&) const = default;
};

// Makes a row of each element of its child, an array or a map.
struct Generator {
  std::vector<Field> columns;
  bool with_position = false;  // the first column counts from 0
  bool spreads = false;        // each field of a struct element or map entry is a column
  bool outer = false;          // no elements give one row of nulls

  bool operator==(const Generator&) const = default;
};

// What only the place of a row can tell.
struct RowProperty {
  enum class Kind { Partition /* int */, IndexInPartition /* bigint */, FileName /* string */ } kind;

  bool operator==(const RowProperty&) const = default;
};

// The timestamp at which the query begins, which is later than when its DataFrame is made.
struct QueryStart {
  bool operator==(const QueryStart&) const = default;
};

// Child: the body. In a routine's SQL it reads "lambda a, b: body".
struct Lambda {
  std::vector<ColumnId> parameters;

  bool operator==(const Lambda&) const = default;
};

class UdfSite;

// Children: the arguments of the first function.
struct UdfCall {
  std::vector<std::shared_ptr<UdfSite>> chain;  // each is given the very object that the one before returned
  std::vector<std::string> keywords;            // one for each argument; empty when passed by position
  std::vector<bool> unused_fields;              // of a struct result: these may come out null

  bool operator==(const UdfCall& other) const;
};

// Children: the values that IN looks for, then what `outer_columns` stand for in `query`.
struct Subquery {
  SubqueryKind kind;
  PlanPtr query;
  std::vector<ColumnId> outer_columns;

  bool operator==(const Subquery&) const = default;
};

// What an expression, or anything inside it, does.
enum Trait : uint16_t {
  CanFail = 1 << 0,
  Nondeterministic = 1 << 1,
  HasColumn = 1 << 2,
  HasAggregate = 1 << 3,
  HasWindow = 1 << 4,
  HasGenerator = 1 << 5,
  HasRowProperty = 1 << 6,
  HasUdf = 1 << 7,
  HasSubquery = 1 << 8,
  HasQueryStart = 1 << 9,
};

struct Expr {
  using Kind = std::variant<Literal, ColumnRef, Call, AggregateCall, WindowCall, Generator, RowProperty, QueryStart,
                            Lambda, UdfCall, Subquery>;
  Kind kind;
  Exprs children;
  DataType type;
  bool nullable;

  // Derived by make_expr.
  uint16_t traits;
  uint32_t size;  // nodes, counting a shared one each time
  uint32_t depth;
  size_t hash;

  template <class T>
  const T* as() const {
    return std::get_if<T>(&kind);
  }
  bool has(int any_trait) const { return (traits & any_trait) != 0; }
};

// Refuses an expression that is too large or too deep.
ExprPtr make_expr(Expr::Kind kind, Exprs children, DataType type, bool nullable);
ExprPtr literal(DataType type, Value value);
ExprPtr column_ref(ColumnId id, DataType type, bool nullable);
// A native routine with only literal arguments is computed at once. If it fails, the failure waits for a row.
ExprPtr call(Routine routine, Exprs arguments, DataType type, bool nullable);
ExprPtr with_children(const ExprPtr& expr, Exprs children);

bool same_expr(const Expr& a, const Expr& b);

// Puts what `replace` gives in the place of an expression, and looks inside those for which it gives null.
ExprPtr rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replace);
// Calls `visit` on each column that `expr` takes from outside itself.
void for_each_column(const ExprPtr& expr, const std::function<void(const ExprPtr&)>& visit);

}  // namespace firesteel::plan
