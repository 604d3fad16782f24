// EvalUdfs(f(a, b)) => EvalUdfs(f(a, NULL)) where f never looks at b, and a UDF or a scan that gives a struct is told
// which of its fields nothing reads. This comes after pruning, so a scan still checks the columns that Spark would
// read, and it is DuckDB that then skips them.

#include <algorithm>
#include <map>
#include <set>

#include "compiler/compiler.h"
#include "optimizer/conditions.h"
#include "optimizer/rules.h"
#include "plan/file_set.h"

namespace firesteel::optimizer {
namespace {

using namespace plan;

bool is_call_of(const Expr& expr, std::string_view name) {
  return expr.as<Call>() != nullptr && expr.as<Call>()->routine->name == name;
}

// A constant of the same type and nullability, so that the UDF's signature stays as it is.
ExprPtr stand_in(const ExprPtr& value) {
  const DataType& type = value->type;
  if (value->as<Literal>() != nullptr) return value;
  if (value->nullable) return literal(type, {});
  if (type.is(TypeId::String) || type.is(TypeId::Binary)) return literal(type, {std::string()});
  if (type.is(TypeId::Double) || type.is(TypeId::Float)) return literal(type, {0.0});
  if (type.is(TypeId::Array) || type.is(TypeId::Map)) return literal(type, {Value::List()});
  return type.is(TypeId::Int) || type.is(TypeId::Long) ? literal(type, {int64_t{0}}) : value;
}

class Trimming {
 public:
  Trimming(const Columns& output, const Context& context) : context_(context), used_whole_(ids_of(output)) {}

  // Uses are noted on the way down, and what may be left out on the way up.
  PlanPtr trim(const PlanPtr& node) {
    note_uses(*node);
    std::vector<PlanPtr> inputs;
    inputs.reserve(node->inputs.size());
    for (const PlanPtr& input : node->inputs) inputs.push_back(trim(input));
    PlanPtr result = with_inputs(node, std::move(inputs));
    if (node->is<EvalUdfs>()) {
      Node trimmed = *result;
      for (size_t i = 0; i < trimmed.exprs.size(); ++i)
        trimmed.exprs[i] = without_unread_arguments(with_unused_fields(trimmed.exprs[i], trimmed.defined[i]->id));
      result = make_node(std::move(trimmed));
    }
    if (node->is<FileScan>()) result = with_fields_read(node);
    note_what_cannot_fail(*node);
    return result;
  }

 private:
  void note_uses(const ExprPtr& expr) {
    if (!expr->has(HasColumn)) return;
    const auto* base = is_call_of(*expr, "field") ? expr->children[0]->as<ColumnRef>() : nullptr;
    if (base != nullptr) {
      fields_used_[base->id].insert(expr->as<Call>()->routine->variant);
    } else if (const auto* column = expr->as<ColumnRef>()) {
      used_whole_.insert(column->id);
    } else {
      for (const ExprPtr& child : expr->children) note_uses(child);
    }
  }

  void note_uses(const Node& node) {
    for (size_t i = 0; i < node.exprs.size(); ++i) {
      const auto* original = node.is<Project>() ? node.exprs[i]->as<ColumnRef>() : nullptr;
      if (original == nullptr || used_whole_.contains(node.defined[i]->id)) {
        note_uses(node.exprs[i]);
      } else {
        const std::set<std::string> fields = fields_used_[node.defined[i]->id];
        fields_used_[original->id].insert(fields.begin(), fields.end());
      }
    }
    if (!node.is<SetOperation>() && !node.is<Recursion>() && !node.is<Shared>()) return;
    for (const PlanPtr& input : node.inputs) used_whole_.merge(ids_of(input->output));
  }

  void note_what_cannot_fail(const Node& node) {
    if (node.inputs.empty() && !node.is<Shared>()) return cannot_fail_.merge(ids_of(node.output));
    for (size_t i = 0; i < node.defined.size(); ++i) {
      if (node.is<Project>() && may_be_left_out(node.exprs[i])) {
        cannot_fail_.insert(node.defined[i]->id);
      } else {
        cannot_fail_.erase(node.defined[i]->id);
      }
    }
  }

  bool may_be_left_out(const ExprPtr& expr) const { return is_harmless(expr) && uses_only(expr, cannot_fail_); }

  // Empty where all of it is needed.
  std::vector<bool> fields_read(const DataType& type, ColumnId column) {
    if (!type.is(TypeId::Struct) || used_whole_.contains(column)) return {};
    std::vector<bool> read(type.fields().size());
    for (size_t i = 0; i < read.size(); ++i) read[i] = fields_used_[column].contains(std::to_string(i));
    return std::ranges::count(read, false) > 0 ? read : std::vector<bool>();
  }

  PlanPtr with_fields_read(const PlanPtr& node) {
    const FileScan& scan = *node->as<FileScan>();
    std::shared_ptr<FileSet> files;
    for (size_t i = 0; scan.files->format == "parquet" && i < scan.files->data_fields.size(); ++i) {
      if (!fields_used_.contains(scan.columns[i])) continue;
      std::vector<bool> read = fields_read(scan.files->data_fields[i].type, scan.columns[i]);
      if (read.empty()) continue;
      if (!files) files = std::make_shared<FileSet>(*scan.files);
      files->fields_read[i] = std::move(read);
    }
    return files ? make_node({.kind = FileScan{files, scan.columns}, .output = node->output}) : node;
  }

  ExprPtr with_unused_fields(const ExprPtr& call, ColumnId result) {
    UdfCall udf = *call->as<UdfCall>();
    udf.unused_fields = fields_read(call->type, result);
    if (udf.unused_fields.empty()) return call;
    udf.unused_fields.flip();
    return make_expr(std::move(udf), call->children, call->type, call->nullable);
  }

  ExprPtr without_unread_parts(const ExprPtr& argument, const compiler::ArgumentUse& use) const {
    if (!use.is_read && may_be_left_out(argument) && stand_in(argument) != argument) return stand_in(argument);
    if (!is_call_of(*argument, "struct")) return argument;
    Exprs fields = argument->children;
    for (size_t i = 0; i < use.fields_read.size(); ++i) {
      if (!use.fields_read[i] && may_be_left_out(fields[i])) fields[i] = stand_in(fields[i]);
    }
    return with_children(argument, std::move(fields));
  }

  ExprPtr without_unread_arguments(const ExprPtr& call) const {
    const std::shared_ptr<const compiler::Program> program = context_.program_of(call);
    if (!program) return call;
    Exprs arguments = call->children;
    for (size_t i = 0; i < arguments.size(); ++i)
      arguments[i] = without_unread_parts(arguments[i], compiler::argument_uses(*program)[i]);
    return with_children(call, std::move(arguments));
  }

  const Context& context_;
  ColumnSet used_whole_;
  std::map<ColumnId, std::set<std::string>> fields_used_;  // by their places, as the routine's variant has them
  ColumnSet cannot_fail_;                                  // columns that nobody would miss if they were not computed
};

}  // namespace

PlanPtr trim_unread(const PlanPtr& plan, const Context& context) { return Trimming(plan->output, context).trim(plan); }

}  // namespace firesteel::optimizer
