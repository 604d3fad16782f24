// json.loads.

#include <algorithm>
#include <charconv>
#include <cmath>

#include "runtime/json/reader.h"
#include "runtime/number/float_text.h"
#include "runtime/python/containers.h"
#include "runtime/python/json_needs.h"
#include "runtime/python/table.h"
#include "runtime/python/text/strings.h"
#include "runtime/text/ascii.h"

namespace firesteel::python {

using namespace runtime;

namespace {

using JsonValue = OneOf<Kind::None, Kind::Bool, Kind::Int, Kind::Float, Kind::Str, Kind::List, Kind::Dict>;

// Takes the plainest forms of values from a text. A function that does not find one takes nothing but spaces.
struct Cursor {
  // The next byte that is not a space, or zero at the end.
  [[gnu::always_inline]] char peek() {
    for (; at != end; ++at) {
      if (*at > ' ' || (*at != ' ' && *at != '\n' && *at != '\t' && *at != '\r')) return *at;
    }
    return 0;
  }

  [[gnu::always_inline]] bool take(char wanted) {
    if (peek() != wanted) return false;
    ++at;
    return true;
  }

  // With no escape or control character.
  [[gnu::always_inline]] bool take_string() {
    for (const char* next = at + 1; next < end; next += 16) {
      const Window<16> window({next, end});
      const auto& bytes = window.bytes();
      const uint64_t special = window.where((bytes == '"') | (bytes == '\\') | (bytes < ' '));
      if (special == 0) continue;
      next += std::countr_zero(special);
      if (*next != '"') return false;
      at = next + 1;
      return true;
    }
    return false;
  }

  // A short one, with no exponent.
  [[gnu::always_inline]] JsonToken take_number() {
    const char* const start = at + (*at == '-' ? 1 : 0);
    const Window<16> window({start, end});
    const uint64_t digits = window.where(window.bytes() - '0' < 10);
    size_t size = std::countr_one(digits);
    if (size == 0 || (size > 1 && *start == '0')) return JsonToken::Invalid;
    const bool has_fraction = (digits >> size & 2) != 0 && start[size] == '.';
    if (has_fraction) size += 1 + std::countr_one(digits >> (size + 1));
    if (size >= 15 || (start + size != end && (start[size] | 0x20) == 'e')) return JsonToken::Invalid;
    at = start + size;
    return has_fraction ? JsonToken::Float : JsonToken::Integer;
  }

  [[gnu::always_inline]] JsonToken take_word(std::string_view word, JsonToken token) {
    if (!std::string_view(at, end).starts_with(word)) return JsonToken::Invalid;
    at += word.size();
    return token;
  }

  [[gnu::always_inline]] JsonToken take_scalar(char first) {
    if (first == '"') return take_string() ? JsonToken::String : JsonToken::Invalid;
    if (first == '-' || is_ascii_digit(first)) return take_number();
    if (first == 't') return take_word("true", JsonToken::True);
    return first == 'f' ? take_word("false", JsonToken::False) : take_word("null", JsonToken::Null);
  }

  const char* at;
  const char* end;
};

// The end of a valid value that is plain throughout, or else null.
const char* skip_plain_value(Cursor text, size_t most_depth) {
  uint64_t are_objects = 0;  // a bit for each open container, the innermost lowest
  size_t depth = 0;
  while (true) {
    if ((are_objects & 1) != 0 && (text.peek() != '"' || !text.take_string() || !text.take(':'))) return nullptr;
    const char first = text.peek();
    if (first == '{' || first == '[') {
      if (depth == most_depth) return nullptr;
      ++text.at;
      if (!text.take(first == '{' ? '}' : ']')) {
        are_objects = are_objects << 1 | (first == '{' ? 1 : 0);
        ++depth;
        continue;
      }
    } else if (text.take_scalar(first) == JsonToken::Invalid) {
      return nullptr;
    }
    for (; depth > 0 && !text.take(','); --depth, are_objects >>= 1) {
      if (!text.take((are_objects & 1) != 0 ? '}' : ']')) return nullptr;
    }
    if (depth == 0) return text.at;
  }
}

// Null `needs` stand for the whole value.
class Decoder {
 public:
  Decoder(Context& context, Str text, bool strict)
      : context_(context), text_(text), cursor_{text.text.begin(), text.text.end()}, strict_(strict) {}

  Value read_all(const JsonNeeds* needs) {
    const Value value = read(needs);
    cursor_.peek();
    return context_.failed() || cursor_.at == cursor_.end ? value : reject();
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

  Value read(const JsonNeeds* needs) {
    const char first = cursor_.peek();
    if (first != '{' && first != '[') return read_scalar(first);
    if (depth_ == max_json_depth) return context_.exit();
    if (needs != nullptr && (needs->is_whole || (first == '{' && needs->are_objects_whole))) needs = nullptr;
    ++cursor_.at;
    ++depth_;
    const Value value = first == '{' ? read_object(needs) : read_array(needs);
    --depth_;
    return value;
  }

  void skip() {
    constexpr size_t most_depth = 63;
    if (const char* end = skip_plain_value(cursor_, std::min(most_depth, max_json_depth - depth_))) {
      cursor_.at = end;
    } else {
      read(nullptr);
    }
  }

  [[gnu::always_inline]] Value read_scalar(char first) {
    const char* start = cursor_.at;
    const JsonToken token = cursor_.take_scalar(first);
    if (token == JsonToken::String) return Str{{start + 1, cursor_.at - 1}, text_.known_ascii}.boxed();
    return token == JsonToken::Invalid ? read_unusual_scalar() : value_of(token, {start, cursor_.at});
  }

  [[gnu::noinline]] Value read_unusual_scalar() {
    JsonReader reader({cursor_.at, cursor_.end}, {.non_finite_numbers = true, .control_characters = !strict_});
    const JsonToken token = reader.next();
    cursor_.at = reader.rest().data();
    if (token != JsonToken::String) return value_of(token, reader.raw());
    const UnescapedJson unescaped = unescape_json(reader.raw(), context_.arena());
    return unescaped.had_lone_surrogate ? context_.exit() : Str{unescaped.text}.boxed();
  }

  Value value_of(JsonToken token, std::string_view raw) {
    switch (token) {
      case JsonToken::Integer: {
        int64_t value = 0;
        const bool fits = std::from_chars(raw.begin(), raw.end(), value).ec == std::errc();
        return fits ? Value::integer(value) : context_.exit();
      }
      case JsonToken::Float:
        return Value::floating(parse_double(raw).value_or(raw[0] == 'N' ? NAN : raw[0] == '-' ? -HUGE_VAL : HUGE_VAL));
      case JsonToken::True: return Value::boolean(true);
      case JsonToken::False: return Value::boolean(false);
      case JsonToken::Null: return Value::none();
      default: return reject();
    }
  }

  [[gnu::always_inline]] void read_each(char closing, auto read_one) {
    if (cursor_.take(closing)) return;
    do {
      read_one();
      if (context_.failed()) return;
    } while (cursor_.take(','));
    if (!cursor_.take(closing)) reject();
  }

  Value read_array(const JsonNeeds* needs) {
    List* list = List::make(context_, 8);
    read_each(']', [&] {
      if (needs != nullptr && needs->elements.empty()) return skip();
      list->append(context_, read(needs != nullptr ? needs->elements.data() : nullptr));
    });
    return Value::object(list);
  }

  Value read_object(const JsonNeeds* needs) {
    Dict* dict = Dict::make(context_, needs != nullptr ? needs->members.size() : 8);
    read_each('}', [&] { read_member(*dict, needs); });
    return Value::object(dict);
  }

  [[gnu::always_inline]] void read_member(Dict& dict, const JsonNeeds* needs) {
    if (cursor_.peek() != '"') return void(reject());
    const Str key = Str::from(read_scalar('"'));
    if (context_.failed()) return;
    if (!cursor_.take(':')) return void(reject());
    if (needs != nullptr) {
      const auto member =
          std::ranges::find_if(needs->members, [&](auto& each) { return same_bytes(each.key, key.text); });
      if (member == needs->members.end()) return skip();
      needs = &*member;
    }
    const Value value = read(needs);
    if (!context_.failed()) dict.set(context_, key, value);
  }

  Context& context_;
  Str text_;
  Cursor cursor_;
  bool strict_;
  size_t depth_ = 0;
};

JsonValue loads(Context& context, Str text, bool strict) { return Decoder(context, text, strict).read_all(nullptr); }

JsonValue loads_parts(Context& context, Str text, bool strict, OneOf<Kind::Prepared> needs) {
  return Decoder(context, text, strict).read_all(&needs.as<const JsonNeeds>());
}

JsonValue loads_bytes(Context& context, Bytes bytes) {
  const std::string_view data = bytes.data;
  const bool is_plain_utf8 =
      is_valid_utf8(data) && !data.starts_with("\uFEFF") && data.substr(0, 4).find('\0') == not_found;
  return is_plain_utf8 ? loads(context, {data}, true) : context.exit();
}

}  // namespace

void declare_json_decoding(Table& table) {
  table.function<loads>("json.loads(s, *, strict=True)")
      .rejects_none()
      .samples(
          "s",
          R"(['{"a": [1, -0, 2.5e3, null], "a": {"b": true}}', '"\\u00e9\\n"', ' [NaN] ', '[1,]', '', 'x', '1 2', '"\t"'])");
  table.function<loads_bytes>("json.loads(s)").samples("s", R"([b'[1]', b'"\xc3\xa9"', b'\xff', b'1\x00'])");
  table.function<loads_parts>("native.json_parts(s, strict, needs)");
}

}  // namespace firesteel::python
