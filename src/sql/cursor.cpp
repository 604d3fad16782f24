#include "sql/cursor.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "runtime/text/utf8.h"

namespace firesteel::sql {
namespace {

// Columns may be called `values`, `table`, `with` or `from`, so the next token has a say.
bool begins_query(const Token& first, const Token& second) {
  if (first.is("SELECT")) return !second.is_one_of(") ,");
  if (first.is("VALUES") && second.kind != TokenKind::Word) return second.kind != TokenKind::Symbol || second.is("(");
  if (!first.is_one_of("WITH TABLE FROM VALUES")) return false;
  return second.is("(") || (second.is_name() && !second.is_one_of("AND AS BETWEEN ILIKE IN IS LIKE NOT OR RLIKE"));
}

}  // namespace

Cursor::Cursor(std::string_view source) : source_(source), tokens_(tokenize(source)), parentheses_(tokens_.size()) {
  pair_parentheses();
}

void Cursor::pair_parentheses() {
  const size_t last = tokens_.size() - 1;
  std::vector<size_t> closings;
  for (size_t i = last; i-- > 0;) {
    if (tokens_[i].is(")")) closings.push_back(i);
    if (!tokens_[i].is("(")) continue;
    parentheses_[i] = {closings.empty() ? last : closings.back(), classify(i)};
    if (!closings.empty()) closings.pop_back();
  }
}

Cursor::Content Cursor::classify(size_t opening) const {
  const auto token = [this](size_t i) -> const Token& { return tokens_[std::min(i, tokens_.size() - 1)]; };
  if (begins_query(token(opening + 1), token(opening + 2))) return Content::Query;
  const Parenthesis& inner = parentheses_[opening + 1];
  if (inner.content == Content::Other) return Content::Other;
  const Token& after = token(inner.closing + 1);
  if (after.is(")")) return Content::WrappedQuery;
  const bool query_goes_on = after.is_one_of("UNION INTERSECT EXCEPT MINUS ORDER SORT CLUSTER DISTRIBUTE LIMIT OFFSET");
  return query_goes_on ? Content::Query : Content::Other;
}

size_t Cursor::index(size_t ahead) const { return std::min(position_ + ahead, tokens_.size() - 1); }

const Token& Cursor::peek(size_t ahead) const { return tokens_[index(ahead)]; }

const Token& Cursor::next() { return tokens_[std::exchange(position_, index(1))]; }

size_t Cursor::match(std::string_view phrase, size_t ahead) const {
  size_t count = 0;
  for (size_t start = 0; start < phrase.size(); ++count) {
    const size_t end = std::min(phrase.find(' ', start), phrase.size());
    if (!peek(ahead + count).is(phrase.substr(start, end - start))) return 0;
    start = end + 1;
  }
  return count;
}

bool Cursor::accept(std::string_view phrase) {
  const size_t count = match(phrase, 0);
  position_ += count;
  return count > 0;
}

void Cursor::expect(std::string_view phrase) {
  const size_t space = phrase.find(' ');
  if (!accept(phrase.substr(0, space))) throw syntax_error();
  if (space != std::string_view::npos) expect(phrase.substr(space + 1));
}

void Cursor::expect_end() const {
  if (!at_end()) throw syntax_error();
}

void Cursor::expect_closing_angle() {
  if (!peek().is_one_of(">> >>> >=")) return expect(">");
  tokens_[position_].text.remove_prefix(1);
}

size_t Cursor::past_parentheses(size_t ahead) const { return parentheses_[index(ahead)].closing + 1 - position_; }

bool Cursor::at_query_in_parentheses(size_t ahead) const {
  return parentheses_[index(ahead)].content == Content::Query;
}

bool Cursor::at_wrapped_query(size_t ahead) const { return parentheses_[index(ahead)].content != Content::Other; }

std::string Cursor::name() {
  if (!peek().is_name()) throw syntax_error();
  const Token& token = next();
  if (token.kind == TokenKind::Word) {
    if (runtime::is_ascii(token.text)) return std::string(token.text);
    throw error(token, "INVALID_IDENTIFIER",
                fmt::format("The unquoted identifier {0} is invalid and must be back quoted as: `{0}`.", token.text));
  }
  std::string unquoted;
  for (size_t i = 1; i + 1 < token.text.size(); i += token.text[i] == '`' ? 2 : 1) unquoted += token.text[i];
  return unquoted;
}

std::vector<std::string> Cursor::dotted_name() {
  std::vector<std::string> parts = {name()};
  while (at(".") && peek(1).is_name()) {
    next();
    parts.push_back(name());
  }
  return parts;
}

std::vector<std::string> Cursor::names_in_parentheses() {
  expect("(");
  std::vector<std::string> names = comma_separated([this] { return name(); });
  expect(")");
  return names;
}

Error Cursor::syntax_error() const {
  const std::string place = at_end() ? "end of input" : fmt::format("'{}'", peek().text);
  return error(peek(), "PARSE_SYNTAX_ERROR", fmt::format("Syntax error at or near {}.", place));
}

Error Cursor::error(const Token& place, std::string condition, std::string_view message) const {
  return error_at(source_, place.text, std::move(condition), message);
}

Cursor::Nested::Nested(Cursor& cursor) : cursor_(cursor), sibling_height_(std::exchange(cursor.height_, 0)) {
  if (++cursor.nesting_ > max_nesting) {
    throw Error(ErrorKind::Parse, "FIRESTEEL_LIMIT", fmt::format("SQL may be nested at most {} deep.", max_nesting));
  }
}

Cursor::Nested::~Nested() {
  --cursor_.nesting_;
  cursor_.height_ = std::max(sibling_height_, cursor_.height_ + 1);
}

void Cursor::add_level() {
  if (++height_ > max_height) {
    throw Error(ErrorKind::Parse, "FIRESTEEL_LIMIT",
                fmt::format("SQL may chain at most {} operators, joins or set operations.", max_height));
  }
}

}  // namespace firesteel::sql
