// The methods of str and bytes that look for a substring.

#include <algorithm>

#include "runtime/python/containers.h"
#include "runtime/python/table.h"
#include "runtime/python/text/positions.h"
#include "runtime/text/search.h"

namespace firesteel::python {

using namespace runtime;

namespace {

using Bound = std::optional<int64_t>;

enum class Side : bool { Left, Right };

// What lies between `start` and `end`. Nothing if they cross, which is not the same as an empty window.
template <class Text>
[[gnu::always_inline]] inline std::optional<std::string_view> window(Context& context, Text text, Bound start,
                                                                     Bound end) {
  const size_t first = !start       ? 0
                       : *start < 0 ? clamped_offset_of(context, text, *start)
                                    : offset_of(context, text, *start);
  const size_t last = end ? clamped_offset_of(context, text, *end) : view_of(text).size();
  if (first > last) return std::nullopt;
  return view_of(text).substr(first, last - first);
}

template <Side side>
size_t search(std::string_view text, std::string_view needle) {
  return side == Side::Left ? find_bytes(text, needle) : text.rfind(needle);
}

bool bytes_contain(Bytes bytes, Bytes needle) { return find_bytes(bytes.data, needle.data) != not_found; }

template <class Text, Side side>
int64_t find(Context& context, Text text, Text needle, Bound start, Bound end) {
  const std::optional<std::string_view> part = window(context, text, start, end);
  const size_t found = part ? search<side>(*part, view_of(needle)) : not_found;
  return found == not_found ? -1 : index_of(context, text, part->data() - view_of(text).data() + found);
}

template <Side side>
int64_t index(Context& context, Str text, Str needle, Bound start, Bound end) {
  const int64_t found = find<Str, side>(context, text, needle, start, end);
  return found >= 0 ? found : context.raise(Raise::ValueError, "substring not found");
}

template <class Text>
int64_t count(Context& context, Text text, Text sub, Bound start, Bound end) {
  const std::optional<std::string_view> part = window(context, text, start, end);
  const std::string_view needle = view_of(sub);
  if (!part) return 0;
  if (needle.empty()) return static_cast<int64_t>(is_narrow(text) ? part->size() : count_code_points(*part)) + 1;
  if (needle.size() == 1) return std::ranges::count(*part, needle[0]);
  int64_t total = 0;
  for (size_t at = 0; (at = find_bytes(*part, needle, at)) != not_found; at += needle.size()) ++total;
  return total;
}

template <class Text, Side side>
bool has_affix(Context& context, Text text, OneOf<Text::kind, Kind::Tuple> affixes, Bound start, Bound end) {
  const std::optional<std::string_view> part = window(context, text, start, end);
  const Value one = affixes;
  for (const Value affix : affixes.is(Kind::Tuple) ? affixes.template as<Tuple>().view() : std::span(&one, 1)) {
    if (!affix.is(Text::kind)) return context.raise(Raise::TypeError);
    const std::string_view wanted = view_of(Text::from(affix));
    if (part && (side == Side::Left ? part->starts_with(wanted) : part->ends_with(wanted))) return true;
  }
  return false;
}

template <class Text>
Text remove_prefix(Text text, Text prefix) {
  return view_of(text).starts_with(view_of(prefix)) ? part_of(text, view_of(prefix).size(), view_of(text).size())
                                                    : text;
}

template <class Text>
Text remove_suffix(Text text, Text suffix) {
  return view_of(text).ends_with(view_of(suffix)) ? part_of(text, 0, view_of(text).size() - view_of(suffix).size())
                                                  : text;
}

template <class Text, Side side>
Tuple* partition(Context& context, Text text, Text separator) {
  if (view_of(separator).empty()) return context.raise(Raise::ValueError, "empty separator");
  const size_t size = view_of(text).size();
  size_t begin = search<side>(view_of(text), view_of(separator));
  size_t end = begin + view_of(separator).size();
  if (begin == not_found) begin = end = side == Side::Left ? size : 0;
  const Value parts[] = {part_of(text, 0, begin).boxed(), part_of(text, begin, end).boxed(),
                         part_of(text, end, size).boxed()};
  return Tuple::make(context, parts);
}

// `by` is at most one byte.
std::string_view replace_byte(Context& context, std::string_view text, char old_byte, std::string_view by) {
  char* const start = context.allocate(text.size() + copy_slack);
  char* next = start;
  if (by.empty()) {
    size_t copied = 0;
    visit_offsets(text, old_byte, [&](size_t at) {
      next = copy_over(next, {text.data() + copied, at - copied});
      return copied = at + 1, true;
    });
    next = copy_over(next, after(text, copied));
  } else {
    copy_over(start, text);
    visit_offsets(text, old_byte, [&](size_t at) { return start[at] = by[0], true; });
    next += text.size();
  }
  return {start, next};
}

template <class Text>
Text replace(Context& context, Text text, Text old_text, Text new_text, int64_t max_count) {
  const std::string_view view = view_of(text);
  const std::string_view needle = view_of(old_text);
  size_t found = find_bytes(view, needle);
  if (found == not_found) return text;
  if (needle.size() == 1 && view_of(new_text).size() <= 1 && max_count < 0) {
    return make_text<Text>(replace_byte(context, view, needle[0], view_of(new_text)), is_narrow(text));
  }
  TextBuilder out(context.arena(), view.size() + 2 * view_of(new_text).size());
  size_t copied = 0;
  for (; found != not_found && max_count != 0; max_count -= max_count > 0 ? 1 : 0) {
    out.append(view.substr(copied, found - copied));
    out.append(view_of(new_text));
    size_t next = copied = found + needle.size();
    if (needle.empty()) next += is_narrow(text) || found == view.size() ? 1 : sequence_size(view[found]);
    found = find_bytes(view, needle, next);
  }
  out.append(view.substr(copied));
  return make_text<Text>(out.view(), is_narrow(text) && is_narrow(new_text));
}

Never none_in_str(Context& context, Str /*text*/, None /*needle*/) {
  return context.raise(Raise::TypeError, "'in <string>' requires string as left operand, not NoneType");
}

}  // namespace

void declare_searching(Table& table) {
  using enum Side;
  table.function<bytes_contain>("operator.contains(a, b, /)");
  table.function<none_in_str>("operator.contains(a, b, /)");
  table.method<find<Str, Left>>("str.find(sub, start=None, end=None, /)").rejects_none().total();
  table.method<find<Str, Right>>("str.rfind(sub, start=None, end=None, /)").rejects_none().total();
  table.method<index<Left>>("str.index(sub, start=None, end=None, /)").rejects_none();
  table.method<index<Right>>("str.rindex(sub, start=None, end=None, /)").rejects_none();
  table.method<count<Str>>("str.count(sub, start=None, end=None, /)").rejects_none().total();
  table.method<has_affix<Str, Left>>("str.startswith(prefix, start=None, end=None, /)").rejects_none();
  table.method<has_affix<Str, Right>>("str.endswith(suffix, start=None, end=None, /)").rejects_none();
  table.method<remove_prefix<Str>>("str.removeprefix(prefix, /)");
  table.method<remove_suffix<Str>>("str.removesuffix(suffix, /)");
  table.method<partition<Str, Left>>("str.partition(sep, /)");
  table.method<partition<Str, Right>>("str.rpartition(sep, /)");
  table.method<replace<Str>>("str.replace(old, new, count=-1, /)").rejects_none().total();

  table.method<find<Bytes, Left>>("bytes.find(sub, start=None, end=None, /)");
  table.method<find<Bytes, Right>>("bytes.rfind(sub, start=None, end=None, /)");
  table.method<count<Bytes>>("bytes.count(sub, start=None, end=None, /)");
  table.method<has_affix<Bytes, Left>>("bytes.startswith(prefix, start=None, end=None, /)");
  table.method<has_affix<Bytes, Right>>("bytes.endswith(suffix, start=None, end=None, /)");
  table.method<remove_prefix<Bytes>>("bytes.removeprefix(prefix, /)");
  table.method<remove_suffix<Bytes>>("bytes.removesuffix(suffix, /)");
  table.method<partition<Bytes, Left>>("bytes.partition(sep, /)");
  table.method<partition<Bytes, Right>>("bytes.rpartition(sep, /)");
  table.method<replace<Bytes>>("bytes.replace(old, new, count=-1, /)");
}

}  // namespace firesteel::python
