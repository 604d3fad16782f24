#include "common/error.h"
#include "engine/lowering/lowering.h"

namespace firesteel::engine {

Fragment lower(Lowering& /*lowering*/, const plan::Node& /*node*/, const plan::MapPartitions& /*map*/,
               const Needs& /*needs*/) {
  throw unsupported("Python functions of partitions and groups");
}

}  // namespace firesteel::engine
