// What shows of the Java objects that values become in pickle mode. python/firesteel/worker/java.py has all the cases.

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/python/columns.h"
#include "runtime/spark/number_text.h"

namespace firesteel::python {
namespace {

constexpr int max_depth = 32;

uint32_t java_hash(Context& context, Value key) {
  uint32_t hash = 0;
  if (key.is(Kind::Str)) {
    for (const char32_t c : runtime::CodePoints(Str::from(key).text)) {
      if (c > 0xFFFF) hash = 31 * hash + (0xD7C0 + (c >> 10));
      hash = 31 * hash + (c > 0xFFFF ? 0xDC00 + (c & 0x3FF) : c);
    }
  } else if (key.is(Kind::Int) && key.as_int() >= 0) {  // A negative Long does not hash as the same Integer.
    hash = static_cast<uint32_t>(key.payload ^ key.payload >> 32);
  } else {
    context.exit();
  }
  return hash ^ hash >> 16;
}

size_t grown(size_t capacity, size_t size) {
  while (size > capacity * 3 / 4) capacity *= 2;
  return capacity;
}

// A java.util.HashMap gives its entries by bucket, and in a bucket by age.
void order_by_bucket(Context& context, std::span<Dict::Entry> entries, size_t capacity) {
  const std::span keys(context.allocate_array<std::pair<size_t, size_t>>(entries.size()), entries.size());
  for (size_t i = 0; i < entries.size(); ++i) keys[i] = {entries[i].hash & (capacity - 1), i};
  std::ranges::sort(keys);
  auto* before = context.allocate_array<Dict::Entry>(entries.size());
  std::ranges::copy(entries, before);
  for (size_t i = 0; i < entries.size(); ++i) entries[i] = before[keys[i].second];
}

// Java grows a table, or makes a tree, when a bucket has more than eight entries. Tables start with 16 buckets.
bool may_be_crowded(std::span<const Dict::Entry> entries) {
  constexpr size_t most = 8;
  size_t count = 0;
  for (size_t capacity = 16; count < entries.size(); capacity *= 2) {
    count = std::min(entries.size(), capacity * 3 / 4 + 1);
    std::vector<size_t> sizes(capacity);
    for (const Dict::Entry& entry : entries.first(count)) {
      if (++sizes[entry.hash & (capacity - 1)] > most) return true;
    }
  }
  return false;
}

void append_text(Context& context, Value value, runtime::TextBuilder& out, int depth);

template <class Items, class Append>
void append_all(runtime::TextBuilder& out, std::string_view brackets, const Items& items, Append append) {
  out.append(brackets[0]);
  for (const auto& item : items) {
    if (&item != items.data()) out.append(", ");
    append(item);
  }
  out.append(brackets[1]);
}

void append_text(Context& context, Value value, runtime::TextBuilder& out, int depth) {
  const auto append = [&](Value item) { append_text(context, item, out, depth + 1); };
  if (context.failed()) return;
  if (value.is(Kind::Str | Kind::Int)) return out.append(str_of(context, value).text);
  if (value.is(Kind::None | Kind::Bool))
    return out.append(value.is(Kind::None) ? "null" : value.payload != 0 ? "true" : "false");
  if (value.is(Kind::Float)) {
    // Outside this range, Java 17 does not always print the fewest digits.
    const double size = std::fabs(value.as_float());
    if (size == 0 || !std::isfinite(size) || (size >= 1e-3 && size < 1e7))
      return runtime::spark::append_double(out, value.as_float());
  } else if (value.is(Kind::List) && depth < max_depth) {
    return append_all(out, "[]", items_of(value), append);
  } else if (value.is(Kind::Dict) && depth < max_depth) {
    const Dict* ordered = in_java_order(context, value.as<Dict>(), JavaOrder::Received);
    if (context.failed()) return;
    return append_all(out, "{}", ordered->entries(), [&](const Dict::Entry& entry) {
      append(entry.key);
      out.append('=');
      append(entry.value);
    });
  }
  context.exit();
}

}  // namespace

const Dict* in_java_order(Context& context, const Dict& dict, JavaOrder order) {
  constexpr size_t most_unpickled_at_once = 1000;
  const size_t size = dict.size();
  if (dict.type != Dict::Class::Dict || size > most_unpickled_at_once || dict.find(Str{"__class__"}) != nullptr)
    return context.exit();
  if (size <= 1) return &dict;
  const std::span entries(context.allocate_array<Dict::Entry>(size), size);
  std::ranges::transform(dict.entries(), entries.begin(), [&](const Dict::Entry& entry) {
    return Dict::Entry{entry.key, entry.value, java_hash(context, entry.key)};
  });
  if (order == JavaOrder::Received) {  // The unpickler pops them into a table of their own, and then copies that.
    std::ranges::reverse(entries);
    if (size > 8 && may_be_crowded(entries)) return context.exit();
    order_by_bucket(context, entries, grown(16, size));
  }
  if (size > 8 && may_be_crowded(entries)) return context.exit();
  order_by_bucket(context, entries, grown(std::bit_ceil(order == JavaOrder::Sent ? size : size * 4 / 3 + 1), size));
  Dict* result = Dict::make(context, size);
  for (const Dict::Entry& entry : entries) result->set(context, entry.key, entry.value);
  return result;
}

void append_java_text(Context& context, Value value, runtime::TextBuilder& out) { append_text(context, value, out, 0); }

}  // namespace firesteel::python
