// What shows of the Java objects that values become in pickle mode.

#include <algorithm>

#include "runtime/python/columns.h"

namespace firesteel::python {
namespace {

// Of the Java object that a key is unpickled as.
uint32_t java_hash(Context& context, Value key) {
  if (key.is(Kind::Int) && key.as_int() == static_cast<int32_t>(key.as_int())) {
    // A negative Long and a negative Integer hash differently, and which one this is depends on the way it came.
    return key.as_int() >= 0 ? static_cast<uint32_t>(key.as_int()) : context.exit();
  }
  if (!key.is(Kind::Str)) return context.exit();
  uint32_t hash = 0;
  for (const char32_t c : runtime::CodePoints(Str::from(key).text)) {
    if (c > 0xFFFF) hash = 31 * hash + (0xD7C0 + (c >> 10));
    hash = 31 * hash + (c > 0xFFFF ? 0xDC00 + (c & 0x3FF) : c);
  }
  return hash;
}

}  // namespace

Dict* in_java_order(Context& context, const Dict& dict) {
  if (dict.size() <= 1) return dict.copy(context);
  java_hash(context, {});
  return context.exit();
}

void append_java_text(Context& context, Value, runtime::TextBuilder&) { context.exit(); }

}  // namespace firesteel::python
