#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sql/lexer.h"

namespace firesteel::sql {

inline constexpr int max_nesting = 256;
// Of the whole tree, to which each link in a chain of operators, joins or unions adds one.
inline constexpr int max_height = 2000;

// A place in the tokens. It never moves back: what is ambiguous is settled by looking ahead.
class Cursor {
 public:
  explicit Cursor(std::string_view source);

  const Token& peek(size_t ahead = 0) const;
  const Token& next();
  bool at_end() const { return peek().kind == TokenKind::End; }
  size_t position() const { return position_; }
  const Token& token_at(size_t position) const { return tokens_[position]; }

  // A phrase is keywords and symbols with a space between them, such as "GROUP BY".
  bool at(std::string_view phrase, size_t ahead = 0) const { return match(phrase, ahead) > 0; }
  bool accept(std::string_view phrase);
  void expect(std::string_view phrase);
  void expect_end() const;
  // Takes one ">" from a token such as ">>".
  void expect_closing_angle();

  // How far ahead the token after the ")" is that closes the "(" here.
  size_t past_parentheses(size_t ahead = 0) const;
  // Whether a "(" here holds a query, rather than an expression or a join that may begin with one.
  bool at_query_in_parentheses(size_t ahead = 0) const;
  // Also true of a query in further parentheses.
  bool at_wrapped_query(size_t ahead = 0) const;

  std::string name();
  std::vector<std::string> dotted_name();
  std::vector<std::string> names_in_parentheses();

  template <class Parse>
  auto comma_separated(Parse parse) {
    std::vector<decltype(parse())> items;
    do items.push_back(parse());
    while (accept(","));
    return items;
  }

  Error syntax_error() const;
  Error error(const Token& place, std::string condition, std::string_view message) const;

  // Held while parsing something that can contain itself.
  class Nested {
   public:
    explicit Nested(Cursor& cursor);
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested();

   private:
    Cursor& cursor_;
    int sibling_height_;
  };
  // Notes that a node is put on top of what has been parsed since the innermost Nested began.
  void add_level();

 private:
  enum class Content : uint8_t { Other, Query, WrappedQuery };
  struct Parenthesis {
    size_t closing = 0;
    Content content = Content::Other;
  };

  size_t match(std::string_view phrase, size_t ahead) const;
  size_t index(size_t ahead) const;
  void pair_parentheses();
  Content classify(size_t opening) const;

  std::string_view source_;
  std::vector<Token> tokens_;
  std::vector<Parenthesis> parentheses_;  // one for each token, but set only for "("
  size_t position_ = 0;
  int nesting_ = 0;
  int height_ = 0;
};

}  // namespace firesteel::sql
