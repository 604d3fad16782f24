// What loops over the characters of a text do with each, and the buffer that they are joined in.

#include "runtime/python/text/characters.h"

#include "runtime/python/table.h"
#include "runtime/python/text/number_parsing.h"
#include "runtime/python/text/strings.h"

namespace firesteel::python {
namespace hot {

using namespace runtime;

using Predicate = bool (*)(char32_t);
using BufferPointer = OneOf<Kind::Prepared>;

template <Predicate ascii, Predicate any>
bool is_all(Context& context, Str text) {
  return text.text.size() == 1 ? ascii(text.text[0] & 0x7F) : consists_of(context, text, any);
}

// int() of one character. That it is below ten spares the sums that follow their checks for overflow.
int64_t digit_of(Context& context, Str character) {
  const auto digit = static_cast<uint8_t>(character.text[0] - '0');
  if (digit < 10) [[likely]]
    return digit;
  return parse_int(context, character.text) & 15;
}

// Stands in for a list of texts that is only appended to and joined. Each item is followed by the separator.
struct TextBuffer {
  TextBuilder text;
  bool is_ascii;
};

BufferPointer text_buffer(Context& context) {
  constexpr size_t usual_size = 192;
  return Value::pointer(Kind::Prepared, context.make<TextBuffer>(TextBuilder(context.arena(), usual_size), true));
}

void append_text(BufferPointer pointer, Str item, Str separator) {
  auto& buffer = pointer.as<TextBuffer>();
  const size_t size = item.text.size() + separator.text.size();
  char* const start = buffer.text.reserve(size + copy_slack);
  buffer.text.commit(size);
  buffer.is_ascii &= item.known_ascii;
  if (item.text.size() == 1) {
    *start = item.text[0];
  } else {
    copy_over(start, item.text);
  }
  copy_bytes(start + item.text.size(), separator.text.data(), separator.text.size());
}

Str joined_text(BufferPointer pointer, Str separator) {
  const auto& buffer = pointer.as<const TextBuffer>();
  const std::string_view all = buffer.text.view();
  return {{all.data(), all.size() - std::min(all.size(), separator.text.size())},
          buffer.is_ascii && separator.known_ascii};
}

}  // namespace hot

void declare_hot_characters(Table& table) {
  using namespace hot;
  table.method<is_all<is_ascii_letter, is_alpha>>("str.isalpha()").total();
  table.method<is_all<is_ascii_alnum, is_alnum>>("str.isalnum()").total();
  table.method<is_all<is_ascii_digit, is_decimal>>("str.isdecimal()").total();
  table.method<is_all<is_ascii_digit, is_digit>>("str.isdigit()").total();
  table.method<is_all<is_ascii_digit, is_numeric>>("str.isnumeric()").total();
  table.method<is_all<is_space, is_space>>("str.isspace()").total();
  table.function<digit_of>("native.digit_of(character)");
  table.function<text_buffer>("native.text_buffer()").only_allocates();
  table.function<append_text>("native.append_text(buffer, item, separator)").mutates();
  table.function<joined_text>("native.joined_text(buffer, separator)");
}

}  // namespace firesteel::python
