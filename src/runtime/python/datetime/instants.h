#pragma once

// Between instants and the wall clock of the interpreter's process. Times are microseconds.
// Both directions exit for a time that the clock skipped or showed twice, and near the ends of Python's years.

#include <cstdint>

#include "runtime/python/context.h"

namespace firesteel::python {

int64_t local_from_utc(Context& context, int64_t utc);
int64_t utc_from_local(Context& context, int64_t local);
bool is_daylight_time(const Context& context, int64_t utc);
int64_t current_utc();

// Of an int or a float, rounded down.
int64_t whole_seconds_as_micros(Context& context, Number seconds);

}  // namespace firesteel::python
