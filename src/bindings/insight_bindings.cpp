#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include "bindings/bindings.h"
#include "engine/insight/progress.h"
#include "engine/insight/recording.h"

namespace nb = nanobind;

namespace firesteel::bindings {
namespace {

// As bytes, since the name of a file need not be UTF-8.
nb::list take_query_profiles() {
  nb::list profiles;
  for (const std::string& json : engine::take_query_profiles()) profiles.append(nb::bytes(json.data(), json.size()));
  return profiles;
}

std::optional<std::pair<uint64_t, std::optional<double>>> current_progress() {
  const std::optional<engine::Progress> progress = engine::current_progress();
  return progress ? std::optional(std::pair(progress->statement, progress->done)) : std::nullopt;
}

}  // namespace

void bind_insight(nb::module_& module) {
  module.def("start_profiling", engine::start_profiling);
  module.def("take_query_profiles", take_query_profiles);
  module.def("track_progress", engine::track_progress);
  module.def("current_progress", current_progress);
}

}  // namespace firesteel::bindings
