#pragma once

// Steps through any iterable by a position, which is an index, or a byte offset into a str. The position in a dict or
// a set also holds the container's version, and the row exits if keys come or go meanwhile.

#include <cstddef>
#include <cstdint>

#include "runtime/python/context.h"
#include "runtime/python/value.h"

namespace firesteel::python {

// Of a str: its bytes.
size_t size_of(Iterable iterable);

int64_t first_position(Context& context, Iterable iterable);
bool has_item(Context& context, Iterable iterable, int64_t position);
Value item_at(Context& context, Iterable iterable, int64_t position);
int64_t next_position(Iterable iterable, int64_t position);

}  // namespace firesteel::python
