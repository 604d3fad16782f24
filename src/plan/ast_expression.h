#pragma once

// Expressions as the user wrote them, in Connect messages or SQL text: names are not looked up and types are unknown.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/value.h"
#include "plan/python_function.h"
#include "plan/vocabulary.h"

namespace firesteel::ast {

struct Expr;
struct Relation;
using ExprPtr = std::shared_ptr<const Expr>;
using RelationPtr = std::shared_ptr<const Relation>;
using Exprs = std::vector<ExprPtr>;
using Name = std::vector<std::string>;  // `a`.`b` is {"a", "b"}

// Where something begins in SQL text, counted as Spark does: lines from 1 and characters from 0.
struct Position {
  int line = 0;  // 0 where it did not come from text
  int character = 0;
};

struct Literal {
  DataType type;
  Value value;
};

// A column, a field inside one, or a lambda's parameter.
struct Column {
  Name name;
  std::optional<int64_t> plan_id;  // the DataFrame in df["a"]
};

struct ColumnAt {
  size_t index;
};

struct Star {
  Name qualifier;
  std::optional<int64_t> plan_id;
  std::vector<Name> except;
};

struct ColumnsMatching {
  std::string pattern;
};

// Operators are calls too, under the names that PySpark's Column sends: "+", "==", "<=>", "and", "not", "negative",
// "isnull", "in", "like", "when" (condition, value, ..., otherwise). Children: the arguments.
struct Call {
  std::string name;
  bool distinct = false;
  std::optional<bool> ignore_nulls;
  ExprPtr filter;      // FILTER (WHERE ...)
  Exprs within_group;  // Sorted expressions
};

// Children: the arguments.
struct PythonCall {
  plan::PythonFunctionPtr function;
};

// Child: the value.
struct NamedArgument {
  std::string name;
};

// Child: the value. Only a generator takes several names.
struct Alias {
  std::vector<std::string> names;
  std::optional<std::string> metadata;
};

// Child: the value.
struct Cast {
  DataType type;
  plan::CastMode mode = plan::CastMode::Session;
};

// Child: the key.
struct Sorted {
  plan::SortDirection direction;
};

// Children: a struct, array or map, and the name, index or key.
struct Extract {};

// Children: the struct, and the new value unless the field is dropped.
struct UpdateField {
  Name field;
};

// Child: the body.
struct Lambda {
  std::vector<std::string> parameters;
};

struct FrameBound {
  enum class Kind { UnboundedPreceding, Offset, CurrentRow, UnboundedFollowing } kind;
  ExprPtr offset;  // negative for PRECEDING
};

struct Frame {
  bool counts_rows;  // ROWS, not RANGE
  FrameBound lower;
  FrameBound upper;
};

// Child: the function.
struct Over {
  Exprs partition_by;
  Exprs order_by;
  std::optional<Frame> frame;
};

// Children: for IN, the values looked for.
struct Subquery {
  plan::SubqueryKind kind;
  RelationPtr query;
};

// TABLE(query), as an argument of a table function.
struct TableArgument {
  RelationPtr query;
  Exprs partition_by;
  Exprs order_by;
  bool single_partition = false;
};

struct Expr {
  using Kind = std::variant<Literal, Column, ColumnAt, Star, ColumnsMatching, Call, PythonCall, NamedArgument, Alias,
                            Cast, Sorted, Extract, UpdateField, Lambda, Over, Subquery, TableArgument>;
  Kind kind;
  Exprs children;
  Position position;

  template <class T>
  const T* as() const {
    return std::get_if<T>(&kind);
  }
};

ExprPtr make(Expr::Kind kind, Exprs children = {});
ExprPtr call(std::string name, Exprs arguments = {});
ExprPtr literal(DataType type, Value value);

}  // namespace firesteel::ast
