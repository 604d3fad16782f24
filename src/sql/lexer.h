#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.h"
#include "plan/ast_expression.h"

namespace firesteel::sql {

enum class TokenKind : uint8_t {
  Word,        // a keyword or a name: none is reserved
  QuotedName,  // in backticks
  String,
  Number,  // with its suffix
  Symbol,  // also any character that means nothing
  End,
};

struct Token {
  TokenKind kind;
  std::string_view text;  // as written, inside the source
  ast::Position position;

  // `spelling` is a keyword or a symbol.
  bool is(std::string_view spelling) const;
  // `spellings` are separated by spaces.
  bool is_one_of(std::string_view spellings) const;
  bool is_name() const { return kind == TokenKind::Word || kind == TokenKind::QuotedName; }
};

// Drops spaces and comments. The last token is an End.
std::vector<Token> tokenize(std::string_view source);

// Shows `source` with a mark under `place`, which lies inside it.
Error error_at(std::string_view source, std::string_view place, std::string condition, std::string_view message);

}  // namespace firesteel::sql
