// DuckDB plans each statement anew, and its profile knows nothing of our operators. So its scans are told by their
// files and rows, and from there each of its operators goes to the next of ours that is of its kind.

#include <simdjson.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "engine/duck/sql_text.h"
#include "engine/insight/measures.h"

namespace firesteel::engine {
namespace {

using namespace plan;
using Json = simdjson::dom::element;
using Index = std::optional<size_t>;

template <class T>
T field(Json object, std::string_view name) {
  T value{};
  return object[name].get(value) == simdjson::SUCCESS ? value : T{};
}

// DuckDB writes a list of one as that one.
Texts extra(Json step, std::string_view name) {
  Json value;
  if (step["extra_info"][name].get(value) != simdjson::SUCCESS) return {};
  if (value.is_string()) return {std::string(value.get_string().value())};
  Texts texts;
  for (const Json each : value.get_array()) texts.emplace_back(each.get_string().value());
  return texts;
}

std::vector<Json> children_of(Json step, std::string_view name = "children") {
  std::vector<Json> children;
  if (simdjson::dom::array array; step[name].get(array) == simdjson::SUCCESS) {
    for (const Json child : array) children.push_back(child);
  }
  return children;
}

// The words that are spelled as column_name spells them.
ColumnSet columns_in(std::string_view text) {
  ColumnSet ids;
  for (size_t at = text.find('c'); at != std::string_view::npos; at = text.find('c', at + 1)) {
    uint64_t id = 0;
    const bool begins_word = at == 0 || std::isalnum(static_cast<unsigned char>(text[at - 1])) == 0;
    if (begins_word && std::from_chars(text.data() + at + 1, text.data() + text.size(), id).ec == std::errc())
      ids.insert(ColumnId{id});
  }
  return ids;
}

// Of a join's conditions, what concerns one side.
ColumnSet columns_of_side(Json join, size_t side) {
  ColumnSet ids;
  for (const std::string& condition : extra(join, "Conditions")) {
    const size_t middle = std::min({condition.find(" = "), condition.find(" IS NOT DISTINCT "), condition.size()});
    ids.merge(columns_in(side == 0 ? condition.substr(0, middle) : condition.substr(middle)));
  }
  return ids;
}

bool has_any(const Columns& columns, const ColumnSet& ids) {
  return std::ranges::any_of(columns, [&](const ColumnPtr& column) { return ids.contains(column->id); });
}

bool is_distinct_set(const Node& node) {
  return node.is<SetOperation>() && node.as<SetOperation>()->op != SetOperator::Union;
}

// Whether the step comes before the node's own. DuckDB drops duplicates by grouping, as for INTERSECT, and for
// count(DISTINCT x) it may first group by the keys and x, and then again by the keys.
bool only_drops_duplicates(Json step, const Node& node) {
  return node.is<Aggregate>() && std::ranges::any_of(node.exprs, [&](const ExprPtr& expr) {
           const auto* call = expr->as<AggregateCall>();
           return call != nullptr && (joined(extra(step, "Aggregates")).empty() ||
                                      (call->distinct && extra(step, "Groups").size() > node.as<Aggregate>()->keys));
         });
}

// DuckDB may have no operator for these, or have it elsewhere.
bool may_leave_no_trace(const Node& node) {
  return node.is<Project>() || node.is<Filter>() || node.is<EvalUdfs>() || node.is<Sort>() || node.is<Repartition>() ||
         node.is<Limit>();
}

class Attribution {
 public:
  Attribution(const std::string& sql, Index owner, Measures& measures)
      : sql_(sql), owner_(owner), outline_(measures.outline), measures_(measures) {}

  // Gives the highest of our operators that the step's rows have passed.
  Index visit(Json step, bool feeds_grouping, double& seconds_for_parent) {
    const auto type = field<std::string_view>(step, "type");
    const std::vector<Json> children = children_of(step);
    const bool is_join = type.ends_with("JOIN") || type == "CROSS_PRODUCT";
    const bool groups = type.ends_with("GROUP_BY") || type.ends_with("AGGREGATE") || type.ends_with("WINDOW");
    const ColumnSet defined = columns_in(joined(extra(step, "Projections")));
    auto seconds = field<double>(step, "timing");
    std::vector<Index> below;
    for (const Json child : children) {
      // Above a union, its columns go by the names of its first input.
      std::vector<ColumnSet> outer_hints;
      const bool hides_hints = type == "UNION" && !below.empty();
      if (hides_hints) hints_.swap(outer_hints);
      hints_.push_back(is_join ? columns_of_side(step, below.size()) : defined);
      below.push_back(visit(child, groups || (feeds_grouping && type == "PROJECTION"), seconds));
      hints_.pop_back();
      if (hides_hints) hints_.swap(outer_hints);
      if (below.size() == 1 && joined(extra(step, "CTE Name")).starts_with("__aggregate_cte"))
        grouping_inputs_[joined(extra(step, "Table Index"))] = below[0];
    }

    Index reached = below.empty() ? std::nullopt : below.back();
    Index own;
    bool counts_rows = true;
    if (type == "TABLE_SCAN") {
      own = scan(step);
    } else if (type == "CTE_SCAN") {
      reached = grouping_inputs_[joined(extra(step, "CTE Index"))];
    } else if (is_join || type == "UNION") {
      for (const Index side : below) reached = common_ancestor(reached, side);
      own = is_join ? join(step, children, reached) : reached;
      counts_rows = is_join && own && node(*own).is<Join>();
      if (own && above(own, reached)) reached = own;
      return credit(step, own, counts_rows, seconds), reached;
    } else if (type == "PROJECTION") {
      own = definer(reached, defined);
      if (!own && feeds_grouping) return seconds_for_parent += seconds, reached;
    } else if (type == "ORDER_BY") {
      return credit(step, sorter(reached), false, seconds), reached;
    } else if (type == "RESULT_COLLECTOR" || type.find("COPY") != std::string_view::npos ||
               type.ends_with("TABLE_AS")) {
      return credit(step, std::nullopt, false, seconds), reached;
    } else {
      own = next_of_type(reached, type, groups);
      if (own && type.ends_with("GROUP_BY") && only_drops_duplicates(step, node(*own)))
        return credit(step, own, false, seconds), reached;
      // DuckDB may compute a window as a grouping, which it then joins to the rows.
      counts_rows = own && (!node(*own).is<Window>() || type.ends_with("WINDOW"));
    }
    credit(step, own ? own : reached, own && counts_rows, seconds);
    return own ? own : reached;
  }

 private:
  const Node& node(size_t index) const { return *outline_[index].node; }
  Index parent(Index index) const {
    return !index || outline_[*index].parent == owner_ ? std::nullopt : outline_[*index].parent;
  }
  // An operator comes before all that are below it.
  static bool above(Index a, Index b) { return !b || (a && *a < *b); }

  Index common_ancestor(Index a, Index b) const {
    if (!a || !b) return a ? a : b;
    while (a && b && a != b) (*a > *b ? a : b) = outline_[std::max(*a, *b)].parent;
    return a;
  }

  void credit(Json step, Index index, bool counts_rows, double seconds) {
    if (!index) index = owner_;
    (index ? measures_.operators[*index].seconds : measures_.result_seconds) += seconds;
    if (index && index != owner_ && counts_rows)
      measures_.operators[*index].rows = field<uint64_t>(step, "intermediate_rows");
  }

  // How many steps up a column is first named that this scan gives, or that is made of its rows alone.
  size_t distance_of_hint(size_t scan) const {
    for (size_t distance = 0; distance < hints_.size(); ++distance) {
      const ColumnSet& ids = hints_[hints_.size() - 1 - distance];
      if (has_any(node(scan).output, ids)) return distance;
      for (Index up = parent(scan); up && node(*up).inputs.size() == 1; up = parent(up)) {
        if (has_any(node(*up).defined, ids)) return distance;
      }
    }
    return hints_.size();
  }

  bool could_be(const OperatorMeasures& measured, Json step) const {
    if (const Texts table = extra(step, "Table"); !table.empty())
      return !measured.table.empty() && table[0].ends_with(measured.table);
    if (const Texts files = extra(step, "Filename(s)"); !files.empty()) {
      const auto comes_first = [&](const std::string& path) { return files[0].starts_with(path); };
      return measured.scan && measured.sources.empty() && std::ranges::any_of(measured.scan->paths, comes_first);
    }
    return std::ranges::any_of(measured.sources, [&](const Source& source) {
      return source.tally->rows == field<uint64_t>(step, "intermediate_rows") &&
             sql_.find(source.sql) != std::string::npos;
    });
  }

  Index scan(Json step) {
    std::vector<size_t> candidates;
    for (size_t i = owner_ ? *owner_ + 1 : 0; i < outline_.size(); ++i) {
      const OperatorMeasures& measured = measures_.operators[i];
      const bool is_of_earlier_statement = measured.scan && measured.rows && !taken_.contains(i);
      if (!is_of_earlier_statement && could_be(measured, step)) candidates.push_back(i);
    }
    if (candidates.empty()) return std::nullopt;
    const auto rank = [&](size_t index) { return std::pair(distance_of_hint(index), taken_.contains(index)); };
    const size_t found = candidates.size() == 1 ? candidates[0] : std::ranges::min(candidates, {}, rank);
    taken_.insert(found);
    if (std::optional<ScanMeasures>& files = measures_.operators[found].scan) {
      files->bytes_read += field<uint64_t>(step, "bytes_scanned");
      files->row_groups += field<uint64_t>(step, "total_row_groups_to_scan");
      files->row_groups_read += field<uint64_t>(step, "row_groups_scanned");
    }
    return found;
  }

  // DuckDB chooses the order of the joins, so the keys tell more than the place.
  Index join(Json step, const std::vector<Json>& children, Index meeting) {
    if (!meeting || !node(*meeting).is<Join>()) return meeting;
    const ColumnSet named = columns_in(joined(extra(step, "Conditions")));
    Index best;
    size_t most = 0;
    for (size_t i = owner_ ? *owner_ + 1 : 0; i < outline_.size(); ++i) {
      if (!node(i).is<Join>() || taken_.contains(i) || measures_.operators[i].rows) continue;
      ColumnSet used;
      for (const ExprPtr& condition : node(i).exprs) add_columns_used(condition, used);
      const auto shared =
          static_cast<size_t>(std::ranges::count_if(used, [&](ColumnId id) { return named.contains(id); }));
      if (shared > most || (shared == most && i == meeting)) std::tie(best, most) = std::pair(i, shared);
    }
    if (!best) return meeting;
    taken_.insert(*best);
    for (const Json child : children)
      measures_.operators[*best].input_rows.push_back(field<uint64_t>(child, "intermediate_rows"));
    return best;
  }

  Index definer(Index reached, const ColumnSet& names) const {
    Index highest;
    for (Index up = parent(reached); up && may_leave_no_trace(node(*up)); up = parent(up)) {
      if (has_any(node(*up).defined, names)) highest = up;
    }
    return highest;
  }

  // A sort only notes its keys, and the ORDER BY comes where the order is seen.
  Index sorter(Index reached) const {
    for (Index up = parent(reached); up && may_leave_no_trace(node(*up)); up = parent(up)) reached = up;
    for (; reached; reached = outline_[*reached].children.front()) {
      const Node& each = node(*reached);
      const bool orders = each.is<Sort>() || each.is<Window>() || (each.is<Repartition>() && !each.exprs.empty());
      if (orders) return reached;
      if (!may_leave_no_trace(each) || !measures_.operators[*reached].sources.empty()) break;
    }
    return std::nullopt;
  }

  Index next_of_type(Index reached, std::string_view type, bool groups) const {
    const auto fits = [&](const Node& each) {
      if (type == "FILTER") return each.is<Filter>();
      if (type == "UNNEST" || type == "INOUT_FUNCTION") return each.is<Generate>();
      if (type == "TOP_N" || type.ends_with("LIMIT")) return each.is<Limit>();
      if (type.ends_with("WINDOW")) return each.is<Window>() || each.is<Deduplicate>() || each.is<Repartition>();
      return groups && (each.is<Aggregate>() || each.is<Deduplicate>() || each.is<Window>() || is_distinct_set(each));
    };
    // One filter of ours may be several of DuckDB's, and a Deduplicate ends in one.
    if (reached && type == "FILTER" && (node(*reached).is<Filter>() || node(*reached).is<Deduplicate>()))
      return reached;
    Index partitioner;
    for (Index up = parent(reached); up; up = parent(up)) {
      if (fits(node(*up)) && !node(*up).is<Repartition>()) return up;
      if (fits(node(*up)) && !measures_.operators[*up].was_skipped && !partitioner) partitioner = up;
      if (!may_leave_no_trace(node(*up))) break;
    }
    return partitioner;
  }

  const std::string& sql_;
  Index owner_;
  const Outline& outline_;
  Measures& measures_;
  std::vector<ColumnSet> hints_;  // the columns that each step above names
  std::unordered_set<size_t> taken_;
  // DuckDB splits a grouping with several distinct aggregates into branches, which read its input from a CTE.
  std::unordered_map<std::string, Index> grouping_inputs_;
};

}  // namespace

void attribute(const std::string& profile_path, const std::string& sql, Index owner, Measures& measures) {
  constexpr size_t deepest = 200'000;
  simdjson::dom::parser parser;
  Json profile;
  // There is none where the statistics of the files had the answer.
  if (parser.allocate(0, deepest) != simdjson::SUCCESS || parser.load(profile_path).get(profile) != simdjson::SUCCESS)
    return;
  if (uint64_t spilled = 0; profile["system"]["total_bytes_spilled"].get(spilled) == simdjson::SUCCESS)
    measures.bytes_spilled += spilled;
  for (const Json root : children_of(profile, "operator"))
    Attribution(sql, owner, measures).visit(root, false, measures.result_seconds);
}

}  // namespace firesteel::engine
