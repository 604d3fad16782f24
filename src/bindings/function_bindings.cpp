#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bindings/bindings.h"
#include "functions/functions.h"

namespace firesteel::bindings {

void bind_functions(nanobind::module_& module) {
  module.def("function_families", [] {
    std::vector<std::pair<std::string_view, std::vector<std::string_view>>> families;
    for (auto& [title, names] : functions::list_functions()) families.emplace_back(title, std::move(names));
    return families;
  });
}

}  // namespace firesteel::bindings
