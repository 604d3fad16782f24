#pragma once

// Turns an optimized plan into SQL. A Python stage runs the SQL below it on the way, so a query is a series of
// statements.

#include <string>
#include <unordered_map>

#include "engine/duck/query.h"
#include "engine/lowering/fragment.h"
#include "plan/settings.h"

namespace firesteel::engine {

class ParquetFooters;
class UdfRunner;

struct Lowering {
  Query& query;
  const plan::Settings& settings;
  UdfRunner& udfs;
  ParquetFooters& footers;

  // What the columns that a subquery takes from the query around it are there.
  std::unordered_map<plan::ColumnId, std::string> outer_columns;
  // By the hash of the expression. Equal calls share a callback, so that DuckDB can compute them once.
  struct NativeCall {
    plan::ExprPtr expr;
    std::string callback;
  };
  std::unordered_multimap<size_t, NativeCall> native_calls;
  // How large a column's expression would be with those of the columns in it filled in.
  std::unordered_map<plan::ColumnId, uint64_t> expanded_sizes;
  // The tables that hold the rows of Shared operators, by number.
  std::unordered_map<size_t, Fragment> shared_rows;

  // Results of row_number() of which a filter right above keeps only the 1.
  plan::ColumnSet only_first;

  Fragment lower(const plan::Node& node, const Needs& needs);
  // Computes the rows now, into a table that lasts through the statements of the query.
  Fragment keep(const Fragment& rows, const plan::Columns& columns);
  // Whether the rows that the operator reads may go where they cannot spill.
  bool surely_fits_in_memory(const plan::Node& node);
  // The statement that gives the plan's output in order.
  std::string statement(const plan::Node& plan);
};

// sources.cpp
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::Range& range, const Needs& needs);
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::LocalScan& scan, const Needs& needs);
// file_scan.cpp
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::FileScan& scan, const Needs& needs);
// The scan without the files whose folders fail one of the conditions.
plan::PlanPtr prune_files(Lowering& lowering, const plan::PlanPtr& scan, const plan::Exprs& conditions);
// rdd_scan.cpp
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::RddScan& scan, const Needs& needs);
// cache_scan.cpp
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::CacheScan& scan, const Needs& needs);
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::Recursion& recursion, const Needs& needs);
// shared.cpp
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::Shared& shared, const Needs& needs);
// per_row.cpp
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::Project& project, const Needs& needs);
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::Filter& filter, const Needs& needs);
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::Generate& generate, const Needs& needs);
// udfs.cpp
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::EvalUdfs& udfs, const Needs& needs);
// python_maps.cpp
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::MapPartitions& map, const Needs& needs);
// python_aggregates.cpp, for calls that have AggregateCall::python
Fragment lower_python_aggregate(Lowering& lowering, const plan::Node& node, const Needs& needs);
Fragment lower_python_window(Lowering& lowering, const plan::Node& node, const Needs& needs);
// grouping.cpp
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::Aggregate& aggregate, const Needs& needs);
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::Window& window, const Needs& needs);
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::Deduplicate& deduplicate, const Needs& needs);
// combining.cpp
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::Join& join, const Needs& needs);
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::SetOperation& set, const Needs& needs);
// arrangement.cpp
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::Sort& sort, const Needs& needs);
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::Limit& limit, const Needs& needs);
Fragment lower(Lowering& lowering, const plan::Node& node, const plan::Repartition& repartition, const Needs& needs);
// first_rows.cpp, for a Limit. Nothing where the whole input is needed.
std::optional<Fragment> try_first_rows(Lowering& lowering, const plan::Node& node, const Needs& needs);

// Where the rows of an operator stand that gives one for each value of these columns.
Placement by_keys(const plan::Node& node, const Needs& needs, std::span<const plan::ColumnPtr> keys);

// Whether the user chose the partitions, and so the number of files.
bool ends_in_repartition(const plan::Node& node);
// A rough count of the rows that a plan reads or makes.
double estimate_rows(const plan::Node& node);
// Up to about this many rows, Spark's adaptive execution leaves one partition after a shuffle.
inline constexpr double few_rows = 20'000;

}  // namespace firesteel::engine
