#include "runtime/python/text/strings.h"

#include "runtime/number/integer_text.h"
#include "runtime/python/text/characters.h"

namespace firesteel::python {

using namespace runtime;

std::string_view concatenate(Context& context, std::initializer_list<std::string_view> parts) {
  size_t size = 0;
  for (const std::string_view part : parts) size += part.size();
  TextBuilder out(context.arena(), size);
  for (const std::string_view part : parts) out.append(part);
  return out.view();
}

std::string_view integer_text(Context& context, int64_t value) {
  TextBuilder out(context.arena(), 20);
  append_integer(out, value);
  return out.view();
}

bool consists_of(Context& context, const Str& text, bool (*test)(char32_t)) {
  for (const char32_t c : CodePoints(text.text)) {
    if (!is_settled(c)) return context.exit();
    if (!test(c)) return false;
  }
  return !text.text.empty();
}

Str with_case_mapped(Context& context, const Str& text, std::string_view (*map)(std::string_view, Arena&)) {
  return require_settled(context, text) ? Str{map(text.text, context.arena()), text.known_ascii} : Str{};
}

bool require_settled(Context& context, const Str& text) {
  if (text.known_ascii || is_settled(text.text)) return true;
  context.exit("a character whose properties depend on the version of Unicode");
  return false;
}

}  // namespace firesteel::python
