#pragma once

// The first rows of a DataFrame, laid out as Spark lays them out for show() and for notebooks.

#include <cstdint>
#include <string>
#include <vector>

namespace firesteel::connect {

struct Preview {
  std::vector<std::string> names;
  std::vector<std::vector<std::string>> rows;
  bool has_more = false;
  int64_t truncate = 0;  // the most characters in a cell, if positive
};

std::string as_grid(Preview preview);
std::string as_records(Preview preview);
std::string as_html(Preview preview);

}  // namespace firesteel::connect
