#pragma once

// What the driver and a worker say to each other. python/firesteel/worker/channel.py is the other side.
//
// On the wire a message is 64-bit words, which are its tag, the number of its parts and their sizes, and then the
// parts.

#include <cstdint>
#include <string>
#include <vector>

namespace firesteel::workers {

enum class Tag : uint8_t {
  // To the worker
  Surroundings,   // no answer
  Snapshot,       // answered by a Result
  StateQuestion,  // their kind, UDFs; answered by a Result, which is empty if they are sure to keep no state
  Task,
  Batch,  // answered by a Result, unless the UDF takes an iterator
  EndOfInput,
  Resume,  // answers a Result of a UDF that takes an iterator; EndOfInput in its place abandons the task
  // From the worker
  Result,
  Failure,    // kind, condition, text; ends the task
  Warning,    // UDF's name, text; may come before any answer
  WantInput,  // only from UDFs that take an iterator
  Finished,   // likewise
  Updates,    // accumulator, partition and pickled term, for each; the last word of a task that succeeds
  // To the worker, which goes on as for an iterator UDF. A message has any number of blocks, and so has Finished.
  RddTask,
};

struct Message {
  Tag tag;
  std::vector<std::string> parts;
};

}  // namespace firesteel::workers
