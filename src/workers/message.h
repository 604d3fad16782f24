#pragma once

// What the driver and a worker say to each other. python/firesteel/worker/channel.py is the other side.
//
// On the wire a message is 64-bit words, which are its tag, the number of its parts and their sizes, and then the
// parts.

#include <cstdint>
#include <string>
#include <vector>

namespace firesteel::workers {

// A task is a Task or an RddTask, and then one of two exchanges. Scalar UDFs answer each Batch with a Result, until
// EndOfInput. Any other function leads a dialogue: it asks with WantInput, gives Results, each of which waits for
// Resume or else for EndOfInput, and ends with Finished. Updates or a Failure is the last word of either.
enum class Tag : uint8_t {
  // To the worker
  Surroundings,   // no answer
  Snapshot,       // answered by a Result
  StateQuestion,  // their kind, UDFs; answered by a Result, which is empty if they are sure to keep no state
  Task,
  RddTask,
  Batch,  // one Arrow stream, or any number of an RDD's blocks
  EndOfInput,
  Resume,
  // From the worker
  Result,   // as a Batch
  Failure,  // kind, condition, text
  Warning,  // UDF's name, text; may come before any answer
  WantInput,
  Finished,  // may bring the last results
  Updates,   // accumulator, partition and pickled term, for each
};

using Parts = std::vector<std::string>;

struct Message {
  Tag tag;
  Parts parts;
};

}  // namespace firesteel::workers
