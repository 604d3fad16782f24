// Python functions, and the relations that they make.

#include <fmt/core.h>

#include "connect/translation.h"
#include "connect/types.h"
#include "plan/python_map.h"

namespace firesteel::connect {
namespace {

using plan::FunctionShape;

plan::PythonFunctionPtr read_function(Message call, Message code, DataType return_type) {
  // A pickled function holds bytecode, which another version would misread.
  if (const std::string& version = code.text("python_ver"); !version.empty() && version != FIRESTEEL_PYTHON_VERSION) {
    throw Error(ErrorKind::Runtime, "PYTHON_VERSION_MISMATCH",
                fmt::format("The client runs Python {}, and the server {}. UDFs need the same minor version.", version,
                            FIRESTEEL_PYTHON_VERSION));
  }
  const int64_t number = code.integer("eval_type");
  const auto type = static_cast<plan::EvalType>(number);
  if (!plan::shape_of(type)) throw unsupported(fmt::format("Python functions of the evaluation type {}", number));
  return std::make_shared<const plan::PythonFunction>(plan::PythonFunction{
      call.text("function_name"), code.text("command"), type, std::move(return_type), call.flag("deterministic")});
}

plan::PythonFunctionPtr read_mapping_function(Message message, FunctionShape shape) {
  const Message call = message.child("func");
  call.skip("arguments");  // always the columns of the input
  plan::PythonFunctionPtr function = read_python_function(call);
  if (!plan::has_shape(*function, shape) || !function->return_type.is(TypeId::Struct))
    throw invalid_message("a Python function is of the wrong kind for its operator");
  return function;
}

ast::RelationPtr read_map(Message message, Scope& scope) {
  message.skip("is_barrier");  // A function that depends on it asks for a BarrierTaskContext, and fails.
  return over_input(message, scope, ast::MapInPython{read_mapping_function(message, FunctionShape::Partitions)});
}

ast::RelationPtr read_group_map(Message message, Scope& scope) {
  return over_input(message, scope,
                    ast::MapInPython{read_mapping_function(message, FunctionShape::Groups),
                                     {read_expressions(message, "grouping_expressions", scope)}});
}

ast::RelationPtr read_cogroup_map(Message message, Scope& scope) {
  ast::MapInPython map{read_mapping_function(message, FunctionShape::Cogroups),
                       {read_expressions(message, "input_grouping_expressions", scope),
                        read_expressions(message, "other_grouping_expressions", scope)}};
  return ast::relation(std::move(map),
                       {read_relation(message.child("input"), scope), read_relation(message.child("other"), scope)});
}

ast::RelationPtr read_table_call(Message call, Scope& scope) {
  return ast::relation(ast::TableFunction{call.text("function_name"), read_expressions(call, "arguments", scope),
                                          read_table_function(call)});
}

constexpr RelationReader readers[] = {
    {"co_group_map", read_cogroup_map},
    {"common_inline_user_defined_table_function", read_table_call},
    {"group_map", read_group_map},
    {"map_partitions", read_map},
};

}  // namespace

plan::PythonFunctionPtr read_python_function(Message function) {
  if (const std::string_view kind = function.which("function"); kind != "python_udf") throw function.refusal(kind);
  const Message udf = function.child("python_udf");
  return read_function(function, udf, read_type(udf.child("output_type")));
}

plan::PythonFunctionPtr read_table_function(Message function) {
  const Message udtf = function.child("python_udtf");
  const DataType type = udtf.has("return_type") ? read_type(udtf.child("return_type")) : TypeId::Null;
  if (udtf.has("return_type") && !type.is(TypeId::Struct)) {
    throw analysis_error("UDTF_RETURN_TYPE_MISMATCH",
                         fmt::format("The return type of the UDTF {} must be a struct, not {}.",
                                     function.text("function_name"), type.simple_string()));
  }
  plan::PythonFunctionPtr result = read_function(function, udtf, type);
  if (!plan::has_shape(*result, FunctionShape::Table)) throw invalid_message("a table function is of another kind");
  return result;
}

std::span<const RelationReader> python_readers() { return readers; }

}  // namespace firesteel::connect
