#include <algorithm>
#include <utility>

#include "connect/translation.h"

namespace firesteel::connect {
namespace {

const RelationReader* find_reader(std::string_view name) {
  for (const std::span<const RelationReader> readers :
       {source_readers(), operator_readers(), statistics_readers(), sketch_readers(), python_readers()}) {
    const auto reader = std::ranges::find(readers, name, &RelationReader::name);
    if (reader != readers.end()) return &*reader;
  }
  return nullptr;
}

sql::Statement read_sql(Message text, Scope& scope) {
  sql::Parameters parameters{read_expressions(text, "pos_arguments", scope)};
  for (const Message argument : text.children("named_arguments")) {
    parameters.named[argument.text("key")] = read_expression(argument.child("value"), scope);
  }
  return sql::parse_statement(text.text("query"), parameters, scope.settings);
}

// The references are the plans of the root's subqueries, or else the DataFrames that its SQL text names.
sql::Statement read_with_references(Message message, Scope& scope) {
  const Message root = message.child("root");
  const bool is_sql = root.has("sql");
  ast::With named;
  for (const Message reference : message.children("references")) {
    ast::RelationPtr relation = read_relation(reference, scope);
    if (const auto* alias = std::get_if<ast::TableAlias>(&relation->kind); is_sql && alias != nullptr) {
      named.queries.emplace_back(alias->name, relation->inputs.front());
    } else if (relation->plan_id) {
      scope.references[*relation->plan_id] = relation;
    }
  }
  sql::Statement statement = read_statement(root, scope);
  if (!named.queries.empty()) {
    ast::RelationPtr* query = sql::query_of(statement);
    if (query == nullptr) throw unsupported("DataFrames as arguments of this SQL statement");
    *query = ast::relation(std::move(named), {*query});
  }
  return statement;
}

sql::Statement read_body(Message relation, Scope& scope) {
  const std::string_view kind = relation.which("rel_type");
  if (kind == "sql") return read_sql(relation.child(kind), scope);
  if (kind == "with_relations") return read_with_references(relation.child(kind), scope);
  const RelationReader* reader = find_reader(kind);
  if (reader == nullptr) throw relation.refusal(kind);
  return reader->read(relation.child(kind), scope);
}

}  // namespace

sql::Statement read_statement(Message relation, Scope& scope) {
  const Message common = relation.child("common");
  common.skip("origin");
  const std::optional<int64_t> plan_id = common.optional_integer("plan_id");
  sql::Statement statement = read_body(relation, scope);
  if (auto* query = std::get_if<ast::RelationPtr>(&statement)) {
    auto named = std::make_shared<ast::Relation>(**query);
    named->plan_id = plan_id;
    *query = std::move(named);
  }
  return statement;
}

ast::RelationPtr read_relation(Message relation, Scope& scope) {
  const sql::Statement statement = read_statement(relation, scope);
  const auto* query = std::get_if<ast::RelationPtr>(&statement);
  if (query == nullptr) throw invalid_message("a SQL command stands where a query is needed");
  return *query;
}

ast::RelationPtr over_input(Message message, Scope& scope, ast::Relation::Kind kind) {
  return ast::relation(std::move(kind), {read_relation(message.child("input"), scope)});
}

}  // namespace firesteel::connect
