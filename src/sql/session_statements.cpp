#include <algorithm>
#include <utility>

#include "runtime/text/ascii.h"
#include "sql/catalog_grammar.h"
#include "sql/literals.h"

namespace firesteel::sql {
namespace {

// The rest of the text as it is written, which in SET and RESET is not made of tokens.
class RawText {
 public:
  RawText(Cursor& in, const Token& keyword) {
    while (!in.at_end()) in.next();
    text_ = {keyword.text.end(), in.peek().text.begin()};
    while (!text_.empty() && (runtime::is_ascii_space(text_.back()) || text_.back() == ';')) text_.remove_suffix(1);
    skip_space();
  }

  bool empty() const { return text_.empty(); }

  bool accept(char c) {
    if (!text_.starts_with(c)) return false;
    text_.remove_prefix(1);
    skip_space();
    return true;
  }

  // Empty if there is none.
  std::string key() {
    const auto is_part = [](char c) { return runtime::is_ascii_alnum(c) || c == '_' || c == '.' || c == ':'; };
    return text_.starts_with('`') ? quoted() : take(std::ranges::find_if_not(text_, is_part) - text_.begin());
  }

  std::string value() { return text_.starts_with('`') ? quoted() : take(std::min(text_.find(';'), text_.size())); }

 private:
  void skip_space() {
    while (!text_.empty() && runtime::is_ascii_space(text_.front())) text_.remove_prefix(1);
  }

  std::string take(size_t size) {
    std::string taken(text_.substr(0, size));
    text_.remove_prefix(size);
    skip_space();
    return taken;
  }

  std::string quoted() {
    const size_t closing = text_.find('`', 1);
    return closing == std::string_view::npos ? "" : take(closing + 1).substr(1, closing - 1);
  }

  std::string_view text_;
};

SessionStatement read_set(Input& in) {
  const Token& keyword = in.next();
  if (in.accept("TIME ZONE")) {
    if (in.peek().kind != TokenKind::String) throw unsupported("SET TIME ZONE with anything but a string");
    return SetSetting{"spark.sql.session.timeZone", read_string(in)};
  }
  if (in.at("- v")) throw unsupported("the SQL statement SET -v");
  RawText text(in, keyword);
  if (text.empty()) return ShowSettings{};
  std::string key = text.key();
  if (!key.empty() && text.empty()) return ShowSettings{std::move(key)};
  if (!key.empty() && text.accept('=')) {
    std::string value = text.value();
    if (text.empty()) return SetSetting{std::move(key), std::move(value)};
  }
  throw in.error(keyword, "INVALID_SET_SYNTAX", "Expected format is 'SET', 'SET key', or 'SET key=value'.");
}

SessionStatement read_reset(Input& in) {
  const Token& keyword = in.next();
  RawText text(in, keyword);
  if (text.empty()) return ResetSettings{};
  std::string key = text.key();
  if (key.empty() || !text.empty()) {
    throw in.error(keyword, "INVALID_RESET_COMMAND_FORMAT", "Expected format is 'RESET' or 'RESET key'.");
  }
  return ResetSettings{std::move(key)};
}

ast::Name read_database_clause(Input& in) { return in.accept("IN") || in.accept("FROM") ? read_name(in) : ast::Name(); }

// After the word that says of what.
SessionStatement read_show_names(Input& in, ShowNames::Of of) {
  ShowNames show{of, read_database_clause(in)};
  const bool is_like = in.accept("LIKE");
  if (of >= ShowNames::Of::Functions && in.peek().is_name()) {
    show.pattern = in.dotted_name().back();
  } else if (is_like || in.peek().kind == TokenKind::String) {
    show.pattern = read_string(in);
  }
  return show;
}

SessionStatement read_show_columns(Input& in) {
  ast::Name table = read_name(in);
  const ast::Name database = read_database_clause(in);
  table.insert(table.begin(), database.begin(), database.end());
  return ShowColumns{std::move(table)};
}

SessionStatement read_show_properties(Input& in) {
  ShowProperties show{read_name(in)};
  if (in.accept("(")) {
    show.key = read_property_key(in);
    in.expect(")");
  }
  return show;
}

std::optional<SessionStatement> read_show(Input& in) {
  using enum ShowNames::Of;
  constexpr std::pair<std::string_view, ShowNames::Of> lists[] = {
      {"SHOW TABLES", Tables},
      {"SHOW VIEWS", Views},
      {"SHOW CATALOGS", Catalogs},
      {"SHOW DATABASES", Databases},
      {"SHOW SCHEMAS", Databases},
      {"SHOW NAMESPACES", Databases},
      {"SHOW FUNCTIONS", Functions},
      {"SHOW ALL FUNCTIONS", Functions},
      {"SHOW USER FUNCTIONS", UserFunctions},
      {"SHOW SYSTEM FUNCTIONS", SystemFunctions},
  };
  for (const auto& [phrase, of] : lists) {
    if (in.accept(phrase)) return read_show_names(in, of);
  }
  if (in.accept("SHOW COLUMNS IN") || in.accept("SHOW COLUMNS FROM")) return read_show_columns(in);
  if (in.accept("SHOW PARTITIONS")) return ShowPartitions{read_name(in), read_partition_clause(in)};
  if (in.accept("SHOW TBLPROPERTIES")) return read_show_properties(in);
  if (in.accept("SHOW CREATE TABLE")) return ShowCreateTable{read_name(in)};
  if (!in.at("SHOW CURRENT") || !in.peek(2).is_one_of(database_words)) return std::nullopt;
  in.expect("SHOW CURRENT");
  in.next();
  return ShowCurrentDatabase{};
}

bool accept_extended(Input& in) { return in.peek(1).is_name() && (in.accept("EXTENDED") || in.accept("FORMATTED")); }

SessionStatement read_describe(Input& in) {
  in.next();
  if (in.accept("QUERY") || in.peek().is_one_of("SELECT WITH VALUES FROM (")) return DescribeQuery{read_query(in)};
  const bool is_database = in.peek().is_one_of(database_words) && in.peek(1).is_name();
  if (is_database || in.at("TABLE")) in.next();
  const bool extended = accept_extended(in);
  if (is_database) return DescribeDatabase{read_name(in), extended};
  DescribeTable describe{read_name(in), extended};
  if (in.at("PARTITION (") || in.at("AS JSON")) throw unsupported("DESCRIBE of a partition or as JSON");
  if (in.peek().is_name()) describe.column = in.name();
  if (describe.column && extended) throw unsupported("DESCRIBE EXTENDED of a column");
  return describe;
}

}  // namespace

std::optional<SessionStatement> read_session_statement(Input& in) {
  const Token& second = in.peek(1);
  const bool names_a_kind = in.peek(2).is_name();
  if (in.at("SET") && !(second.is_one_of("VAR VARIABLE CATALOG ROLE COLLATION") && names_a_kind) &&
      !second.is("PATH")) {
    return read_set(in);
  }
  if (in.at("RESET")) return read_reset(in);
  if (in.accept("USE")) {
    if ((second.is_one_of(database_words) || second.is("CATALOG")) && names_a_kind) in.next();
    return UseDatabase{read_name(in)};
  }
  if (in.at("SHOW")) return read_show(in);
  if (in.peek().is_one_of("DESC DESCRIBE") && !(second.is_one_of("FUNCTION PROCEDURE CATALOG") && names_a_kind)) {
    return read_describe(in);
  }
  if (in.accept("EXPLAIN")) {
    using enum plan::ExplainMode;
    const plan::ExplainMode mode = in.accept("EXTENDED")    ? Extended
                                   : in.accept("FORMATTED") ? Formatted
                                   : in.accept("CODEGEN")   ? Codegen
                                   : in.accept("COST")      ? Cost
                                                            : Simple;
    if (!in.peek().is_one_of("SELECT WITH VALUES FROM TABLE (")) throw unsupported("EXPLAIN of a command");
    return Explain{read_query(in), mode};
  }
  return std::nullopt;
}

}  // namespace firesteel::sql
