// The operators and methods of str and bytes that make text longer, or rebuild it character by character.

#include <algorithm>

#include "runtime/python/containers.h"
#include "runtime/python/table.h"
#include "runtime/python/text/characters.h"
#include "runtime/python/text/positions.h"
#include "runtime/text/text_builder.h"

namespace firesteel::python {

using namespace runtime;

namespace {

void append_repeated(TextBuilder& out, std::string_view text, size_t count) {
  size_t size = 0;
  if (__builtin_mul_overflow(text.size(), count, &size)) throw RowTooLarge();
  if (text.size() == 1) return out.append_repeated(text[0], count);
  char* start = out.extend(size);
  for (size_t at = 0; at < size; at += text.size()) copy_bytes(start + at, text.data(), text.size());
}

template <class Text>
Text add(Context& context, Text a, Text b) {
  const std::string_view left = view_of(a);
  const std::string_view right = view_of(b);
  char* bytes = context.allocate(left.size() + right.size() + copy_slack);
  copy_over(copy_over(bytes, left), right);
  return make_text<Text>({bytes, left.size() + right.size()}, is_narrow(a) && is_narrow(b));
}

Never add_to_str(Context& context, Str /*text*/, Among<(number_kinds | Kind::None).bits()> other) {
  return raise_with(context, Raise::TypeError, {"can only concatenate str (not \"", type_name(other), "\") to str"});
}

template <class Text>
Text repeat(Context& context, Text text, int64_t count) {
  TextBuilder out(context.arena(), 0);
  append_repeated(out, view_of(text), std::max<int64_t>(count, 0));
  return make_text<Text>(out.view(), is_narrow(text));
}

template <class Text>
Text repeat_reflected(Context& context, int64_t count, Text text) {
  return repeat(context, text, count);
}

template <class Text>
Text join(Context& context, Text separator, Iterable iterable) {
  const std::span<const Value> items = elements_of(context, iterable);
  const std::string_view glue = view_of(separator);
  size_t size = 0;
  bool narrow = is_narrow(separator);
  for (const Value& item : items) {
    if (!item.is(Text::kind)) return context.raise(Raise::TypeError);
    size += view_of(Text::from(item)).size() + glue.size();
    narrow &= is_narrow(Text::from(item));
  }
  char* const start = context.allocate(size + copy_slack);
  char* next = start;
  for (const Value& item : items) {
    next = copy_over(copy_over(next, view_of(Text::from(item))), glue);
  }
  return make_text<Text>({start, items.empty() ? 0 : size - glue.size()}, narrow);
}

enum class Justify : uint8_t { Left, Right, Center };

template <class Text, Justify justify>
Text pad(Context& context, Text text, int64_t width, Text fill) {
  if (length_of(context, fill) != 1) return context.raise(Raise::TypeError);
  const auto length = static_cast<int64_t>(length_of(context, text));
  if (width <= length) return text;
  context.check_size(width);
  const int64_t spare = width - length;
  const int64_t before = justify == Justify::Left    ? 0
                         : justify == Justify::Right ? spare
                                                     : spare / 2 + (spare & width & 1);
  TextBuilder out(context.arena(), view_of(text).size() + spare * view_of(fill).size());
  append_repeated(out, view_of(fill), before);
  out.append(view_of(text));
  append_repeated(out, view_of(fill), spare - before);
  return make_text<Text>(out.view(), is_narrow(text) && is_narrow(fill));
}

Str zero_fill(Context& context, Str text, int64_t width) {
  const auto length = static_cast<int64_t>(length_of(context, text));
  if (width <= length) return text;
  const size_t sign = text.text.starts_with('-') || text.text.starts_with('+') ? 1 : 0;
  TextBuilder out(context.arena(), text.text.size() + (width - length));
  out.append(text.text.substr(0, sign));
  out.append_repeated('0', width - length);
  out.append(text.text.substr(sign));
  return {out.view(), text.known_ascii};
}

Str expand_tabs(Context& context, Str text, int64_t tab_size) {
  if (tab_size != static_cast<int32_t>(tab_size)) return context.exit();
  TextBuilder out(context.arena(), text.text.size());
  int64_t column = 0;
  for (const char byte : text.text) {
    if (byte != '\t') {
      out.append(byte);
      column = byte == '\n' || byte == '\r' ? 0 : column + (is_continuation_byte(byte) ? 0 : 1);
    } else if (tab_size > 0) {
      out.append_repeated(' ', tab_size - column % tab_size);
      column = 0;
    }
  }
  return {out.view(), text.known_ascii};
}

Str character(Context& context, int64_t code) {
  if (!is_character(code)) return context.exit();
  char* bytes = context.allocate(4);
  return {{bytes, encode_utf8(code, bytes)}, code < 0x80};
}

}  // namespace

void declare_joining(Table& table) {
  constexpr std::string_view counts = "[-1, 0, 1, 2, 5, 8, 13]";
  constexpr std::string_view fills = "[' ', '0', 'é', '😀', '', 'ab']";
  table.function<add<Str>>("operator.add(a, b, /)").total();
  table.function<add<Bytes>>("operator.add(a, b, /)");
  table.function<add_to_str>("operator.add(a, b, /)");
  table.function<repeat<Str>>("operator.mul(a, b, /)").samples("b", counts);
  table.function<repeat<Bytes>>("operator.mul(a, b, /)").samples("b", counts);
  table.function<repeat_reflected<Str>>("operator.mul(a, b, /)").samples("a", counts);
  table.function<repeat_reflected<Bytes>>("operator.mul(a, b, /)").samples("a", counts);
  table.method<join<Str>>("str.join(iterable, /)").rejects_none();
  table.method<join<Bytes>>("bytes.join(iterable, /)").rejects_none();
  for (Entry* entry : {&table.method<pad<Str, Justify::Left>>("str.ljust(width, fillchar=' ', /)"),
                       &table.method<pad<Str, Justify::Right>>("str.rjust(width, fillchar=' ', /)"),
                       &table.method<pad<Str, Justify::Center>>("str.center(width, fillchar=' ', /)")}) {
    entry->samples("width", counts).samples("fillchar", fills);
  }
  table.method<pad<Bytes, Justify::Left>>("bytes.ljust(width, fillchar=b' ', /)").samples("width", counts);
  table.method<pad<Bytes, Justify::Right>>("bytes.rjust(width, fillchar=b' ', /)").samples("width", counts);
  table.method<zero_fill>("str.zfill(width, /)").samples("width", counts);
  table.method<expand_tabs>("str.expandtabs(tabsize=8)").samples("tabsize", counts);
  table.function<character>("chr(i, /)").samples("i", "[0, 65, 233, 0x20AC, 0xD800, 0x1F600, 0x110000, -1]");
}

}  // namespace firesteel::python
