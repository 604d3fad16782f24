#include "runtime/python/text/repr.h"

#include <cmath>

#include "runtime/number/float_text.h"
#include "runtime/number/integer_text.h"
#include "runtime/python/containers.h"
#include "runtime/python/set.h"
#include "runtime/python/table.h"
#include "runtime/python/text/characters.h"
#include "runtime/python/text/strings.h"
#include "runtime/text/binary_text.h"

namespace firesteel::python {

using namespace runtime;

namespace {

constexpr int max_depth = 100;

char quote_for(std::string_view text) {
  return text.find('\'') != not_found && text.find('"') == not_found ? '"' : '\'';
}

void append_hex_escape(TextBuilder& out, char32_t c) {
  out.append(c < 0x100 ? "\\x" : c < 0x10000 ? "\\u" : "\\U");
  for (int shift = c < 0x100 ? 4 : c < 0x10000 ? 12 : 28; shift >= 0; shift -= 4) {
    out.append(lower_hex_digits[(c >> shift) & 15]);
  }
}

// Escapes all that is not printable ASCII.
void append_escaped(TextBuilder& out, char32_t c, char quote) {
  switch (c) {
    case '\\': return out.append("\\\\");
    case '\t': return out.append("\\t");
    case '\n': return out.append("\\n");
    case '\r': return out.append("\\r");
    default: break;
  }
  if (c < ' ' || c > '~') return append_hex_escape(out, c);
  if (static_cast<char>(c) == quote) out.append('\\');
  out.append(static_cast<char>(c));
}

class ReprWriter {
 public:
  ReprWriter(Context& context, TextBuilder& out) : context_(context), out_(out) {}

  void write(Value value) {
    switch (value.kind()) {
      case Kind::None: return out_.append("None");
      case Kind::Bool: return out_.append(value.payload != 0 ? "True" : "False");
      case Kind::Int: return append_integer(out_, value.as_int());
      case Kind::Float: return append_float_repr(out_, value.as_float());
      case Kind::Str: return write_str(Str::from(value));
      case Kind::Bytes: return write_bytes(Bytes::from(value).data);
      case Kind::Tuple: return write_tuple(value.as<Tuple>());
      case Kind::List: return write_items("[", value.as<List>().view(), "]");
      case Kind::Dict: return write_dict(value.as<Dict>());
      case Kind::Set: return write_set(value);
      default: break;
    }
    const auto hook = hooks_of(value.kind()).repr;
    hook != nullptr ? hook(context_, value, out_) : give_up();
  }

 private:
  void give_up() { context_.exit("the text of such an object"); }

  void write_str(Str text) {
    if (!require_settled(context_, text)) return;
    const char quote = quote_for(text.text);
    out_.append(quote);
    for (const char32_t c : CodePoints(text.text)) {
      c >= 0x80 && is_printable(c) ? out_.append_code_point(c) : append_escaped(out_, c, quote);
    }
    out_.append(quote);
  }

  void write_bytes(std::string_view bytes) {
    const char quote = quote_for(bytes);
    out_.append('b');
    out_.append(quote);
    for (const uint8_t byte : bytes) append_escaped(out_, byte, quote);
    out_.append(quote);
  }

  void write_each(std::string_view opening, size_t count, std::string_view closing, auto write_one) {
    if (++depth_ > max_depth) return give_up();
    out_.append(opening);
    for (size_t i = 0; i < count && !context_.failed(); ++i) {
      if (i > 0) out_.append(", ");
      write_one(i);
    }
    out_.append(closing);
    --depth_;
  }

  void write_items(std::string_view opening, std::span<const Value> items, std::string_view closing) {
    write_each(opening, items.size(), closing, [&](size_t i) { write(items[i]); });
  }

  void write_tuple(const Tuple& tuple) {
    if (tuple.shape == nullptr) return write_items("(", tuple.view(), tuple.size == 1 ? ",)" : ")");
    if (tuple.shape->fields.size() != tuple.size) return give_up();
    out_.append(tuple.shape->class_name);
    write_each("(", tuple.size, ")", [&](size_t i) {
      out_.append(tuple.shape->fields[i]);
      out_.append('=');
      write(tuple.items[i]);
    });
  }

  void write_dict(const Dict& dict) {
    if (dict.type != Dict::Class::Dict) return give_up();
    write_each("{", dict.size(), "}", [&](size_t i) {
      write(dict.entries()[i].key);
      out_.append(": ");
      write(dict.entries()[i].value);
    });
  }

  void write_set(Value set) {
    const bool frozen = set.as<Set>().frozen;
    const std::span<const Value> items = elements_of(context_, set);
    if (items.empty()) return out_.append(frozen ? "frozenset()" : "set()");
    write_items(frozen ? "frozenset({" : "{", items, frozen ? "})" : "}");
  }

  Context& context_;
  TextBuilder& out_;
  int depth_ = 0;
};

Str str_of_int(Context& context, OneOf<Kind::Int> value) { return ascii_str(integer_text(context, value.as_int())); }

template <int base>
Str in_base(Context& context, int64_t value) {
  TextBuilder out(context.arena());
  if (value < 0) out.append('-');
  out.append(base == 16 ? "0x" : base == 8 ? "0o" : "0b");
  append_unsigned(out, magnitude(value), base);
  return ascii_str(out.view());
}

}  // namespace

void append_float_repr(TextBuilder& out, double value) {
  if (std::isnan(value)) return out.append("nan");
  if (std::signbit(value)) out.append('-');
  if (std::isinf(value)) return out.append("inf");
  const ShortestDigits number = shortest_digits(value);
  if (number.exponent >= -4 && number.exponent < 16) return append_positional(out, number);
  out.append(number.digits()[0]);
  if (number.size > 1) out.append('.');
  out.append(number.digits().substr(1));
  out.append(number.exponent < 0 ? "e-" : "e+");
  append_zero_padded(out, magnitude(number.exponent), 2);
}

void append_repr(Context& context, Value value, TextBuilder& out) { ReprWriter(context, out).write(value); }

void append_str(Context& context, Value value, TextBuilder& out) {
  if (value.is(Kind::Str)) return out.append(Str::from(value).text);
  if (value.is(Kind::Exception) && value.as<Exception>().message) return out.append(*value.as<Exception>().message);
  const auto hook = value.is(number_kinds) ? nullptr : hooks_of(value.kind()).str;
  hook != nullptr ? hook(context, value, out) : append_repr(context, value, out);
}

Str repr_of(Context& context, Value value) {
  TextBuilder out(context.arena());
  append_repr(context, value, out);
  return {out.view(), value.is(number_kinds)};
}

Str str_of(Context& context, Value value) {
  if (value.is(Kind::Str)) return Str::from(value);
  TextBuilder out(context.arena());
  append_str(context, value, out);
  return {out.view(), value.is(number_kinds)};
}

Str ascii_of(Context& context, Value value) {
  const std::string_view text = repr_of(context, value).text;
  TextBuilder out(context.arena(), text.size());
  for (const char32_t c : CodePoints(text)) c < 0x80 ? out.append(static_cast<char>(c)) : append_hex_escape(out, c);
  return ascii_str(out.view());
}

void declare_repr(Table& table) {
  table.function<str_of_int>("str(object)").total();
  table.function<str_of>("str(object)");
  table.function<str_of_int>("format(value, /)").total();
  table.function<repr_of>("repr(obj, /)");
  table.function<ascii_of>("ascii(obj, /)");
  table.function<in_base<16>>("hex(number, /)").rejects_none();
  table.function<in_base<8>>("oct(number, /)").rejects_none();
  table.function<in_base<2>>("bin(number, /)").rejects_none();
}

}  // namespace firesteel::python
