#include "analyzer/frame_columns.h"

#include <algorithm>

#include "analyzer/hidden_columns.h"

namespace firesteel::analyzer {
namespace {

using namespace plan;
using Outcome = FrameColumns::Outcome;

FrameColumns better_side(FrameColumns left, FrameColumns right) {
  if (right.outcome == Outcome::NoSuchFrame) return left;
  if (left.outcome == Outcome::NoSuchFrame) return right;
  if (left.in_output != right.in_output) return left.in_output ? left : right;
  if (left.depth != right.depth) return left.depth < right.depth ? left : right;
  if (left.in_output) left.outcome = Outcome::Ambiguous;
  return left;
}

void follow_renumbering(const Node& project, std::vector<ColumnId>& ids) {
  for (size_t i = 0; i < project.exprs.size(); ++i) {
    std::ranges::replace(ids, project.exprs[i]->as<ColumnRef>()->id, project.defined[i]->id);
  }
}

class Search {
 public:
  Search(int64_t plan_id, const ChooseColumns& choose) : plan_id_(plan_id), choose_(choose) {}

  FrameColumns in(const Node& node) {
    if (std::ranges::count(node.plan_ids, plan_id_) > 0) return {Outcome::Found, choose_(node), true, 0};
    if (node.inputs.empty()) return {};
    FrameColumns found = node.is<Join>() ? in_join(node) : in(*node.input());
    if (found.outcome == Outcome::NoSuchFrame) return found;
    if (node.is<Project>() && node.as<Project>()->renumbers) {
      follow_renumbering(node, found.ids);
    } else if (!node.plan_ids.empty()) {
      ++found.depth;  // Counts the user's steps, not the operators that each took.
    }
    found.in_output = found.in_output && std::ranges::all_of(found.ids, [&](ColumnId id) {
                        return column_with_id(node.output, id) != nullptr;
                      });
    return found;
  }

 private:
  FrameColumns in_join(const Node& join) {
    if (const auto known = joins_.find(&join); known != joins_.end()) return known->second;
    FrameColumns right = in(*join.inputs[1]);
    right.in_output = right.in_output && column_with_id(join.output, right.ids.empty() ? ColumnId{} : right.ids[0]);
    return joins_[&join] = better_side(in(*join.inputs[0]), std::move(right));
  }

  int64_t plan_id_;
  const ChooseColumns& choose_;
  std::unordered_map<const Node*, FrameColumns> joins_;  // shared subtrees are searched once
};

}  // namespace

FrameColumns find_frame_columns(const Node& plan, int64_t plan_id, const ChooseColumns& choose) {
  return Search(plan_id, choose).in(plan);
}

}  // namespace firesteel::analyzer
