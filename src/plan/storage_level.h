#pragma once

#include <cstdint>

namespace firesteel::plan {

// What a program asked for, and can ask about. All cached rows stay in memory until they must spill.
struct StorageLevel {
  bool disk = true;
  bool memory = true;
  bool off_heap = false;
  bool deserialized = true;
  int64_t replication = 1;

  static constexpr StorageLevel none() { return {false, false, false, false}; }
  bool keeps_rows() const { return disk || memory; }
};

}  // namespace firesteel::plan
