#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/names.h"
#include "sql/grammar.h"

namespace firesteel::sql {
namespace {

using Set = std::vector<size_t>;
using Sets = std::vector<Set>;

constexpr size_t max_grouping_sets = 4096;

void check_count(size_t sets) {
  if (sets <= max_grouping_sets) return;
  throw analysis_error("FIRESTEEL_LIMIT", fmt::format("A query may have at most {} grouping sets.", max_grouping_sets));
}

Set joined(Set a, const Set& b) {
  a.insert(a.end(), b.begin(), b.end());
  std::ranges::sort(a);
  a.erase(std::unique(a.begin(), a.end()), a.end());
  return a;
}

// `choices` are sets of indexes into `parts`.
Sets combine(const Sets& parts, const Sets& choices) {
  Sets sets;
  for (const Set& choice : choices) {
    Set all;
    for (const size_t part : choice) all.insert(all.end(), parts[part].begin(), parts[part].end());
    sets.push_back(joined(std::move(all), {}));
  }
  return sets;
}

class GroupingReader {
 public:
  explicit GroupingReader(Input& in) : in_(in) {}

  ast::Aggregate read() {
    std::optional<Sets> sets;
    Sets plain_keys;
    do {
      if (at_analytics()) {
        sets = product(sets.value_or(Sets(1)), read_analytics());
      } else {
        plain_keys.push_back({read_key()});
      }
    } while (in_.accept(","));

    if (sets) {
      for (const Set& key : plain_keys) sets = product(*sets, {key});
    } else if (in_.accept("WITH ROLLUP")) {
      sets = rollup(plain_keys);
    } else if (in_.accept("WITH CUBE")) {
      sets = cube(plain_keys);
    } else if (in_.at("GROUPING SETS")) {
      sets = read_analytics();
    }
    return {.keys = std::move(keys_), .grouping_sets = std::move(sets), .from_sql = true};
  }

 private:
  static Sets cube(const Sets& parts) { return combine(parts, ast::cube_sets(parts.size())); }

  static Sets rollup(const Sets& parts) {
    check_count(parts.size() + 1);
    return combine(parts, ast::rollup_sets(parts.size()));
  }

  static Sets product(const Sets& left, const Sets& right) {
    check_count(left.size() * right.size());
    Sets sets;
    for (const Set& a : left) {
      for (const Set& b : right) sets.push_back(joined(a, b));
    }
    return sets;
  }

  bool at_analytics() const { return in_.at("ROLLUP (") || in_.at("CUBE (") || in_.at("GROUPING SETS"); }

  // A key that is written twice in the same way is one key.
  size_t read_key() {
    const size_t start = in_.position();
    ast::ExprPtr key = read_expression(in_);
    std::string spelling;
    for (size_t i = start; i < in_.position(); ++i) {
      const Token& token = in_.token_at(i);
      spelling += token.is_name() && !in_.case_sensitive ? ascii_lower(token.text) : std::string(token.text);
      spelling += token.is("?") ? std::to_string(i) : " ";
    }
    const auto [entry, is_new] = index_of_spelling_.emplace(std::move(spelling), keys_.size());
    if (is_new) keys_.push_back(std::move(key));
    return entry->second;
  }

  Set read_set() {
    const bool is_list = in_.at("(") && !in_.at_wrapped_query() && in_.peek(in_.past_parentheses()).is_one_of(", )");
    if (!is_list) return {read_key()};
    in_.expect("(");
    Set set = in_.at(")") ? Set() : in_.comma_separated([this] { return read_key(); });
    in_.expect(")");
    return joined(std::move(set), {});
  }

  Sets read_analytics() {
    const Cursor::Nested nested(in_);
    Sets sets;
    if (in_.accept("GROUPING SETS")) {
      in_.expect("(");
      do {
        for (Set& set : at_analytics() ? read_analytics() : Sets{read_set()}) sets.push_back(std::move(set));
        check_count(sets.size());
      } while (in_.accept(","));
    } else {
      const bool is_cube = in_.next().is("CUBE");
      in_.expect("(");
      const Sets parts = in_.comma_separated([this] { return read_set(); });
      sets = is_cube ? cube(parts) : rollup(parts);
    }
    in_.expect(")");
    return sets;
  }

  Input& in_;
  ast::Exprs keys_;
  std::map<std::string, size_t> index_of_spelling_;
};

}  // namespace

ast::Aggregate read_grouping(Input& in) {
  const Token& after = in.peek(1);
  if (in.at("ALL") && (after.kind != TokenKind::Symbol || after.is_one_of(") ;"))) {
    in.next();
    return {.from_sql = true, .group_by_all = true};
  }
  return GroupingReader(in).read();
}

}  // namespace firesteel::sql
