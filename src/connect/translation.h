#pragma once

// Spark Connect's relations, expressions and commands to unresolved plans.

#include <functional>
#include <map>
#include <span>

#include "connect/attached_data.h"
#include "connect/message.h"
#include "plan/ast_relation.h"
#include "plan/settings.h"
#include "sql/parser.h"

namespace firesteel::connect {

// What reading a request needs from its session.
struct Scope {
  const plan::Settings& settings;
  std::function<plan::PlanPtr(const std::string& id)> find_frame;
  std::function<plan::PlanPtr(const ast::RelationPtr&)> analyze;
  std::function<std::vector<Field>(const ast::RelationPtr&)> schema_of;
  std::function<void(const ast::RelationPtr&, const std::function<void(const Batch&)>& sink)> execute;
  std::function<std::string_view(const std::string& hash)> find_blob;
  AttachedData local_data;
  // The relations that subqueries refer to, by plan id.
  std::map<int64_t, ast::RelationPtr> references;
};

ast::ExprPtr read_expression(Message expression, Scope& scope);
ast::Exprs read_expressions(Message owner, std::string_view field, Scope& scope);
ast::ExprPtr read_alias(Message alias, Scope& scope);
ast::ExprPtr read_sort_order(Message order, Scope& scope);
// A CommonInlineUserDefinedFunction, without its arguments.
plan::PythonFunctionPtr read_python_function(Message function);
// Likewise, a CommonInlineUserDefinedTableFunction.
plan::PythonFunctionPtr read_table_function(Message function);

ast::RelationPtr read_relation(Message relation, Scope& scope);
// A relation, which may be SQL text that is no query.
sql::Statement read_statement(Message relation, Scope& scope);
// Never a query, nor a statement about the session.
sql::Statement read_command(Message command, Scope& scope);
plan::Options read_options(Message owner);
// A map whose keys keep their case.
plan::Properties read_properties(Message owner, std::string_view field);
// Of the field "storage_level", if that is set.
plan::StorageLevel read_storage_level(Message owner);

// Reads the message in the field `name` of a Relation.
struct RelationReader {
  std::string_view name;
  ast::RelationPtr (*read)(Message, Scope&);
};

std::span<const RelationReader> source_readers();
std::span<const RelationReader> operator_readers();
std::span<const RelationReader> statistics_readers();
std::span<const RelationReader> sketch_readers();
std::span<const RelationReader> python_readers();

// `kind` over the relation in the field "input" of `message`.
ast::RelationPtr over_input(Message message, Scope& scope, ast::Relation::Kind kind);
ast::ExprPtr int_literal(int64_t value);

}  // namespace firesteel::connect
