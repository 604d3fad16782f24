// What DataFrame.na and DataFrame.stat offer, and sampling.

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <utility>

#include "connect/translation.h"
#include "connect/types.h"

namespace firesteel::connect {
namespace {

ast::ExprPtr double_literal(double value) { return ast::literal(TypeId::Double, {value}); }

int64_t read_seed(Message sample) {
  if (!sample.has("seed")) throw unsupported("a sample without a seed");
  return sample.integer("seed");
}

ast::RelationPtr read_fill(Message message, Scope& scope) {
  ast::FillNa fill{message.texts("cols")};
  for (const Message value : message.children("values")) fill.values.push_back(read_literal(value));
  if (fill.values.size() != 1 && fill.values.size() != fill.columns.size()) {
    throw invalid_message("fillna has neither one value nor one for each column");
  }
  return over_input(message, scope, std::move(fill));
}

ast::RelationPtr read_drop(Message message, Scope& scope) {
  return over_input(message, scope, ast::DropNa{message.texts("cols"), message.optional_integer("min_non_nulls")});
}

ast::RelationPtr read_replace(Message message, Scope& scope) {
  ast::ReplaceValues replace{message.texts("cols")};
  for (const Message pair : message.children("replacements")) {
    replace.old_to_new.emplace_back(read_literal(pair.child("old_value")), read_literal(pair.child("new_value")));
  }
  return over_input(message, scope, std::move(replace));
}

ast::RelationPtr read_summary(Message summary, Scope& scope) {
  return over_input(summary, scope, ast::Summary{{}, summary.texts("statistics")});
}

ast::RelationPtr read_describe(Message describe, Scope& scope) {
  return over_input(describe, scope, ast::Summary{describe.texts("cols"), {"count", "mean", "stddev", "min", "max"}});
}

ast::RelationPtr read_sample(Message sample, Scope& scope) {
  return over_input(
      sample, scope,
      ast::Sample{sample.floating("lower_bound"), sample.floating("upper_bound"), sample.flag("with_replacement"),
                  read_seed(sample), sample.flag("deterministic_order")});
}

ast::RelationPtr read_sample_by(Message sample, Scope& scope) {
  const ast::ExprPtr column = read_expression(sample.child("col"), scope);
  ast::Exprs branches;
  for (const Message stratum : sample.children("fractions")) {
    const double fraction = stratum.floating("fraction");
    if (std::isnan(fraction) || fraction < 0 || fraction > 1) {
      throw Error(ErrorKind::IllegalArgument, "", fmt::format("Fractions must be in [0, 1], but got {}.", fraction));
    }
    branches.push_back(ast::call("<=>", {column, read_literal(stratum.child("stratum"))}));
    branches.push_back(double_literal(fraction));
  }
  branches.push_back(double_literal(0));
  const ast::ExprPtr fraction = branches.size() == 1 ? branches.front() : ast::call("when", branches);
  const ast::ExprPtr random = ast::call("rand", {ast::literal(TypeId::Long, {read_seed(sample)})});
  return over_input(sample, scope, ast::Filter{ast::call("<", {random, fraction})});
}

// An aggregate of two columns in which, unlike in SQL, a null counts as zero.
ast::RelationPtr aggregate_pair(Message message, Scope& scope, const char* function, std::string_view description,
                                double without_rows) {
  ast::Exprs columns;
  for (const std::string_view field : {"col1", "col2"}) {
    columns.push_back(ast::make(ast::Column{sql::parse_column_name(message.text(field))}));
  }
  const ast::RelationPtr pair = over_input(message, scope, ast::Select{columns});
  ast::Exprs numbers;
  for (const Field& field : scope.schema_of(pair)) {
    if (!field.type.is_numeric()) {
      throw Error(
          ErrorKind::IllegalArgument, "",
          fmt::format("requirement failed: Currently {} calculation for columns with dataType {} not supported.",
                      description, field.type.simple_string()));
    }
    const ast::ExprPtr number = ast::make(ast::Cast{TypeId::Double}, {ast::make(ast::ColumnAt{numbers.size()})});
    numbers.push_back(ast::call("coalesce", {number, double_literal(0)}));
  }
  const ast::ExprPtr result = ast::call("coalesce", {ast::call(function, numbers), double_literal(without_rows)});
  return ast::relation(ast::Select{{result}}, {pair});
}

ast::RelationPtr read_covariance(Message covariance, Scope& scope) {
  return aggregate_pair(covariance, scope, "covar_samp", "covariance", 0);
}

ast::RelationPtr read_correlation(Message correlation, Scope& scope) {
  if (correlation.optional_text("method").value_or("pearson") != "pearson") throw correlation.refusal("method");
  return aggregate_pair(correlation, scope, "corr", "correlation", std::numeric_limits<double>::quiet_NaN());
}

// A null is counted under the name "null".
ast::ExprPtr category(const std::string& column) {
  const ast::ExprPtr text =
      ast::make(ast::Cast{TypeId::String}, {ast::make(ast::Column{sql::parse_column_name(column)})});
  return ast::call("when", {ast::call("isnull", {text}), ast::literal(TypeId::String, {std::string("null")}), text});
}

ast::RelationPtr read_crosstab(Message message, Scope& scope) {
  const std::string& rows = message.text("col1");
  const std::string& columns = message.text("col2");
  const ast::ExprPtr key = ast::make(ast::Alias{{rows + "_" + columns}}, {category(rows)});
  const ast::ExprPtr heading =
      ast::call("replace", {category(columns), ast::literal(TypeId::String, {std::string("`")})});
  const ast::Pivot pivot{ast::Exprs{key}, heading, {}, {ast::call("count", {int_literal(1)})}};
  const ast::RelationPtr counts = ast::relation(ast::Analyzed{scope.analyze(over_input(message, scope, pivot))});

  ast::Select filled;
  for (const Field& field : scope.schema_of(counts)) {
    ast::ExprPtr value = ast::make(ast::ColumnAt{filled.columns.size()});
    if (!filled.columns.empty()) value = ast::call("coalesce", {value, ast::literal(TypeId::Long, {int64_t{0}})});
    filled.columns.push_back(ast::make(ast::Alias{{field.name}}, {value}));
  }
  return ast::relation(std::move(filled), {counts});
}

constexpr RelationReader readers[] = {
    {"crosstab", read_crosstab},   {"corr", read_correlation}, {"cov", read_covariance},  {"describe", read_describe},
    {"drop_na", read_drop},        {"fill_na", read_fill},     {"replace", read_replace}, {"sample", read_sample},
    {"sample_by", read_sample_by}, {"summary", read_summary},
};

}  // namespace

std::span<const RelationReader> statistics_readers() { return readers; }

}  // namespace firesteel::connect
