// The common cases of runtime/python/iteration.h.

#include "runtime/python/containers.h"
#include "runtime/python/table.h"

namespace firesteel::python {
namespace hot {

using Reversible = OneOf<Kind::Tuple, Kind::List, Kind::Str>;

int64_t start(Reversible /*iterable*/) { return 0; }

bool sequence_has(Sequence sequence, int64_t at) { return static_cast<size_t>(at) < items_of(sequence).size(); }
Value sequence_item(Sequence sequence, int64_t at) { return items_of(sequence)[at]; }
int64_t sequence_next(Sequence /*sequence*/, int64_t at) { return at + 1; }
int64_t sequence_last(Sequence sequence) { return static_cast<int64_t>(items_of(sequence).size()) - 1; }
int64_t sequence_previous(Sequence /*sequence*/, int64_t at) { return at - 1; }

// A branch, which is well predicted, so that the next position need not wait for this byte.
size_t character_size(Str text, int64_t at) {
  if (text.known_ascii) [[likely]]
    return 1;
  return runtime::sequence_size(text.text[at]);
}

bool text_has(Str text, int64_t at) { return static_cast<size_t>(at) < text.text.size(); }
Str text_item(Str text, int64_t at) { return {{text.text.data() + at, character_size(text, at)}, text.known_ascii}; }
int64_t text_next(Str text, int64_t at) { return at + static_cast<int64_t>(character_size(text, at)); }
int64_t text_previous(Str text, int64_t at) {
  if (text.known_ascii || at == 0) [[likely]]
    return at - 1;
  return static_cast<int64_t>(runtime::previous_offset(text.text, at));
}
int64_t text_last(Str text) { return text_previous(text, static_cast<int64_t>(text.text.size())); }

// For counters that cannot overflow while they are in use.
int64_t add_wrapping(int64_t a, int64_t b) { return static_cast<int64_t>(static_cast<uint64_t>(a) + b); }

}  // namespace hot

void declare_hot_iteration(Table& table) {
  using namespace hot;
  table.function<start>("native.first_position(iterable)");
  table.function<sequence_has>("native.has_item(iterable, position)");
  table.function<text_has>("native.has_item(iterable, position)");
  table.function<sequence_item>("native.item_at(iterable, position)");
  table.function<text_item>("native.item_at(iterable, position)");
  table.function<sequence_next>("native.next_position(iterable, position)");
  table.function<text_next>("native.next_position(iterable, position)");
  table.function<sequence_last>("native.last_position(iterable)").rejects_none();
  table.function<text_last>("native.last_position(iterable)");
  table.function<sequence_previous>("native.previous_position(iterable, position)");
  table.function<text_previous>("native.previous_position(iterable, position)");
  table.function<add_wrapping>("native.add_wrapping(a, b)");
}

}  // namespace firesteel::python
