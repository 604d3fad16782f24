#include <fmt/core.h>

#include <algorithm>

#include "common/names.h"
#include "runtime/spark/interval_text.h"
#include "runtime/text/ascii.h"
#include "runtime/time/civil.h"
#include "sql/literals.h"
#include "sql/types.h"

namespace firesteel::sql {
namespace {

namespace spark = runtime::spark;

// A sign, a value and a unit.
bool at_term(const Cursor& in, size_t ahead) {
  if (in.peek(ahead).is_one_of("+ -")) ++ahead;
  const TokenKind value = in.peek(ahead).kind;
  const Token& unit = in.peek(ahead + 1);
  return (value == TokenKind::Number || value == TokenKind::String) && unit.kind == TokenKind::Word &&
         (spark::is_term_unit(unit.text) || unit.is_one_of("NANOSECOND NANOSECONDS"));
}

struct Term {
  int sign;
  bool is_string;
  std::string value;
  Token unit;
};

Term read_term(Cursor& in) {
  Term term{.sign = in.accept("+") || !in.accept("-") ? 1 : -1};
  term.is_string = in.peek().kind == TokenKind::String;
  term.value = term.is_string ? read_string(in) : std::string(in.next().text);
  term.unit = in.next();
  return term;
}

Error invalid_format(const Cursor& in, const Token& place, std::string_view text) {
  return in.error(place, "INVALID_INTERVAL_FORMAT",
                  fmt::format("Error parsing '{}' to interval. Please ensure that the value provided is in a valid "
                              "format for defining an interval.",
                              text));
}

ast::ExprPtr read_range(Cursor& in, const Token& start, const Term& term) {
  const auto first = interval_unit(term.unit);
  const auto last = interval_unit(in.peek());
  if (!first || !last) throw in.syntax_error();
  in.next();
  if (!term.is_string) throw in.error(start, "", "The value of from-to unit must be a string.");
  if (!is_interval_range(*first, *last)) throw invalid_format(in, start, term.value);
  const DataType type = DataType::interval(*first, *last);
  const auto amount = spark::read_interval_fields(term.value, type, term.sign);
  if (!amount) throw invalid_format(in, start, term.value);
  return ast::literal(type, {*amount});
}

ast::ExprPtr literal_of(const Cursor& in, const Token& start, const spark::IntervalTerms& terms) {
  const auto& [sum, first, last] = terms;
  if (first < last && !is_interval_range(first, last)) {
    throw in.error(start, "", "Cannot mix year-month and day-time fields.");
  }
  const Int128 amount = Int128{sum.days} * runtime::micros_per_day + sum.micros + sum.months;
  if (amount != static_cast<int64_t>(amount)) throw Error(ErrorKind::Arithmetic, "", "long overflow");
  return ast::literal(DataType::interval(first, last), {static_cast<int64_t>(amount)});
}

ast::ExprPtr read_terms(Cursor& in, const Token& start) {
  std::string text;
  do {
    Term term = read_term(in);
    if (text.empty() && in.accept("TO")) return read_range(in, start, term);
    if (std::ranges::any_of(term.value, runtime::is_ascii_letter)) throw invalid_format(in, start, term.value);
    if (term.sign < 0) term.value = term.value.starts_with('-') ? term.value.substr(1) : "-" + term.value;
    text += fmt::format(" {} {}", term.value, ascii_lower(term.unit.text));
  } while (at_term(in, 0));
  const auto terms = spark::read_interval_terms(text);
  if (!terms) throw invalid_format(in, start, text);
  return literal_of(in, start, *terms);
}

ast::ExprPtr read_quoted_terms(Cursor& in, const Token& start) {
  const std::string text = read_string(in);
  const auto terms = spark::read_interval_terms(text);
  if (!terms) throw invalid_typed_literal(in, start, text);
  return literal_of(in, start, *terms);
}

}  // namespace

bool at_interval(const Cursor& in) {
  return in.at("INTERVAL") && (at_term(in, 1) || in.peek(1).kind == TokenKind::String);
}

ast::ExprPtr read_interval(Cursor& in) {
  const Token& start = in.next();
  return at_term(in, 0) ? read_terms(in, start) : read_quoted_terms(in, start);
}

}  // namespace firesteel::sql
