#pragma once

#include <nanobind/nanobind.h>

// Each of these adds one part to the module `firesteel._native`.
namespace firesteel::bindings {

// Makes every Error that reaches Python one of PySpark's exceptions.
void bind_errors();
void bind_functions(nanobind::module_& module);
void bind_insight(nanobind::module_& module);
void bind_kernels(nanobind::module_& module);
void bind_numpy(nanobind::module_& module);
void bind_rdds(nanobind::module_& module);
void bind_service(nanobind::module_& module);
void bind_stores(nanobind::module_& module);
void bind_library(nanobind::module_& module);

}  // namespace firesteel::bindings
