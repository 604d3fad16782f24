#include "sql/lexer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/text/ascii.h"
#include "runtime/text/utf8.h"

namespace firesteel::sql {
namespace {

using runtime::is_ascii_digit;

constexpr size_t npos = std::string_view::npos;

bool is_space(char32_t c) {
  return runtime::is_ascii_space(c) || c == 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) || c == 0x2028 ||
         c == 0x202F || c == 0x205F || c == 0x3000;
}

// Names outside ASCII are read whole, to be refused whole.
bool is_word_character(char32_t c) { return runtime::is_ascii_alnum(c) || c == '_' || (c >= 0x80 && !is_space(c)); }

class Lexer {
 public:
  explicit Lexer(std::string_view source) : source_(source) {}

  Token next() {
    skip_blanks();
    if (at_ == source_.size()) return take(TokenKind::End, at_);
    const char first = source_[at_];
    if (const size_t end = string_end(); end != npos) return take(TokenKind::String, end);
    if (const size_t end = first == '`' ? quote_end(at_, false) : npos; end != npos) {
      return take(TokenKind::QuotedName, end);
    }
    const size_t word = word_end(at_);
    if (const size_t end = number_end(); end > at_ && end >= word) return take(TokenKind::Number, end);
    if (word > at_) return take(TokenKind::Word, word);
    return take(TokenKind::Symbol, at_ + symbol_size());
  }

 private:
  char byte(size_t at) const { return at < source_.size() ? source_[at] : '\0'; }
  bool sees(std::string_view text) const { return source_.substr(at_).starts_with(text); }

  Token take(TokenKind kind, size_t end) {
    const size_t start = std::exchange(at_, end);
    return {kind, source_.substr(start, end - start), advance_position(start)};
  }

  ast::Position advance_position(size_t offset) {
    for (; counted_ < offset; ++counted_) {
      if (!runtime::is_continuation_byte(source_[counted_])) ++position_.character;
      if (source_[counted_] == '\n') position_ = {position_.line + 1, 0};
    }
    return position_;
  }

  void skip_blanks() {
    while (at_ < source_.size()) {
      size_t after = at_;
      if (is_space(runtime::decode_next(source_, after))) {
        at_ = after;
      } else if (sees("--")) {
        skip_line_comment();
      } else if (sees("/*") && !sees("/*+")) {
        skip_bracketed_comment();
      } else {
        return;
      }
    }
  }

  void skip_line_comment() {
    while (at_ < source_.size() && !sees("\n") && !sees("\r")) at_ += sees("\\\n") ? 2 : 1;
  }

  void skip_bracketed_comment() {
    const std::string_view start = source_.substr(at_, 2);
    size_t depth = 0;
    do {
      if (at_ == source_.size()) {
        throw error_at(source_, start, "UNCLOSED_BRACKETED_COMMENT",
                       "Found an unclosed bracketed comment. Please, append */ at the end of the comment.");
      }
      const bool opens = sees("/*") && !sees("/*+");
      const bool closes = sees("*/");
      depth = depth + (opens ? 1 : 0) - (closes ? 1 : 0);
      at_ += opens || closes ? 2 : 1;
    } while (depth > 0);
  }

  size_t quote_end(size_t start, bool has_escapes) const {
    const char quote = source_[start];
    for (size_t at = start + 1; at < source_.size(); ++at) {
      if ((has_escapes && source_[at] == '\\') || (source_[at] == quote && byte(at + 1) == quote)) {
        ++at;
      } else if (source_[at] == quote) {
        return at + 1;
      }
    }
    // Nothing later can be right either, and reading on would search for this quote again and again.
    throw error_at(source_, source_.substr(start, 1), "PARSE_SYNTAX_ERROR",
                   fmt::format("Syntax error at or near '{}'.", quote));
  }

  size_t string_end() const {
    const auto is_quote = [](char c) { return c == '\'' || c == '"'; };
    if (is_quote(byte(at_))) return quote_end(at_, true);
    if (runtime::to_ascii_lower(byte(at_)) != 'r' || !is_quote(byte(at_ + 1))) return npos;
    const size_t closing = source_.find(byte(at_ + 1), at_ + 2);
    return closing == npos ? npos : closing + 1;
  }

  size_t word_end(size_t at) const {
    for (size_t after = at; at < source_.size() && is_word_character(runtime::decode_next(source_, after));) at = after;
    return at;
  }

  size_t digits_end(size_t at) const {
    while (is_ascii_digit(byte(at))) ++at;
    return at;
  }

  // Reads an exponent and a suffix.
  size_t number_tail_end(size_t at, bool is_integer) const {
    const auto letter = [this](size_t index) { return runtime::to_ascii_lower(byte(index)); };
    if (letter(at) == 'e') {
      const size_t digits = at + (byte(at + 1) == '+' || byte(at + 1) == '-' ? 2 : 1);
      if (is_ascii_digit(byte(digits))) {
        at = digits_end(digits);
        is_integer = false;
      }
    }
    if (letter(at) == 'b' && letter(at + 1) == 'd') return at + 2;
    const std::string_view suffixes = is_integer ? "dflsy" : "df";
    return suffixes.find(letter(at)) != npos ? at + 1 : at;
  }

  // In "t.1a" and "1.x" the point does not belong to a number, as a name goes on where the number would end.
  size_t number_end() const {
    const size_t whole_end = digits_end(at_);
    if (byte(whole_end) == '.' && (whole_end > at_ || is_ascii_digit(byte(at_ + 1)))) {
      const size_t end = number_tail_end(digits_end(whole_end + 1), false);
      if (!runtime::is_ascii_alnum(byte(end)) && byte(end) != '_') return end;
    }
    return whole_end > at_ ? number_tail_end(whole_end, true) : at_;
  }

  size_t symbol_size() {
    static constexpr std::array<std::string_view, 18> longest_first = {
        "<=>", ">>>", "/*+", "==", "<>", "!=", "<=", ">=", "!<", "!>", "<<", ">>", "||", "|>", "::", "->", "=>", "*/"};
    const auto* found = std::ranges::find_if(longest_first, [this](std::string_view symbol) { return sees(symbol); });
    if (found == longest_first.end()) return 1;
    if (*found == "*/" && !std::exchange(in_hint_, false)) return 1;
    if (*found == "/*+") in_hint_ = true;
    return found->size();
  }

  std::string_view source_;
  size_t at_ = 0;
  size_t counted_ = 0;  // the offset of `position_`
  ast::Position position_ = {1, 0};
  bool in_hint_ = false;
};

}  // namespace

bool Token::is(std::string_view spelling) const {
  return (kind == TokenKind::Word || kind == TokenKind::Symbol) && runtime::equals_ignoring_ascii_case(text, spelling);
}

bool Token::is_one_of(std::string_view spellings) const {
  for (size_t start = 0; start < spellings.size();) {
    const size_t end = std::min(spellings.find(' ', start), spellings.size());
    if (is(spellings.substr(start, end - start))) return true;
    start = end + 1;
  }
  return false;
}

std::vector<Token> tokenize(std::string_view source) {
  if (!runtime::is_valid_utf8(source)) throw Error(ErrorKind::Parse, "PARSE_SYNTAX_ERROR", "The text is not UTF-8.");
  Lexer lexer(source);
  std::vector<Token> tokens;
  do tokens.push_back(lexer.next());
  while (tokens.back().kind != TokenKind::End);
  return tokens;
}

Error error_at(std::string_view source, std::string_view place, std::string condition, std::string_view message) {
  const auto offset = static_cast<size_t>(place.data() - source.data());
  const std::string_view before = source.substr(0, offset);
  const size_t line = std::ranges::count(before, '\n') + 1;
  const size_t column = runtime::count_code_points(before.substr(before.rfind('\n') + 1));
  const size_t line_end = std::min(source.find('\n', offset), source.size());
  return {ErrorKind::Parse, std::move(condition),
          fmt::format("{} (line {}, pos {})\n\n== SQL ==\n{}\n{}^^^{}\n", message, line, column,
                      source.substr(0, line_end), std::string(column, '-'), source.substr(line_end))};
}

}  // namespace firesteel::sql
