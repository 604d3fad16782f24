#include <fmt/format.h>

#include <utility>

#include "common/names.h"
#include "plan/view_names.h"
#include "sql/grammar.h"
#include "sql/variables.h"

namespace firesteel::sql {
namespace {

constexpr std::string_view other_statements =
    "ADD ALTER ANALYZE BEGIN CACHE CALL CLEAR CLOSE COMMENT COMMIT CREATE DECLARE DELETE DESC DESCRIBE DROP EXECUTE "
    "EXPLAIN EXPORT FETCH GRANT IMPORT INSERT LIST LOAD LOCK MERGE MSCK OPEN REFRESH REPAIR REPLACE RESET REVOKE "
    "ROLLBACK SET SHOW START TRUNCATE UNCACHE UNLOCK UPDATE USE";

// Names the statement by its leading keywords, such as CREATE OR REPLACE TABLE.
Error unsupported_statement(const Cursor& in) {
  constexpr std::string_view keywords =
      "CATALOG CATALOGS COLUMNS DATABASE DATABASES EXTERNAL FUNCTION FUNCTIONS GLOBAL INDEX MATERIALIZED NAMESPACE "
      "OR PARTITIONS REPLACE SCHEMA SCHEMAS TABLE TABLES TEMP TEMPORARY VARIABLE VIEW VIEWS";
  std::string name = ascii_upper(in.peek().text);
  for (size_t i = 1; in.peek(i).is_one_of(keywords); ++i) name += " " + ascii_upper(in.peek(i).text);
  return unsupported("the SQL statement " + name);
}

std::string view_named(const ast::Name& name) {
  std::optional<std::string> view = plan::view_name(name);
  if (!view) throw unsupported(fmt::format("the qualified view name {}", fmt::join(name, ".")));
  return *std::move(view);
}

bool at_create_view(const Cursor& in) {
  size_t temporary = in.at("CREATE OR REPLACE") ? 3 : 1;
  if (in.at("GLOBAL", temporary)) ++temporary;
  return in.at("CREATE") && in.peek(temporary).is_one_of("TEMP TEMPORARY") && in.at("VIEW", temporary + 1);
}

ast::Command read_create_view(Input& in) {
  in.expect("CREATE");
  ast::CreateView view{.replace = in.accept("OR REPLACE")};
  const bool global = in.accept("GLOBAL");
  in.next();
  in.expect("VIEW");
  if (in.at("IF NOT EXISTS")) {
    throw in.error(in.peek(), "", "It is not allowed to define a TEMPORARY view with IF NOT EXISTS.");
  }
  const ast::Name name = read_name(in);
  if (name.size() > 1) throw unsupported(fmt::format("the qualified view name {}", fmt::join(name, ".")));
  view.name = view_named(global ? ast::Name{std::string(plan::global_view_database), name[0]} : name);
  const std::vector<std::string> columns = in.at("(") ? in.names_in_parentheses() : std::vector<std::string>();
  if (in.peek().is_one_of("USING COMMENT TBLPROPERTIES")) {
    throw unsupported("CREATE TEMPORARY VIEW with " + ascii_upper(in.peek().text));
  }
  in.expect("AS");
  view.input = read_query(in);
  if (!columns.empty()) view.input = ast::relation(ast::RenameAll{columns}, {view.input});
  return view;
}

Statement read_statement(Input& in) {
  if (in.at_end()) throw in.error(in.peek(), "PARSE_EMPTY_STATEMENT", "Syntax error, unexpected empty statement.");
  if (at_create_view(in)) return read_create_view(in);
  if (in.accept("DROP VIEW") || in.accept("DROP TABLE")) {
    const bool if_exists = in.accept("IF EXISTS");
    return ast::Command(ast::DropView{view_named(read_name(in)), if_exists});
  }
  if (std::optional<SessionStatement> statement = read_session_statement(in)) return *std::move(statement);
  if (in.peek().is_one_of(other_statements)) throw unsupported_statement(in);
  return read_query(in);
}

}  // namespace

Statement parse_statement(std::string_view text, const Parameters& parameters, const plan::Settings& settings) {
  const std::string source = substitute_variables(text, settings);
  Input in(source, parameters, settings.case_sensitive());
  Statement statement = read_statement(in);
  while (in.at(";")) in.next();
  in.expect_end();
  require_defined_windows(in);
  return statement;
}

}  // namespace firesteel::sql
