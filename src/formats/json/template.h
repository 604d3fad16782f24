#pragma once

#include <string>
#include <vector>

#include "formats/json/node.h"

namespace firesteel::formats {

// Most records of a file differ only in their scalars. This keeps all else of one record, so that others can be
// compared with it and need not be parsed.
class JsonTemplate {
 public:
  // `nodes` are those of a valid object or array.
  void learn(std::span<const JsonNode> nodes);
  // The nodes of the text's first value, or null if it has another form.
  const JsonNode* match(std::string_view text, runtime::JsonDialect dialect);
  // Whether the last match had no kind of scalar in any place that an earlier one did not have there.
  bool repeats_kinds() const { return repeats_kinds_; }

 private:
  // Text that must be the same, and then a scalar, except after the last.
  struct Step {
    uint32_t begin;
    uint32_t size;
    uint32_t node;
    uint32_t kinds_seen;
    const char* found_at;
  };
  // Where a bracket lies: in which step, and how far into its text.
  struct Place {
    uint32_t step;
    uint32_t offset;
  };
  struct Container {
    uint32_t node;
    Place opening;
    Place end;
  };

  std::string text_;
  std::vector<JsonNode> nodes_;  // keys point into `text_`
  std::vector<Step> steps_;
  std::vector<Container> containers_;
  bool repeats_kinds_ = false;
};

}  // namespace firesteel::formats
