#include <fmt/core.h>

#include <utility>

#include "common/names.h"
#include "sql/grammar.h"

namespace firesteel::sql {
namespace {

using Bound = ast::FrameBound::Kind;

ast::FrameBound read_bound(Input& in) {
  if (in.accept("UNBOUNDED PRECEDING")) return {Bound::UnboundedPreceding};
  if (in.accept("UNBOUNDED FOLLOWING")) return {Bound::UnboundedFollowing};
  if (in.accept("CURRENT ROW")) return {Bound::CurrentRow};
  const Token& start = in.peek();
  ast::ExprPtr offset = read_expression(in);
  if (offset->as<ast::Column>() != nullptr) {
    throw in.error(start, "INVALID_SQL_SYNTAX.INVALID_WINDOW_FRAME_BOUND",
                   "Invalid SQL syntax: Frame bound value must be a literal.");
  }
  if (in.accept("PRECEDING")) return {Bound::Offset, ast::call("negative", {std::move(offset)})};
  in.expect("FOLLOWING");
  return {Bound::Offset, std::move(offset)};
}

ast::Frame read_frame(Input& in) {
  const bool counts_rows = in.next().is("ROWS");
  if (!in.accept("BETWEEN")) return {counts_rows, read_bound(in), {Bound::CurrentRow}};
  ast::FrameBound lower = read_bound(in);
  in.expect("AND");
  return {counts_rows, std::move(lower), read_bound(in)};
}

ast::Over read_definition(Input& in) {
  ast::Over over;
  in.expect("(");
  if (in.accept("CLUSTER BY")) {
    over.partition_by = read_expressions(in);
  } else {
    if (in.accept("PARTITION BY") || in.accept("DISTRIBUTE BY")) over.partition_by = read_expressions(in);
    if (in.accept("ORDER BY") || in.accept("SORT BY")) over.order_by = read_sort_keys(in);
  }
  if (in.peek().is_one_of("ROWS RANGE")) over.frame = read_frame(in);
  in.expect(")");
  return over;
}

// `w` or `(w)`
std::optional<std::string> read_reference(Input& in) {
  if (!in.at("(")) return in.name();
  if (in.peek(1).is_name() && in.at(")", 2)) return in.names_in_parentheses()[0];
  return std::nullopt;
}

Windows read_definitions(Input& in) {
  Windows definitions;
  std::vector<std::pair<const Token*, std::pair<std::string, std::string>>> synonyms;
  do {
    const Token& place = in.peek();
    const std::string name = in.name();
    in.expect("AS");
    const auto other = read_reference(in);
    if (other) synonyms.push_back({&place, {name, *other}});
    if (!definitions.emplace(name, other ? ast::Over() : read_definition(in)).second) {
      throw in.error(place, "INVALID_SQL_SYNTAX.REPETITIVE_WINDOW_DEFINITION",
                     fmt::format("Invalid SQL syntax: The definition of window {} is repetitive.", quoted_name(name)));
    }
  } while (in.accept(","));

  Windows spelled_out = definitions;
  for (const auto& [place, names] : synonyms) spelled_out.erase(names.first);
  for (const auto& [place, names] : synonyms) {
    if (!spelled_out.contains(names.second)) {
      throw in.error(*place, "INVALID_SQL_SYNTAX.UNRESOLVED_WINDOW_REFERENCE",
                     fmt::format("Invalid SQL syntax: Cannot resolve window reference {}.", quoted_name(names.second)));
    }
    definitions[names.first] = spelled_out[names.second];
  }
  return definitions;
}

}  // namespace

ast::ExprPtr read_sort_key(Input& in) {
  ast::ExprPtr key = read_expression(in);
  const bool ascending = in.accept("ASC") || !in.accept("DESC");
  const bool nulls_first = in.accept("NULLS FIRST") || (!in.accept("NULLS LAST") && ascending);
  return ast::make(ast::Sorted{{ascending, nulls_first}}, {std::move(key)});
}

ast::Exprs read_sort_keys(Input& in) {
  return in.comma_separated([&] { return read_sort_key(in); });
}

ast::ExprPtr read_over(Input& in, ast::ExprPtr function) {
  auto name = read_reference(in);
  const ast::Position position = function->position;
  auto over =
      std::make_shared<ast::Expr>(ast::Expr{name ? ast::Over() : read_definition(in), {std::move(function)}, position});
  if (name) in.undefined_windows.push_back({std::move(*name), over});
  return over;
}

bool at_window_clause(const Cursor& in) { return in.at("WINDOW") && in.peek(1).is_name() && in.at("AS", 2); }

Windows read_window_clause(Input& in) {
  if (!at_window_clause(in)) return {};
  in.next();
  const size_t uses = in.undefined_windows.size();
  Windows definitions = read_definitions(in);
  // A window that used another inside its own definition could come to contain itself.
  if (in.undefined_windows.size() > uses) require_defined_windows(in);
  return definitions;
}

void define_windows(Input& in, const Windows& definitions, size_t first_use) {
  if (definitions.empty()) return;
  std::vector<WindowUse> pending(in.undefined_windows.begin() + static_cast<ptrdiff_t>(first_use),
                                 in.undefined_windows.end());
  in.undefined_windows.resize(first_use);
  for (WindowUse& use : pending) {
    if (const auto found = definitions.find(use.name); found != definitions.end()) {
      use.over->kind = found->second;
    } else {
      in.undefined_windows.push_back(std::move(use));
    }
  }
}

void require_defined_windows(const Input& in) {
  if (in.undefined_windows.empty()) return;
  throw analysis_error("MISSING_WINDOW_SPECIFICATION",
                       fmt::format("Window specification is not defined in the WINDOW clause for {}.",
                                   in.undefined_windows.back().name));
}

}  // namespace firesteel::sql
