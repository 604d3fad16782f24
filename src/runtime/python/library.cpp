#include "runtime/python/table.h"

namespace firesteel::python {

// Each is defined beside the functions that it declares. Of two overloads that match, the earlier part's is called.
#define FIRESTEEL_LIBRARY_PARTS(PART) PART(declare_arithmetic)

#define FIRESTEEL_DECLARE_PART(part) void part(Table& table);
FIRESTEEL_LIBRARY_PARTS(FIRESTEEL_DECLARE_PART)

const Table& library() {
  static const Table* const whole = [] {
    auto* table = new Table;  // Never freed, as kernels may run on other threads while the process ends.
#define FIRESTEEL_CALL_PART(part) part(*table);
    FIRESTEEL_LIBRARY_PARTS(FIRESTEEL_CALL_PART)
    return table;
  }();
  return *whole;
}

const KindHooks& hooks_of(Kind kind) { return library().hooks(kind); }

}  // namespace firesteel::python
