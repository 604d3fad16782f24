#pragma once

#include <string_view>

namespace firesteel::connect {

// The rows of a LocalRelation that has none of its own, so that large data need not pass through protobuf.
struct AttachedData {
  std::string_view arrow_stream;
  bool from_list = false;  // which classic Spark makes an RDD of, and partitions otherwise
};

}  // namespace firesteel::connect
