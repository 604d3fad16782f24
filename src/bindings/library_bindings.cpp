// Shows the tables of what compiled Python can call to the tests and the manual.

#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings/bindings.h"
#include "runtime/python/table.h"

namespace firesteel::bindings {
namespace {

namespace nb = nanobind;
using python::Entry;
using python::Parameter;

// The class and the samples of each kind.
std::vector<std::tuple<std::string_view, std::string_view>> describe(python::KindSet kinds) {
  std::vector<std::tuple<std::string_view, std::string_view>> described;
  for (; !kinds.empty(); kinds = kinds - kinds.first()) {
    const python::KindHooks& hooks = python::hooks_of(kinds.first());
    described.emplace_back(hooks.name, hooks.samples);
  }
  return described;
}

std::string_view passing_of(const Parameter& parameter) {
  constexpr std::string_view names[] = {"position", "either", "keyword", "*", "**"};
  return names[static_cast<size_t>(parameter.passing)];
}

std::string_view form_of(const Entry& entry) {
  constexpr std::string_view names[] = {"function", "method", "attribute"};
  return names[static_cast<size_t>(entry.form)];
}

}  // namespace

void bind_library(nb::module_& module) {
  nb::class_<Parameter>(module, "LibraryParameter")
      .def_ro("name", &Parameter::name)
      .def_ro("samples", &Parameter::samples)
      .def_prop_ro("passing", &passing_of)
      .def_prop_ro("has_default", [](const Parameter& self) { return self.default_value.has_value(); })
      .def_prop_ro("kinds", [](const Parameter& self) { return describe(self.type.kinds); });
  nb::class_<Entry>(module, "LibraryEntry")
      .def_ro("name", &Entry::name)
      .def_ro("signature", &Entry::signature)
      .def_ro("parameters", &Entry::parameters)
      .def_ro("mutates", &Entry::is_mutator)
      .def_ro("has_effect", &Entry::has_effect)
      .def_ro("returns_iterator", &Entry::returns_iterator)
      .def_prop_ro("form", &form_of)
      .def_prop_ro("result_kinds", [](const Entry& self) { return describe(self.result.kinds); });
  module.def("library_entries", [] {
    const auto& entries = python::library().entries();
    return std::vector(entries.begin(), entries.end());
  });
}

}  // namespace firesteel::bindings
