#include <algorithm>
#include <utility>

#include "runtime/text/ascii.h"
#include "sql/grammar.h"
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

ast::RelationPtr read_table(Input& in) { return ast::relation(ast::NamedTable{read_name(in)}); }

SessionStatement read_show_names(Input& in, ShowNames::Of of) {
  in.expect("SHOW");
  in.next();
  ShowNames show{of};
  const bool has_database = of == ShowNames::Of::Tables || of == ShowNames::Of::Views;
  if (has_database && (in.accept("IN") || in.accept("FROM"))) show.database = read_name(in);
  if (in.accept("LIKE") || in.peek().kind == TokenKind::String) show.pattern = read_string(in);
  return show;
}

SessionStatement read_describe(Input& in) {
  in.next();
  if (in.accept("QUERY") || in.peek().is_one_of("SELECT WITH VALUES FROM (")) return ShowColumns{read_query(in), true};
  in.accept("TABLE");
  if (in.peek().is_one_of("EXTENDED FORMATTED")) in.next();  // A temporary view has no more to tell.
  ast::RelationPtr table = read_table(in);
  if (in.peek().is_name()) throw unsupported("DESCRIBE of a column, of a partition or as JSON");
  return ShowColumns{std::move(table), true};
}

}  // namespace

std::optional<SessionStatement> read_session_statement(Input& in) {
  using enum ShowNames::Of;
  const Token& second = in.peek(1);
  const bool names_a_kind = in.peek(2).is_name();
  if (in.at("SET") && !(second.is_one_of("VAR VARIABLE CATALOG ROLE COLLATION") && names_a_kind) &&
      !second.is("PATH")) {
    return read_set(in);
  }
  if (in.at("RESET")) return read_reset(in);
  if (in.accept("USE")) {
    if (second.is_one_of("DATABASE SCHEMA NAMESPACE") && names_a_kind) in.next();
    return UseDatabase{read_name(in)};
  }
  if (in.at("SHOW TABLES")) return read_show_names(in, Tables);
  if (in.at("SHOW VIEWS")) return read_show_names(in, Views);
  if (in.at("SHOW CATALOGS")) return read_show_names(in, Catalogs);
  if (in.at("SHOW") && second.is_one_of("DATABASES SCHEMAS NAMESPACES")) return read_show_names(in, Databases);
  if (in.accept("SHOW COLUMNS IN") || in.accept("SHOW COLUMNS FROM")) return ShowColumns{read_table(in), false};
  if (in.peek().is_one_of("DESC DESCRIBE") &&
      !(second.is_one_of("DATABASE SCHEMA NAMESPACE FUNCTION PROCEDURE CATALOG") && names_a_kind)) {
    return read_describe(in);
  }
  return std::nullopt;
}

}  // namespace firesteel::sql
