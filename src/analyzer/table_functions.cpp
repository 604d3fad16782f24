// Python's user-defined table functions.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analyzer/aggregate.h"
#include "analyzer/python_functions.h"
#include "analyzer/scope.h"
#include "analyzer/window.h"
#include "common/data_type_json.h"
#include "common/names.h"
#include "sql/parser.h"

namespace firesteel::analyzer {
namespace {

using namespace plan;

// What a class's `analyze` has decided, in the order of python/firesteel/worker/analysis.py.
DataType analysis_type() {
  const DataType texts = DataType::array(TypeId::String, true);
  return DataType::structure({{"schema", TypeId::String},
                              {"pickled", TypeId::Binary},
                              {"single_partition", TypeId::Boolean},
                              {"partition_by", texts},
                              {"order_by", texts},
                              {"ascending", DataType::array(TypeId::Boolean, true)},
                              {"nulls_first", DataType::array(TypeId::Boolean, true)},
                              {"select", texts},
                              {"aliases", texts}});
}

PythonFunctionPtr returning(PythonFunction function, DataType type) {
  function.return_type = std::move(type);
  return std::make_shared<const PythonFunction>(std::move(function));
}

ExprPtr struct_of(const Analysis& analysis, const std::vector<SelectItem>& items) {
  std::vector<Operand> arguments;
  for (const SelectItem& item : items) {
    arguments.push_back(analysis.literal(TypeId::String, {item.names.at(0)}));
    arguments.push_back(item.value);
  }
  return analysis.call("named_struct", arguments).expr;
}

class TableCall {
 public:
  TableCall(Analysis& analysis, PythonFunctionPtr function, const ast::Exprs& arguments)
      : analysis_(analysis), map_{.function = std::move(function)}, input_(resolve(analysis, ast::OneRow{})) {
    Scope scope(analysis, input_);
    for (const ast::ExprPtr& argument : arguments) add_argument(scope, argument);
  }

  PlanPtr plan() && {
    if (map_.function->return_type.is(TypeId::Null)) analyze();
    Exprs exprs = table_index_ ? arrange_table() : Exprs();
    exprs.insert(exprs.end(), values_.begin(), values_.end());
    map_.arguments = fields_of_arguments();
    return map_in_python(std::move(map_), input_, std::move(exprs));
  }

 private:
  void add_argument(Scope& scope, const ast::ExprPtr& argument) {
    const auto* named = argument->as<ast::NamedArgument>();
    add_keyword(named != nullptr ? named->name : "");
    const ast::ExprPtr& value = named != nullptr ? argument->children[0] : argument;
    const auto* table = value->as<ast::TableArgument>();
    if (table == nullptr) {
      const Operand operand = scope.resolve(value);
      reject(operand, HasAggregate | HasWindow | HasGenerator, "FROM");
      return values_.push_back(operand.expr);
    }
    if (table_index_) {
      throw analysis_error(
          "TABLE_VALUED_FUNCTION_TOO_MANY_TABLE_ARGUMENTS",
          "There are too many table arguments for table-valued function. It allows one table argument.");
    }
    table_index_ = values_.size();
    map_.details["table_arg_offsets"] = std::to_string(values_.size());
    table_ = *table;
    input_ = analysis_.relation(table->query);
    values_.push_back(struct_of(analysis_, keep_all(input_->output)));
  }

  void add_keyword(const std::string& keyword) {
    const std::string routine = quoted_name(map_.function->name);
    if (keyword.empty() && !map_.keywords.empty() && !map_.keywords.back().empty()) {
      throw analysis_error("UNEXPECTED_POSITIONAL_ARGUMENT",
                           fmt::format("Cannot invoke routine {} because it contains positional argument(s) following "
                                       "the named argument assigned to {}.",
                                       routine, quoted_name(map_.keywords.back())));
    }
    if (!keyword.empty() && std::ranges::count(map_.keywords, keyword) > 0) {
      throw analysis_error(
          "DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.DOUBLE_NAMED_ARGUMENT_REFERENCE",
          fmt::format("Call to routine {} is invalid because it includes multiple argument assignments "
                      "to the same parameter name {}.",
                      routine, quoted_name(keyword)));
    }
    map_.keywords.push_back(keyword);
  }

  std::vector<Field> fields_of_arguments() const {
    std::vector<Field> fields;
    for (const ExprPtr& value : values_) fields.push_back({fmt::format("_{}", fields.size()), value->type});
    return fields;
  }

  // A worker runs `analyze` as a query of one row, which has the values of the arguments that are constant.
  Table run_analyze() const {
    PythonMap question = map_;
    question.function = returning(*map_.function, analysis_type());
    question.arguments = fields_of_arguments();
    std::string& kinds = question.details["analyze"];
    Exprs values;
    for (const ExprPtr& value : values_) {
      const bool is_table = table_index_ == values.size();
      const bool is_constant = !is_table && !value->has(~(CanFail | HasQueryStart));
      kinds += is_table ? 't' : is_constant ? 'c' : 'v';
      values.push_back(is_constant ? value : literal(value->type, {}));
    }
    try {
      return analysis_.catalog.collect(map_in_python(question, resolve(analysis_, ast::OneRow{}), std::move(values)));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Python) throw;
      throw analysis_error("TABLE_VALUED_FUNCTION_FAILED_TO_ANALYZE_IN_PYTHON",
                           fmt::format("Failed to analyze the Python user defined table function: {}", error.what()));
    }
  }

  void analyze() {
    const Table answer = run_analyze();
    Value::List row;
    for (const ColumnView& column : answer.views())
      row.push_back(read_value(answer.fields()[row.size()].type, column, 0));
    map_.function = returning(*map_.function, data_type_from_json(row[0].text()));
    map_.details["analyze_result"] = row[1].text();

    const auto parse = [&](const Value& text) { return sql::parse_expression(text.text(), analysis_.settings); };
    ast::TableArgument wanted{.single_partition = row[2].boolean()};
    for (const Value& key : row[3].list()) wanted.partition_by.push_back(parse(key));
    for (size_t i = 0; i < row[4].list().size(); ++i) {
      const SortDirection direction{row[5].list()[i].boolean(), row[6].list()[i].boolean()};
      wanted.order_by.push_back(ast::make(ast::Sorted{direction}, {parse(row[4].list()[i])}));
    }
    for (size_t i = 0; i < row[7].list().size(); ++i) {
      const ast::ExprPtr value = parse(row[7].list()[i]);
      const std::string& alias = row[8].list()[i].text();
      selected_.push_back(alias.empty() ? value : ast::make(ast::Alias{{alias}}, {value}));
    }
    adopt(std::move(wanted));
  }

  static bool is_partitioned(const ast::TableArgument& table) {
    return table.single_partition || !table.partition_by.empty();
  }

  void adopt(ast::TableArgument wanted) {
    const std::string function = quoted_name(map_.function->name);
    if ((wanted.single_partition && !wanted.partition_by.empty()) ||
        (!is_partitioned(wanted) && !wanted.order_by.empty())) {
      throw analysis_error(
          "TABLE_VALUED_FUNCTION_REQUIRED_METADATA_INVALID",
          fmt::format("Failed to evaluate the table function {} because its table metadata was invalid; "
                      "it may set 'partitionBy' or 'withSinglePartition', and 'orderBy' only with one.",
                      function));
    }
    if (!is_partitioned(wanted)) return;
    if (is_partitioned(table_)) {
      throw analysis_error("TABLE_VALUED_FUNCTION_REQUIRED_METADATA_INCOMPATIBLE_WITH_CALL",
                           fmt::format("Failed to evaluate the table function {} because its table metadata specified "
                                       "its own required partitioning of the input table, but the function call "
                                       "specified the WITH SINGLE PARTITION or PARTITION BY clause.",
                                       function));
    }
    table_ = std::move(wanted);
  }

  // Gives the keys and the order. The row gets the keys as last fields, by which PySpark tells where a group ends.
  Exprs arrange_table() {
    if (!is_partitioned(table_) && selected_.empty()) return {};
    Scope scope(analysis_, input_);
    std::vector<SelectItem> fields = selected_.empty() ? keep_all(input_->output) : scope.select_items(selected_);
    Exprs exprs;
    for (const Operand& key : scope.resolve_all(table_.partition_by)) {
      reject(key, HasAggregate | HasWindow | HasGenerator, "PARTITION BY");
      fields.push_back(aliased(key, fmt::format("partition_by_{}", exprs.size())));
      exprs.push_back(grouping_key(key));
    }
    if (is_partitioned(table_)) map_.keys = exprs.size();
    map_.details["partition_keys"] = std::to_string(exprs.size());
    for (const ast::ExprPtr& sorted : table_.order_by) {
      const Operand key = scope.resolve(sort_value(sorted));
      reject(key, HasAggregate | HasWindow | HasGenerator, "ORDER BY");
      exprs.push_back(functions::sort_key(key));
      map_.order.push_back(sort_direction(sorted));
    }
    ExprPtr& row = values_[table_index_.value_or(0)];
    row = struct_of(analysis_, fields);
    reject({row, map_.function->name}, HasAggregate | HasWindow | HasGenerator, "SELECT");
    input_ = scope.input();
    return exprs;
  }

  Analysis& analysis_;
  PythonMap map_;
  PlanPtr input_;
  Exprs values_;
  std::optional<size_t> table_index_;
  ast::TableArgument table_;
  ast::Exprs selected_;
};

bool is_call_on_values(const Node& node) {
  const auto* call = node.as<MapPartitions>();
  return call != nullptr && has_shape(*call->map->function, FunctionShape::Table) &&
         !call->map->details.contains("table_arg_offsets");
}

// The rows of `right` for each row of `left`, whose columns come first.
PlanPtr call_for_each_row(const PlanPtr& left, const PlanPtr& right, const OuterQuery& outer) {
  PlanPtr input = left;
  if (right->is<Project>() || right->is<Filter>()) {
    input = call_for_each_row(left, right->input(), outer);
    if (!input) return nullptr;
  } else if (!is_call_on_values(*right)) {
    return nullptr;
  } else if (right->as<MapPartitions>()->map->function->eval_type == EvalType::PyArrowTable) {
    throw analysis_error("LATERAL_JOIN_WITH_ARROW_UDTF_UNSUPPORTED",
                         "LATERAL JOIN with Arrow-optimized user-defined table functions (UDTFs) is not supported.");
  }
  Substitutions values;
  for (size_t i = 0; i < outer.ids.size(); ++i) values[outer.ids[i]] = outer.values[i];
  Node node{.kind = right->kind, .inputs = {input}, .defined = right->defined, .output = left->output};
  if (right->is<Project>()) node.kind = Project{};
  for (const ExprPtr& expr : right->exprs) node.exprs.push_back(substitute(expr, values));
  node.output.insert(node.output.end(), right->output.begin(), right->output.end());
  node.plan_ids = right->plan_ids;
  return make_node(std::move(node));
}

}  // namespace

PlanPtr call_python_table_function(Analysis& analysis, const ast::TableFunction& call) {
  PythonFunctionPtr function = call.python ? call.python : analysis.catalog.function(ascii_lower(call.name));
  if (!function || !has_shape(*function, FunctionShape::Table)) return nullptr;
  return TableCall(analysis, std::move(function), call.arguments).plan();
}

PlanPtr join_table_function(const Analysis& analysis, const Node& join, const OuterQuery& outer) {
  const PlanPtr& left = join.inputs[0];
  const PlanPtr& right = join.inputs.back();
  if (join.as<Join>()->type != JoinType::Left) {
    const PlanPtr pairs = call_for_each_row(left, right, outer);
    return !pairs || join.exprs.empty() ? pairs : same_columns(Filter{}, pairs, join.exprs);
  }
  // The rows that find no partner are known by their numbers.
  const ExprPtr number = analysis.call("monotonically_increasing_id", {}).expr;
  const ColumnPtr own = column_for(number);
  const PlanPtr numbered = add_columns(Project{}, left, {number}, {own});
  const PlanPtr pairs = call_for_each_row(numbered, right, outer);
  if (!pairs) return nullptr;
  const ColumnPtr partner = column_for(number);
  Columns columns = right->output;
  columns.push_back(partner);
  Node node = join;
  node.kind = Join{JoinType::Left};
  node.inputs = {numbered, make_node({Project{}, {pairs}, {own->ref}, {partner}, std::move(columns)})};
  node.exprs.push_back(analysis.call("==", {operand_of(own), operand_of(partner)}).expr);
  return make_node(std::move(node));
}

}  // namespace firesteel::analyzer
