#include "analyzer/names.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_set>
#include <utility>

#include "common/names.h"
#include "plan/view_names.h"
#include "runtime/text/ascii.h"
#include "runtime/text/case_mapping.h"
#include "runtime/text/utf8.h"

namespace firesteel::analyzer {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  constexpr size_t longest_compared = 200;
  a = a.substr(0, longest_compared);
  b = b.substr(0, longest_compared);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

std::string qualified_name(const plan::Column& column) {
  ast::Name name = column.qualifier;
  name.push_back(column.field.name);
  return quoted(name);
}

Error ambiguous(const ast::Name& name, const plan::Columns& matches) {
  std::vector<std::string> candidates;
  for (const plan::ColumnPtr& column : matches) candidates.push_back(qualified_name(*column));
  std::ranges::sort(candidates);
  return analysis_error("AMBIGUOUS_REFERENCE", fmt::format("Reference {} is ambiguous, could be: [{}].", quoted(name),
                                                           fmt::join(candidates, ", ")));
}

}  // namespace

std::string Names::key(std::string_view name) const {
  if (case_sensitive_) return std::string(name);
  Arena arena;
  return runtime::is_ascii(name) ? ascii_lower(name) : std::string(runtime::to_lower(name, arena));
}

bool Names::match(std::string_view a, std::string_view b) const {
  if (case_sensitive_) return a == b;
  if (!runtime::is_ascii(a) || !runtime::is_ascii(b)) return key(a) == key(b);
  return runtime::equals_ignoring_ascii_case(a, b);
}

bool Names::qualifies(std::span<const std::string> qualifier, const plan::Column& column) const {
  return qualifier.size() <= column.qualifier.size() &&
         std::ranges::equal(qualifier, std::span(column.qualifier).last(qualifier.size()),
                            [this](const std::string& a, const std::string& b) { return match(a, b); });
}

std::optional<NamedColumn> Names::find(const ast::Name& name, std::span<const plan::ColumnPtr> columns) const {
  // "a.b" is column b of table a if there is one, and else field b of column a.
  for (size_t parts = std::min<size_t>(name.size(), 4); parts > 0; --parts) {
    plan::Columns matches;
    for (const plan::ColumnPtr& column : columns) {
      if (!match(column->field.name, name[parts - 1]) || !qualifies(std::span(name).first(parts - 1), *column))
        continue;
      if (matches.empty() || matches.front()->id != column->id) matches.push_back(column);
    }
    if (matches.size() > 1) throw ambiguous(name, matches);
    if (!matches.empty()) return NamedColumn{matches.front(), parts};
  }
  return std::nullopt;
}

size_t Names::position_of(const std::string& name, const plan::Columns& columns) const {
  const std::optional<NamedColumn> found = find({name}, columns);
  if (!found) throw unresolved_column({name}, columns);
  return std::ranges::find(columns, found->column) - columns.begin();
}

void Names::require_distinct(const std::vector<std::string>& names) const {
  std::unordered_set<std::string> seen;
  for (const std::string& name : names) {
    if (seen.insert(key(name)).second) continue;
    throw analysis_error("COLUMN_ALREADY_EXISTS",
                         fmt::format("The column {} already exists. Choose another name or rename the existing column.",
                                     quoted_name(key(name))));
  }
}

std::span<const plan::ColumnPtr> named_output(const plan::Node& node) {
  return {node.output.data(), node.output.size() - node.unnamed};
}

std::vector<std::string> names_of(std::span<const Field> fields) {
  std::vector<std::string> names;
  for (const Field& field : fields) names.push_back(field.name);
  return names;
}

std::string quoted(const ast::Name& name) { return ast::quoted(name); }

Error unresolved_column(const ast::Name& name, const plan::Columns& columns) {
  const std::string wanted = quoted(name);
  const std::string message =
      fmt::format("A column, variable, or function parameter with name {} cannot be resolved.", wanted);
  if (columns.empty()) return analysis_error("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", message);

  std::multimap<size_t, std::string> ranked;
  for (const plan::ColumnPtr& column : columns) {
    const std::string candidate = name.size() > 1 ? qualified_name(*column) : quoted({column->field.name});
    ranked.emplace(edit_distance(wanted, candidate), candidate);
  }
  constexpr size_t most_suggestions = 5;
  std::vector<std::string> nearest;
  for (const auto& [distance, candidate] : ranked) {
    if (nearest.size() < most_suggestions) nearest.push_back(candidate);
  }
  return analysis_error("UNRESOLVED_COLUMN.WITH_SUGGESTION",
                        fmt::format("{} Did you mean one of the following? [{}].", message, fmt::join(nearest, ", ")));
}

}  // namespace firesteel::analyzer
