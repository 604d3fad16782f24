#pragma once

#include <nanobind/nanobind.h>

// Each of these adds one part to the module `firesteel._native`.
namespace firesteel::bindings {}  // namespace firesteel::bindings
