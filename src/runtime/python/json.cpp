// json.loads and json.dumps.

#include <algorithm>
#include <charconv>
#include <cmath>

#include "runtime/json/reader.h"
#include "runtime/json/writer.h"
#include "runtime/number/float_text.h"
#include "runtime/python/containers.h"
#include "runtime/python/table.h"
#include "runtime/python/text/repr.h"
#include "runtime/python/text/strings.h"

namespace firesteel::python {

using namespace runtime;

namespace {

// Well short of where CPython raises RecursionError.
constexpr size_t max_depth = 200;

using JsonValue = OneOf<Kind::None, Kind::Bool, Kind::Int, Kind::Float, Kind::Str, Kind::List, Kind::Dict>;

class Decoder {
 public:
  Decoder(Context& context, Str text, bool strict)
      : context_(context),
        text_(text),
        reader_(text.text, {.non_finite_numbers = true, .control_characters = !strict}) {}

  Value read_all() {
    const Value value = read(reader_.next());
    if (!context_.failed() && (reader_.next() != JsonToken::End || !reader_.rest().empty())) return reject();
    return value;
  }

 private:
  // Only the commonest message is the same in all versions.
  Failure reject() {
    const std::string_view text = text_.text;
    if (!text.empty() && (static_cast<int8_t>(text[0]) <= ' ' || text.find_first_of("{[\"-0123456789tfnNI") == 0)) {
      return context_.raise(Raise::JsonDecodeError);
    }
    return context_.raise(Raise::JsonDecodeError, "Expecting value: line 1 column 1 (char 0)");
  }

  [[gnu::always_inline]] Value read(JsonToken token) {
    switch (token) {
      case JsonToken::BeginObject: return read_object();
      case JsonToken::BeginArray: return read_array();
      case JsonToken::String: return string();
      case JsonToken::Integer: return integer();
      case JsonToken::Float: return Value::floating(floating());
      case JsonToken::True: return Value::boolean(true);
      case JsonToken::False: return Value::boolean(false);
      case JsonToken::Null: return Value::none();
      default: return reject();
    }
  }

  [[gnu::always_inline]] Value string() {
    if (!reader_.has_escapes()) return Str{reader_.raw(), text_.known_ascii}.boxed();
    const UnescapedJson unescaped = unescape_json(reader_.raw(), context_.arena());
    return unescaped.had_lone_surrogate ? context_.exit() : Str{unescaped.text}.boxed();
  }

  Value integer() {
    int64_t value = 0;
    const std::string_view raw = reader_.raw();
    return std::from_chars(raw.begin(), raw.end(), value).ec == std::errc() ? Value::integer(value) : context_.exit();
  }

  double floating() const {
    const std::string_view raw = reader_.raw();
    return parse_double(raw).value_or(raw[0] == 'N' ? NAN : raw[0] == '-' ? -HUGE_VAL : HUGE_VAL);
  }

  Value read_array() {
    if (reader_.depth() > max_depth) return context_.exit();
    List* list = List::make(context_, 4);
    for (JsonToken token{}; !context_.failed() && (token = reader_.next()) != JsonToken::EndArray;) {
      list->append(context_, read(token));
    }
    return Value::object(list);
  }

  Value read_object() {
    if (reader_.depth() > max_depth) return context_.exit();
    Dict* dict = Dict::make(context_, 8);
    for (JsonToken token{}; !context_.failed() && (token = reader_.next()) != JsonToken::EndObject;) {
      if (token != JsonToken::Key) return reject();
      const Value key = string();
      if (context_.failed()) break;
      const Value value = read(reader_.next());
      if (!context_.failed()) dict->set(context_, Str::from(key), value);
    }
    return Value::object(dict);
  }

  Context& context_;
  Str text_;
  JsonReader reader_;
};

JsonValue loads(Context& context, Str text, bool strict) { return Decoder(context, text, strict).read_all(); }

JsonValue loads_bytes(Context& context, Bytes bytes) {
  const std::string_view data = bytes.data;
  const bool is_plain_utf8 =
      is_valid_utf8(data) && !data.starts_with("\uFEFF") && data.substr(0, 4).find('\0') == not_found;
  return is_plain_utf8 ? loads(context, {data}, true) : context.exit();
}

struct Style {
  bool only_ascii;
  bool sort_keys;
  bool others_as_str;
  std::optional<int64_t> indent;
  std::string_view after_item;
  std::string_view after_key;
};

class Encoder {
 public:
  Encoder(Context& context, const Style& style) : context_(context), style_(style), out_(context.arena(), 128) {}

  Str text() const { return {out_.view()}; }

  void write(Value value) {
    if (value.is(Kind::Str)) return write_string(Str::from(value));
    if (value.is(scalar_kinds)) return write_scalar(value);
    if (value.is(Kind::List | Kind::Tuple)) {
      const std::span<const Value> items = items_of(value);
      return write_each("[]", items.size(), [&](size_t i) { write(items[i]); });
    }
    if (value.is(Kind::Dict)) return write_dict(value.as<Dict>().entries());
    if (style_.others_as_str) return write_string(str_of(context_, value));
    context_.raise(Raise::TypeError);
  }

 private:
  static constexpr KindSet scalar_kinds = number_kinds | Kind::None | Kind::BigInt;

  void write_string(Str text) { append_json_string(out_, text.text, {.only_ascii = style_.only_ascii}); }

  void write_scalar(Value value) {
    if (value.is(Kind::None)) return out_.append("null");
    if (value.is(Kind::Bool)) return out_.append(value.payload != 0 ? "true" : "false");
    if (!value.is(Kind::Float) || std::isfinite(value.as_float())) return append_repr(context_, value, out_);
    out_.append(std::isnan(value.as_float()) ? "NaN" : value.as_float() > 0 ? "Infinity" : "-Infinity");
  }

  void break_line() {
    if (!style_.indent) return;
    out_.append('\n');
    for (size_t level = 0; level < depth_; ++level) out_.append_repeated(' ', std::max<int64_t>(*style_.indent, 0));
  }

  void write_each(std::string_view brackets, size_t count, auto write_one) {
    if (count == 0) return out_.append(brackets);
    if (++depth_ > max_depth) context_.exit();
    out_.append(brackets[0]);
    for (size_t i = 0; i < count && !context_.failed(); ++i) {
      if (i > 0) out_.append(style_.after_item);
      break_line();
      write_one(i);
    }
    --depth_;
    break_line();
    out_.append(brackets[1]);
  }

  std::span<const Dict::Entry> sorted(std::span<const Dict::Entry> entries) {
    const auto all_are = [&](Kind kind) {
      return std::ranges::all_of(entries, [&](const Dict::Entry& entry) { return entry.key.is(kind); });
    };
    if (!all_are(Kind::Str) && !all_are(Kind::Int)) return context_.exit();
    const std::span copy(context_.allocate_array<Dict::Entry>(entries.size()), entries.size());
    std::ranges::copy(entries, copy.begin());
    std::ranges::sort(
        copy, [&](Value a, Value b) { return compare(context_, a, b, "<") == Order::Less; }, &Dict::Entry::key);
    return copy;
  }

  void write_key(Value key) {
    if (key.is(Kind::Str)) return write_string(Str::from(key));
    out_.append('"');
    key.is(scalar_kinds) ? write_scalar(key) : void(context_.raise(Raise::TypeError));
    out_.append('"');
  }

  void write_dict(std::span<const Dict::Entry> entries) {
    if (style_.sort_keys && entries.size() > 1) entries = sorted(entries);
    write_each("{}", entries.size(), [&](size_t i) {
      write_key(entries[i].key);
      out_.append(style_.after_key);
      if (!context_.failed()) write(entries[i].value);
    });
  }

  Context& context_;
  const Style& style_;
  TextBuilder out_;
  size_t depth_ = 0;
};

Str dumps(Context& context, Value value, bool only_ascii, bool sort_keys, bool others_as_str,
          std::optional<int64_t> indent, Str after_item, Str after_key) {
  if (indent) context.check_size(std::max<int64_t>(*indent, 0));
  const Style style{only_ascii, sort_keys, others_as_str, indent, after_item.text, after_key.text};
  Encoder encoder(context, style);
  encoder.write(value);
  return encoder.text();
}

}  // namespace

void declare_json(Table& table) {
  table.function<loads>("json.loads(s, *, strict=True)")
      .rejects_none()
      .samples(
          "s",
          R"(['{"a": [1, -0, 2.5e3, null], "a": {"b": true}}', '"\\u00e9\\n"', ' [NaN] ', '[1,]', '', 'x', '1 2', '"\t"'])");
  table.function<loads_bytes>("json.loads(s)").samples("s", R"([b'[1]', b'"\xc3\xa9"', b'\xff', b'1\x00'])");
  table.function<dumps>("native.to_json(obj, only_ascii, sort_keys, others_as_str, indent, after_item, after_key, /)");
}

}  // namespace firesteel::python
