#pragma once

// Queries and commands as the user wrote them.

#include "plan/ast_expression.h"

namespace firesteel {
class Table;
}

namespace firesteel::ast {

// Relations without input

// A DataFrame that was analysed when it was made.
struct Analyzed {
  plan::PlanPtr plan;
};

struct Range {
  int64_t start;
  int64_t end;
  int64_t step;
  std::optional<int64_t> partitions;
};

struct LocalData {
  std::shared_ptr<const Table> table;  // null when there are no rows
  std::optional<DataType> schema;      // a struct that renames and converts the table's columns by position
  bool from_arrow = false;  // Spark's LocalRelation, such as pandas data; else a Python list, which is an RDD
};

// The input of a SELECT without FROM.
struct OneRow {};

struct Values {
  std::vector<Exprs> rows;
};

struct ReadFiles {
  std::string format;  // empty for the session's default
  std::vector<std::string> paths;
  plan::Options options;
  std::optional<DataType> schema;
};

// A view, or a query named by WITH.
struct NamedTable {
  Name name;
};

struct TableFunction {
  std::string name;
  Exprs arguments;
  plan::PythonFunctionPtr python;  // where it is not looked up by name
};

// Relations with one input

// Aggregates the whole input if a column holds an aggregate.
struct Select {
  Exprs columns;
};

struct WithColumns {
  Exprs aliases;
};

struct Rename {
  std::vector<std::pair<std::string, std::string>> old_to_new;
};

// toDF(), and the column list of an alias in SQL.
struct RenameAll {
  std::vector<std::string> names;
};

struct Drop {
  std::vector<std::string> names;
  Exprs columns;
};

struct ToSchema {
  DataType schema;
};

// WHERE and HAVING. The input of HAVING is always an Aggregate.
struct Filter {
  ExprPtr condition;
  bool is_having = false;
};

// QUALIFY: a filter that may use windows. Its input is the select, or the HAVING above it.
struct Qualify {
  ExprPtr condition;
};

struct Aggregate {
  Exprs keys;
  Exprs columns;  // the whole result, so for a DataFrame the keys come first
  // Indexes into `keys`. ROLLUP and CUBE arrive expanded: see rollup_sets and cube_sets.
  std::optional<std::vector<std::vector<size_t>>> grouping_sets;
  bool from_sql = false;      // a key may be the position or alias of a column
  bool group_by_all = false;  // every column without an aggregate is a key
};

struct Pivot {
  std::optional<Exprs> keys;  // absent in SQL, where they are all the columns not otherwise used
  ExprPtr column;
  Exprs values;  // perhaps aliased; empty to find them in the data
  Exprs aggregates;
};

struct Unpivot {
  std::optional<Exprs> ids;
  std::optional<Exprs> values;  // perhaps aliased
  std::string variable_name;
  std::string value_name;
  bool keep_nulls = true;
};

struct Transpose {
  ExprPtr index;  // null for the first column
};

struct LateralView {
  ExprPtr generator;
  bool outer = false;
  std::string alias;
  std::vector<std::string> names;
};

struct Sort {
  Exprs keys;  // Sorted, or else ascending
  bool global = true;
  bool from_sql = false;  // a key may be the position of a column, or ALL
};

struct Limit {
  ExprPtr count;
};

struct Offset {
  ExprPtr count;
};

struct Tail {
  int64_t count;
};

struct Deduplicate {
  std::optional<std::vector<std::string>> keys;  // absent for all columns
};

struct Sample {
  double lower;
  double upper;
  bool with_replacement = false;
  int64_t seed;
  bool deterministic_order = false;
};

struct Repartition {
  std::optional<int64_t> count;
  Exprs keys;           // Sorted for ranges
  bool shuffle = true;  // false for coalesce()
  bool by_id = false;   // the one key is the number of the partition
};

struct Hint {
  std::string name;
  Exprs parameters;
};

struct TableAlias {
  std::string name;
};

struct FillNa {
  std::vector<std::string> columns;
  Exprs values;  // one for all columns, or one each
};

struct DropNa {
  std::vector<std::string> columns;
  std::optional<int64_t> min_non_nulls;
};

struct ReplaceValues {
  std::vector<std::string> columns;
  std::vector<std::pair<ExprPtr, ExprPtr>> old_to_new;
};

// describe() and summary().
struct Summary {
  std::vector<std::string> columns;     // empty for all
  std::vector<std::string> statistics;  // empty for summary()'s default
};

// spark.read.json and csv of a DataFrame of strings.
struct ParseText {
  std::string format;
  plan::Options options;
  std::optional<DataType> schema;
};

// Each query sees the ones before it, and the input sees them all.
struct With {
  std::vector<std::pair<std::string, RelationPtr>> queries;
  bool recursive = false;  // a query also sees itself
};

// Relations with two inputs

struct Join {
  plan::JoinType type;
  ExprPtr condition;
  std::vector<std::string> using_columns;
  bool natural = false;
  bool lateral = false;  // the right side sees the left
};

struct SetOperation {
  plan::SetOperator op;
  bool all = false;
  bool by_name = false;
  bool allow_missing_columns = false;
};

// mapInPandas, applyInPandas and their kin. A cogroup has two inputs, and the others one.
struct MapInPython {
  plan::PythonFunctionPtr function;
  std::vector<Exprs> keys;  // for each input; none where the function takes partitions
};

struct Relation {
  using Kind = std::variant<Analyzed, Range, LocalData, OneRow, Values, ReadFiles, NamedTable, TableFunction, Select,
                            WithColumns, Rename, RenameAll, Drop, ToSchema, Filter, Qualify, Aggregate, Pivot, Unpivot,
                            Transpose, LateralView, Sort, Limit, Offset, Tail, Deduplicate, Sample, Repartition, Hint,
                            TableAlias, FillNa, DropNa, ReplaceValues, Summary, ParseText, With, Join, SetOperation,
                            MapInPython>;
  Kind kind;
  std::vector<RelationPtr> inputs;
  std::optional<int64_t> plan_id;  // how Column::plan_id names this DataFrame
  Position position;
};

RelationPtr relation(Relation::Kind kind, std::vector<RelationPtr> inputs = {}, std::optional<int64_t> plan_id = {});

std::vector<std::vector<size_t>> rollup_sets(size_t key_count);
std::vector<std::vector<size_t>> cube_sets(size_t key_count);

// Commands

struct WriteFiles {
  RelationPtr input;
  std::string format;  // empty for the session's default
  std::string path;
  plan::SaveMode mode = plan::SaveMode::ErrorIfExists;
  plan::Options options;
  std::vector<std::string> partition_by;
};

struct CreateView {
  std::string name;
  RelationPtr input;
  bool replace = false;
};

struct DropView {
  std::string name;
  bool if_exists = false;
};

struct RegisterFunction {
  plan::PythonFunctionPtr function;
};

using Command = std::variant<WriteFiles, CreateView, DropView, RegisterFunction>;

}  // namespace firesteel::ast
