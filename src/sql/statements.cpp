#include <fmt/format.h>

#include <utility>

#include "common/names.h"
#include "sql/catalog_grammar.h"
#include "sql/variables.h"

namespace firesteel::sql {
namespace {

constexpr std::string_view other_statements =
    "ADD ALTER BEGIN CALL CLEAR CLOSE COMMENT COMMIT CREATE DECLARE DELETE DESC DESCRIBE DROP EXECUTE EXPORT FETCH "
    "GRANT IMPORT LIST LOAD LOCK MERGE MSCK OPEN REPAIR REPLACE RESET REVOKE ROLLBACK SET SHOW START TRUNCATE UNCACHE "
    "UNLOCK UPDATE USE";

// Names the statement by its leading keywords, such as CREATE OR REPLACE TABLE.
Error unsupported_statement(const Cursor& in) {
  constexpr std::string_view keywords =
      "CATALOG CATALOGS COLUMNS DATABASE DATABASES EXTERNAL FUNCTION FUNCTIONS GLOBAL INDEX MATERIALIZED NAMESPACE "
      "OR PARTITIONS REPLACE SCHEMA SCHEMAS TABLE TABLES TEMP TEMPORARY VARIABLE VIEW VIEWS";
  std::string name = ascii_upper(in.peek().text);
  for (size_t i = 1; in.peek(i).is_one_of(keywords); ++i) name += " " + ascii_upper(in.peek(i).text);
  return unsupported("the SQL statement " + name);
}

bool accept_database_word(Input& in, std::string_view verb) {
  if (!in.at(verb) || !in.peek(1).is_one_of(database_words)) return false;
  in.next();
  in.next();
  return true;
}

// Takes the keywords of CREATE VIEW in any of its forms.
std::optional<ast::DefineView> accept_create_view(Input& in) {
  using enum ast::DefineView::Lifetime;
  const bool replaces = in.at("CREATE OR REPLACE");
  size_t words = replaces ? 3 : 1;
  const bool is_global = in.at("GLOBAL", words);
  if (is_global) ++words;
  const bool is_temporary = in.peek(words).is_one_of("TEMP TEMPORARY");
  if (is_temporary) ++words;
  if (!in.at("CREATE") || !in.at("VIEW", words) || (is_global && !is_temporary)) return std::nullopt;
  for (size_t i = 0; i <= words; ++i) in.next();
  return ast::DefineView{.lifetime = is_global ? Global : (is_temporary ? Session : Stored),
                         .mode = replaces ? plan::SaveMode::Overwrite : plan::SaveMode::ErrorIfExists};
}

Statement read_drop_database(Input& in) {
  const bool if_exists = in.accept("IF EXISTS");
  return ast::DropDatabase{read_name(in), if_exists, !in.accept("RESTRICT") && in.accept("CASCADE")};
}

Statement read_drop_table(Input& in, bool is_view) {
  const bool if_exists = in.accept("IF EXISTS");
  ast::DropTable drop{read_name(in), if_exists, is_view};
  if (!is_view) in.accept("PURGE");  // There is no trash to pass by.
  return drop;
}

std::optional<Statement> read_catalog_statement(Input& in) {
  if (std::optional<ast::DefineView> view = accept_create_view(in)) return read_create_view(in, *std::move(view));
  if (accept_database_word(in, "CREATE")) return read_create_database(in);
  if (accept_database_word(in, "ALTER")) return read_alter_database(in);
  if (accept_database_word(in, "DROP")) return read_drop_database(in);
  if (in.accept("CREATE TABLE")) return read_create_table(in, false);
  if (in.accept("CREATE EXTERNAL TABLE")) return read_create_table(in, true);
  if (in.accept("CREATE OR REPLACE TABLE") || in.accept("REPLACE TABLE")) return read_replace_table(in);
  if (in.accept("ALTER TABLE")) return read_alter_table(in, false);
  if (in.accept("ALTER VIEW")) return read_alter_table(in, true);
  if (in.accept("DROP TABLE")) return read_drop_table(in, false);
  if (in.accept("DROP VIEW")) return read_drop_table(in, true);
  if (in.accept("COMMENT ON")) return read_comment_on(in);
  if (in.accept("MSCK REPAIR TABLE") || in.accept("REPAIR TABLE")) return read_repair_table(in);
  if (in.accept("INSERT")) return read_insert(in);
  if (in.accept("TRUNCATE TABLE")) return ast::Truncate{read_name(in), read_partition_clause(in)};
  if (in.accept("ANALYZE")) return read_analyze(in);
  if (in.accept("CACHE")) return read_cache_table(in);
  if (in.accept("CLEAR CACHE")) return ast::ClearCache{};
  if (in.accept("REFRESH")) return read_refresh(in);
  if (in.accept("UNCACHE TABLE")) {
    const bool if_exists = in.accept("IF EXISTS");
    return ast::UncacheTable{read_name(in), if_exists};
  }
  if (in.accept("DROP TEMPORARY FUNCTION")) {
    const bool if_exists = in.accept("IF EXISTS");
    return ast::DropFunction{in.name(), if_exists};
  }
  return std::nullopt;
}

// WITH may come before an INSERT as well as before a query.
Statement read_with(Input& in) {
  ast::With with = read_named_queries(in);
  Statement statement = in.accept("INSERT") ? read_insert(in) : read_query(in);
  ast::RelationPtr& query = *query_of(statement);
  query = ast::relation(std::move(with), {query});
  return statement;
}

Statement read_statement(Input& in) {
  if (in.at_end()) throw in.error(in.peek(), "PARSE_EMPTY_STATEMENT", "Syntax error, unexpected empty statement.");
  if (std::optional<Statement> statement = read_catalog_statement(in)) return *std::move(statement);
  if (std::optional<SessionStatement> statement = read_session_statement(in)) return *std::move(statement);
  if (in.peek().is_one_of(other_statements)) throw unsupported_statement(in);
  return in.accept("WITH") ? read_with(in) : read_query(in);
}

}  // namespace

ast::RelationPtr* query_of(Statement& statement) {
  if (auto* write = std::get_if<ast::WriteFiles>(std::get_if<ast::Command>(&statement))) return &write->input;
  auto* command = std::get_if<ast::CatalogCommand>(&statement);
  if (command == nullptr) return std::get_if<ast::RelationPtr>(&statement);
  return std::visit(
      [](auto& kind) -> ast::RelationPtr* {
        if constexpr (requires { kind.query; }) {
          if (kind.query) return &kind.query;
        }
        return nullptr;
      },
      *command);
}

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
