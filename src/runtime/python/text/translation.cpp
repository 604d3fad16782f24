// str.translate and its tables.

#include "runtime/python/text/translation.h"

#include <numeric>

#include "runtime/python/table.h"
#include "runtime/python/text/characters.h"
#include "runtime/python/text/positions.h"

namespace firesteel::python {

using namespace runtime;

namespace {

Str translate(Context& context, Str text, const Dict& table) {
  if (table.type == Dict::Class::DefaultDict || table.type == Dict::Class::Counter) return context.exit();
  TextBuilder out(context.arena(), text.text.size());
  for (const char32_t c : CodePoints(text.text)) {
    const Value* found = table.find(context, Value::integer(c));
    if (found == nullptr) {
      out.append_code_point(c);
    } else if (found->is(Kind::Str)) {
      out.append(Str::from(*found).text);
    } else if (found->is(Kind::Int) && is_character(found->as_int())) {
      out.append_code_point(found->as_int());
    } else if (!found->is(Kind::None)) {
      return context.exit();
    }
  }
  return {out.view()};
}

Str translate_ascii(Context& context, Str text, OneOf<Kind::Prepared> prepared) {
  const auto& translation = prepared.as<const AsciiTranslation>();
  if (!translation.leaves_others && !classified(text).known_ascii) return translate(context, text, *translation.table);
  char* const start = context.allocate(text.text.size());
  char* next = start;
  for (const uint8_t byte : text.text) {
    const uint8_t becomes = translation.becomes[byte & 0x7F];
    *next = static_cast<char>(byte < 0x80 ? becomes : byte);
    next += (~becomes | byte) >> 7 & 1;
  }
  return {{start, next}, text.known_ascii};
}

Dict* table_from_strings(Context& context, Str from, Str to, Str removed) {
  if (length_of(context, from) != length_of(context, to)) return context.raise(Raise::ValueError);
  Dict* table = Dict::make(context, from.text.size() + removed.text.size());
  size_t at = 0;
  for (const char32_t c : CodePoints(from.text)) {
    table->set(context, Value::integer(c), Value::integer(decode_next(to.text, at)));
  }
  for (const char32_t c : CodePoints(removed.text)) table->set(context, Value::integer(c), Value::none());
  return table;
}

Dict* table_from_dict(Context& context, const Dict& changes) {
  if (changes.type != Dict::Class::Dict) return context.exit();
  Dict* table = Dict::make(context, changes.size());
  for (const Dict::Entry& entry : changes.entries()) {
    Value key = entry.key;
    if (key.is(Kind::Str) && length_of(context, Str::from(key)) == 1) {
      key = Value::integer(*CodePoints(Str::from(key).text).begin());
    }
    if (!key.is(Kind::Int)) return context.exit();
    table->set(context, key, entry.value);
  }
  return table;
}

}  // namespace

std::optional<AsciiTranslation> AsciiTranslation::of(const Dict& table) {
  if (table.type != Dict::Class::Dict) return std::nullopt;
  AsciiTranslation translation{.table = &table, .leaves_others = true};
  std::iota(translation.becomes.begin(), translation.becomes.end(), 0);
  for (const auto& [key, value, hash] : table.entries()) {
    if (!key.is(Kind::Int)) return std::nullopt;
    if (key.payload >= translation.becomes.size()) {
      translation.leaves_others = false;
    } else if (value.is(Kind::None) || (value.is(Kind::Str) && Str::from(value).text.empty())) {
      translation.becomes[key.payload] = removed;
    } else if (value.is(Kind::Str) && Str::from(value).text.size() == 1) {
      translation.becomes[key.payload] = Str::from(value).text[0];
    } else if (value.is(Kind::Int) && value.payload < removed) {
      translation.becomes[key.payload] = static_cast<uint8_t>(value.payload);
    } else {
      return std::nullopt;
    }
  }
  return translation;
}

void declare_translation(Table& table) {
  table.method<translate>("str.translate(table, /)").samples("table", "[{97: 'xy', 98: None, 233: 101, 32: 0x1F600}]");
  table.function<table_from_strings>("str.maketrans(x, y, z='', /)");
  table.function<table_from_dict>("str.maketrans(x, /)").samples("x", "[{'a': 'b', 'é': None, 32: 95}, {'ab': 1}]");
  table.function<translate_ascii>("native.translate_ascii(text, translation)");
}

}  // namespace firesteel::python
