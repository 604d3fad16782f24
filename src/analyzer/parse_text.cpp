// spark.read.json and csv of a DataFrame of strings.

#include <fmt/core.h>

#include "analyzer/analysis.h"
#include "analyzer/projection.h"
#include "common/names.h"
#include "functions/record_rows.h"

namespace firesteel::analyzer {
namespace {

using namespace plan;

void require_one_string(const Columns& columns) {
  if (columns.size() != 1) {
    throw analysis_error("DATAFRAME_INPUT_NOT_SINGLE_COLUMN",
                         fmt::format("The input DataFrame must have exactly one column, but has {}.", columns.size()));
  }
  if (columns[0]->field.type.is(TypeId::String)) return;
  throw analysis_error(
      "DATAFRAME_INPUT_NOT_STRING_TYPE",
      fmt::format(R"(The input DataFrame's column must be a string, but is "{}".)", columns[0]->field.type.sql()));
}

std::string option(const ast::ParseText& parse, const std::string& name) {
  const auto found = parse.options.find(name);
  return found == parse.options.end() ? "" : found->second;
}

// Spark drops every line that equals the first one that counts.
PlanPtr without_header(Analysis& analysis, const ast::ParseText& parse, const PlanPtr& input) {
  const Operand line = operand_of(input->output[0]);
  const auto text = [&](const std::string& value) { return analysis.literal(TypeId::String, {value}); };
  Exprs counts = {analysis.call("rlike", {line, text("[^\\x00-\\x20]")}).expr};
  if (const std::string comment = option(parse, "comment"); !comment.empty())
    counts.push_back(analysis.call("not", {analysis.call("startswith", {line, text(comment)})}).expr);
  const Table first = analysis.catalog.collect(same_columns(Limit{.count = 1}, same_columns(Filter{}, input, counts)));
  if (first.rows() == 0) return input;
  const Operand is_header = analysis.call("<=>", {line, text(std::string(first.views()[0].text(0)))});
  return same_columns(Filter{}, input, {analysis.call("not", {is_header}).expr});
}

std::vector<Field> fields_for(Analysis& analysis, const ast::ParseText& parse, const PlanPtr& input) {
  if (parse.schema) {
    const DataType nullable = parse.schema->as_nullable();
    return {nullable.fields().begin(), nullable.fields().end()};
  }
  const Table texts = analysis.catalog.collect(input);
  return functions::infer_record_fields({parse.format, parse.options}, texts.views()[0], texts.rows(),
                                        analysis.context);
}

}  // namespace

PlanPtr resolve(Analysis& analysis, const ast::ParseText& parse, const PlanPtr& input) {
  require_one_string(input->output);
  const std::vector<Field> fields = fields_for(analysis, parse, input);
  const bool is_csv = parse.format == "csv";
  if (is_csv && fields.empty()) return select_columns(same_columns(Limit{.count = 0}, input), {});
  const bool has_header = is_csv && ascii_lower(option(parse, "header")) == "true";
  const PlanPtr lines = has_header ? without_header(analysis, parse, input) : input;
  const ExprPtr records =
      functions::parse_records({parse.format, parse.options}, fields, lines->output[0]->ref, analysis.context);
  const PlanPtr rows = generate(lines, analysis.call("inline", {{records}}).expr, {}, "");
  return qualified_as({}, select_columns(rows, {rows->defined.begin(), rows->defined.begin() + std::ssize(fields)}));
}

}  // namespace firesteel::analyzer
