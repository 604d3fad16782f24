#include "runtime/json/reader.h"

#include <algorithm>

#include "runtime/text/ascii.h"
#include "runtime/text/text_builder.h"

namespace firesteel::runtime {
namespace {

// Marks at least the first byte of `word` that is below `limit`, and none before it.
constexpr uint64_t bytes_below(uint64_t word, uint8_t limit) {
  return (word - 0x0101010101010101U * limit) & ~word & high_bit_of_each_byte;
}
constexpr uint64_t bytes_equal(uint64_t word, char byte) { return bytes_below(word ^ (0x0101010101010101U * byte), 1); }

// The next quote, backslash or control character.
const char* skip_plain_text(const char* next, const char* end, char quote) {
  for (; end - next >= 8; next += 8) {
    const auto word = load_unaligned<uint64_t>(next);
    const uint64_t special = bytes_equal(word, quote) | bytes_equal(word, '\\') | bytes_below(word, ' ');
    if (special != 0) return next + std::countr_zero(special) / 8;
  }
  while (next < end && *next != quote && *next != '\\' && static_cast<uint8_t>(*next) >= ' ') ++next;
  return next;
}

char32_t four_hex_digits(std::string_view text) {
  char32_t value = 0;
  for (const char digit : text.substr(0, 4)) value = value * 16 + digit_value(digit);
  return value;
}

char escaped_character(char letter) {
  switch (letter) {
    case 'b': return '\b';
    case 'f': return '\f';
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    default: return letter;
  }
}

}  // namespace

// Returns the byte that it stops at, and zero at the end.
inline char JsonReader::skip_space() {
  for (; next_ < end_; ++next_) {
    const char c = *next_;
    if (c > ' ' || (c != ' ' && c != '\n' && c != '\t' && c != '\r')) return c;
  }
  return 0;
}

inline JsonToken JsonReader::fail() {
  state_ = State::Failed;
  return JsonToken::Invalid;
}

inline JsonToken JsonReader::open(bool is_object) {
  if (depth_ == max_depth) return fail();
  ++next_;
  is_object_[depth_++] = is_object;
  state_ = is_object ? State::FirstKey : State::FirstElement;
  return is_object ? JsonToken::BeginObject : JsonToken::BeginArray;
}

inline JsonToken JsonReader::close() {
  token_start_ = next_++;
  state_ = State::AfterValue;
  return is_object_[--depth_] ? JsonToken::EndObject : JsonToken::EndArray;
}

bool JsonReader::read_escape() {
  has_escapes_ = true;
  if (end_ - next_ < 2) return false;
  const char letter = next_[1];
  next_ += 2;
  if (letter == '\'') return dialect_.single_quotes;
  if (letter != 'u') return std::string_view("\"\\/bfnrt").find(letter) != std::string_view::npos;
  if (end_ - next_ < 4) return false;
  next_ += 4;
  return std::all_of(next_ - 4, next_, [](char digit) { return digit_value(digit) < 16; });
}

[[gnu::always_inline]] inline bool JsonReader::read_string(char quote) {
  if (quote != '"' && (quote != '\'' || !dialect_.single_quotes)) return false;
  const char* start = ++next_;
  has_escapes_ = false;
  while ((next_ = skip_plain_text(next_, end_, quote)) < end_) {
    if (*next_ == quote) {
      raw_ = {start, next_++};
      return true;
    }
    if (*next_ == '\\') {
      if (!read_escape()) return false;
    } else {
      if (!dialect_.control_characters) return false;
      ++next_;
    }
  }
  return false;
}

inline bool JsonReader::read_digits() {
  const char* start = next_;
  while (next_ < end_ && is_ascii_digit(*next_)) ++next_;
  return next_ != start;
}

inline JsonToken JsonReader::read_word(std::string_view word, JsonToken token) {
  if (!rest().starts_with(word)) return fail();
  raw_ = {next_, word.size()};
  next_ += word.size();
  return token;
}

JsonToken JsonReader::read_number() {
  const auto take = [&](char one, char other) {
    const bool found = next_ < end_ && (*next_ == one || *next_ == other);
    next_ += found ? 1 : 0;
    return found;
  };
  take('-', '-');
  const char* digits = next_;
  if (!read_digits()) {
    next_ = token_start_;
    if (!dialect_.non_finite_numbers || next_ == end_) return fail();
    return read_word(*next_ == 'N' ? "NaN" : *next_ == 'I' ? "Infinity" : "-Infinity", JsonToken::Float);
  }
  if (*digits == '0' && next_ - digits > 1) return fail();
  const char* whole_end = next_;
  if (take('.', '.') && !read_digits()) return fail();
  if (take('e', 'E')) {
    take('+', '-');
    if (!read_digits()) return fail();
  }
  raw_ = {token_start_, next_};
  return next_ == whole_end ? JsonToken::Integer : JsonToken::Float;
}

[[gnu::always_inline]] inline JsonToken JsonReader::read_key(char first) {
  token_start_ = next_;
  if (!read_string(first) || skip_space() != ':') return fail();
  ++next_;
  state_ = State::Value;
  return JsonToken::Key;
}

[[gnu::always_inline]] inline JsonToken JsonReader::read_value(char first) {
  token_start_ = next_;
  state_ = State::AfterValue;
  switch (first) {
    case '"':
    case '\'': return read_string(first) ? JsonToken::String : fail();
    case '{': return open(true);
    case '[': return open(false);
    case 't': return read_word("true", JsonToken::True);
    case 'f': return read_word("false", JsonToken::False);
    case 'n': return read_word("null", JsonToken::Null);
    default: return read_number();
  }
}

JsonToken JsonReader::next() {
  char first = skip_space();
  bool is_key = false;
  if (state_ == State::AfterValue) {
    if (depth_ == 0) return JsonToken::End;
    is_key = is_object_[depth_ - 1];
    if (first != ',') return first == (is_key ? '}' : ']') ? close() : fail();
    ++next_;
    first = skip_space();
  } else if (state_ != State::Value) {
    if (state_ == State::Failed) return JsonToken::Invalid;
    is_key = state_ == State::FirstKey;
    if (first == (is_key ? '}' : ']')) return close();
  }
  return is_key ? read_key(first) : read_value(first);
}

bool JsonReader::skip_value(JsonToken first) {
  if (first != JsonToken::BeginObject && first != JsonToken::BeginArray) return first != JsonToken::Invalid;
  for (const size_t inside = depth_; depth_ >= inside;) {
    if (next() == JsonToken::Invalid) return false;
  }
  return true;
}

UnescapedJson unescape_json(std::string_view raw, Arena& arena) {
  TextBuilder out(arena, raw.size());
  bool had_lone_surrogate = false;
  for (size_t backslash = raw.find('\\'); backslash != std::string_view::npos; backslash = raw.find('\\')) {
    out.append(raw.substr(0, backslash));
    const char letter = raw[backslash + 1];
    raw.remove_prefix(backslash + 2);
    if (letter != 'u') {
      out.append(escaped_character(letter));
      continue;
    }
    char32_t c = four_hex_digits(raw);
    raw.remove_prefix(4);
    const char32_t low = raw.starts_with("\\u") ? four_hex_digits(raw.substr(2)) : 0;
    if (c >> 10 == 0xD800 >> 10 && low >> 10 == 0xDC00 >> 10) {
      c = 0x10000 + ((c & 0x3FF) << 10) + (low & 0x3FF);
      raw.remove_prefix(6);
    }
    had_lone_surrogate |= is_surrogate(c);
    out.append_code_point(is_surrogate(c) ? '?' : c);
  }
  out.append(raw);
  return {out.view(), had_lone_surrogate};
}

}  // namespace firesteel::runtime
