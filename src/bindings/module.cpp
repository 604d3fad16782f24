#include "bindings/bindings.h"

NB_MODULE(_native, module) {
  module.doc() = "Firesteel's engine. Import it from firesteel.loader, which loads DuckDB first.";
}
