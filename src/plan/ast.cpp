#include <fmt/core.h>

#include <numeric>
#include <utility>

#include "common/error.h"
#include "plan/ast_relation.h"

namespace firesteel::ast {

ExprPtr make(Expr::Kind kind, Exprs children) {
  return std::make_shared<const Expr>(Expr{std::move(kind), std::move(children)});
}

ExprPtr call(std::string name, Exprs arguments) { return make(Call{std::move(name)}, std::move(arguments)); }

ExprPtr literal(DataType type, Value value) { return make(Literal{std::move(type), std::move(value)}); }

RelationPtr relation(Relation::Kind kind, std::vector<RelationPtr> inputs, std::optional<int64_t> plan_id) {
  return std::make_shared<const Relation>(Relation{std::move(kind), std::move(inputs), plan_id});
}

std::vector<std::vector<size_t>> rollup_sets(size_t key_count) {
  std::vector<std::vector<size_t>> sets;
  for (size_t dropped = 0; dropped <= key_count; ++dropped) {
    std::vector<size_t>& set = sets.emplace_back(key_count - dropped);
    std::iota(set.begin(), set.end(), 0);
  }
  return sets;
}

std::vector<std::vector<size_t>> cube_sets(size_t key_count) {
  constexpr size_t max_keys = 12;
  if (key_count > max_keys) {
    throw analysis_error("FIRESTEEL_LIMIT", fmt::format("A cube may have at most {} keys.", max_keys));
  }
  std::vector<std::vector<size_t>> sets(size_t{1} << key_count);
  for (size_t dropped = 0; dropped < sets.size(); ++dropped) {
    for (size_t key = 0; key < key_count; ++key) {
      if (((dropped >> (key_count - 1 - key)) & 1) == 0) sets[dropped].push_back(key);
    }
  }
  return sets;
}

}  // namespace firesteel::ast
