#pragma once

// Finds what df["a"] means in a plan that was derived from df, perhaps more than once.

#include <functional>

#include "plan/node.h"

namespace firesteel::analyzer {

// Chooses columns of the DataFrame that was asked for.
using ChooseColumns = std::function<std::vector<plan::ColumnId>(const plan::Node& frame)>;

struct FrameColumns {
  enum class Outcome { NoSuchFrame, Found, Ambiguous } outcome = Outcome::NoSuchFrame;
  std::vector<plan::ColumnId> ids;  // as they are known at the top of the plan
  bool in_output = false;
  size_t depth = 0;
};

// Where a join has the frame on both sides, the one that still has the columns wins, and then the one nearer the top.
FrameColumns find_frame_columns(const plan::Node& plan, int64_t plan_id, const ChooseColumns& choose);

}  // namespace firesteel::analyzer
