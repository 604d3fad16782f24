#include "bindings/bindings.h"

NB_MODULE(_native, module) {
  module.doc() = "Firesteel's engine. Import it from firesteel.loader, which loads DuckDB first.";
  nanobind::set_leak_warnings(false);  // PySpark keeps sessions in globals until the interpreter ends.
  firesteel::bindings::bind_errors();
  firesteel::bindings::bind_functions(module);
  firesteel::bindings::bind_insight(module);
  firesteel::bindings::bind_kernels(module);
  firesteel::bindings::bind_library(module);
  firesteel::bindings::bind_numpy(module);
  firesteel::bindings::bind_rdds(module);
  firesteel::bindings::bind_service(module);
  firesteel::bindings::bind_stores(module);
}
