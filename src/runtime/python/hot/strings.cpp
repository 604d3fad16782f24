// What loops over text do most.

#include "runtime/python/table.h"
#include "runtime/python/text/number_parsing.h"
#include "runtime/python/text/positions.h"
#include "runtime/text/ascii.h"
#include "runtime/text/case_mapping.h"
#include "runtime/text/search.h"
#include "runtime/text/western_case.h"

namespace firesteel::python {
namespace hot {

using Bound = std::optional<int64_t>;

int64_t str_length(Context& context, Str text) { return static_cast<int64_t>(length_of(context, text)); }
int64_t bytes_length(Bytes bytes) { return static_cast<int64_t>(bytes.data.size()); }

Str str_item(Context& context, Str text, int64_t index) {
  const size_t offset = offset_of(context, text, index);
  if (offset >= text.text.size()) [[unlikely]]
    return context.raise(Raise::IndexError, "string index out of range");
  const size_t size = text.known_ascii ? 1 : runtime::sequence_size(text.text[offset]);
  return {{text.text.data() + offset, size}, size == 1};
}

int64_t bytes_item(Context& context, Bytes bytes, int64_t index) {
  const size_t offset = offset_of(context, bytes, index);
  if (offset >= bytes.data.size()) [[unlikely]]
    return context.raise(Raise::IndexError, "index out of range");
  return static_cast<uint8_t>(bytes.data[offset]);
}

template <class Text>
Text slice_text(Context& context, Text text, Bound start, Bound stop, Bound step) {
  if (step && *step != 1) return slice_with_step(context, text, start, stop, *step);
  const size_t begin = start ? clamped_offset_of(context, text, *start) : 0;
  const size_t end = stop ? clamped_offset_of(context, text, *stop) : view_of(text).size();
  return part_of(text, begin, end < begin ? begin : end);
}

Str slice_plainly(Context& context, Str text, Bound start, Bound stop, None /*step*/) {
  return slice_text(context, text, start, stop, std::nullopt);
}

template <class Text>
bool starts_with(Text text, Text prefix) {
  const std::string_view whole = view_of(text);
  const std::string_view part = view_of(prefix);
  return whole.size() >= part.size() && std::string_view(whole.begin(), part.size()) == part;
}

template <class Text>
bool ends_with(Text text, Text suffix) {
  return view_of(text).ends_with(view_of(suffix));
}

template <bool to_upper>
Str in_case(Context& context, Str text) {
  char* mapped = context.allocate(text.text.size() + runtime::copy_slack);
  if (runtime::map_western<to_upper>(text.text, mapped)) [[likely]]
    return {{mapped, text.text.size()}, text.known_ascii};
  return with_case_mapped(context, text, to_upper ? runtime::to_upper : runtime::to_lower);
}

bool str_contains(Str text, Str needle) { return runtime::find_bytes(text.text, needle.text) != not_found; }

int64_t int_of_str(Context& context, Str text) { return parse_int(context, text.text); }

int64_t code_point_of(Context& context, Str text) {
  if (text.text.size() == 1) return text.text[0];
  if (text.text.empty() || runtime::sequence_size(text.text[0]) != text.text.size()) [[unlikely]]
    return context.raise(Raise::TypeError);
  size_t offset = 0;
  return runtime::decode_next(text.text, offset);
}

Str same_str(Str text) { return text; }
Bytes utf8_of(Str text) { return {text.text}; }

}  // namespace hot

void declare_hot_strings(Table& table) {
  using namespace hot;
  constexpr std::string_view indexes = "[0, 1, 2, 3, -1, -2, -4, 7, 130, -130, 2**63 - 1, -2**63]";
  constexpr std::string_view steps = "[None, None, 1, 2, -1, -3, 0, 2**63 - 1, -2**63]";
  table.function<str_length>("len(obj, /)").total();
  table.function<bytes_length>("len(obj, /)");
  table.function<str_item>("operator.getitem(a, b, /)").samples("b", indexes);
  table.function<bytes_item>("operator.getitem(a, b, /)").samples("b", indexes);
  table.function<slice_plainly>("native.slice(a, start, stop, step, /)").total();
  table.function<slice_text<Str>>("native.slice(a, start, stop, step, /)").samples("step", steps);
  table.function<slice_text<Bytes>>("native.slice(a, start, stop, step, /)").samples("step", steps);
  table.method<starts_with<Str>>("str.startswith(prefix, /)");
  table.method<starts_with<Bytes>>("bytes.startswith(prefix, /)");
  table.method<ends_with<Str>>("str.endswith(suffix, /)");
  table.method<ends_with<Bytes>>("bytes.endswith(suffix, /)");
  table.method<in_case<true>>("str.upper()").total();
  table.method<in_case<false>>("str.lower()").total();
  table.function<str_contains>("operator.contains(a, b, /)");
  table.function<int_of_str>("int(x, /)").samples("x", integer_samples);
  table.function<code_point_of>("ord(c, /)").rejects_none().samples("c", "['a', 'é', '€', '😀', '', 'ab']");
  table.function<same_str>("str(object='')");
  table.function<same_str>("format(value, /)");
  table.method<utf8_of>("str.encode()");
}

}  // namespace firesteel::python
