#pragma once

// Reads JSON token by token, in place. simdjson cannot serve here: it needs a padded copy, knows no dialects, and
// refuses a whole text for one large number.

#include <cstdint>
#include <string_view>

#include "common/arena.h"

namespace firesteel::runtime {

// What a reader takes beyond the standard.
struct JsonDialect {
  bool non_finite_numbers = false;  // NaN, Infinity and -Infinity, as Float tokens
  bool single_quotes = false;       // around keys and strings, and then also the escape \'
  bool control_characters = false;  // unescaped in strings
};

enum class JsonToken : uint8_t {
  BeginObject,
  EndObject,
  BeginArray,
  EndArray,
  Key,
  String,
  Integer,  // a number of any size with neither fraction nor exponent
  Float,
  True,
  False,
  Null,
  End,  // the first value is complete; `rest()` is what follows it
  Invalid,
};

class JsonReader {
 public:
  static constexpr size_t max_depth = 1000;  // deeper text is Invalid

  explicit JsonReader(std::string_view text, JsonDialect dialect = {})
      : next_(text.data()), end_(text.data() + text.size()), dialect_(dialect) {}

  // Checks the grammar as it goes. End and Invalid repeat for ever.
  JsonToken next();
  // After `first` was returned, reads to the end of the value that it starts. False if that is not valid.
  bool skip_value(JsonToken first);

  // A number as it was written, or what lies between the quotes of a key or string.
  std::string_view raw() const { return raw_; }
  bool has_escapes() const { return has_escapes_; }
  // The value of the key or string.
  std::string_view text(Arena& arena) const;

  // Objects and arrays that are open.
  size_t depth() const { return depth_; }
  // Where the last token starts, its quote included.
  const char* token_start() const { return token_start_; }
  // What is unread, which after End starts with no white space.
  std::string_view rest() const { return {next_, end_}; }

 private:
  enum class State : uint8_t { Value, FirstElement, FirstKey, AfterValue, Failed };

  char skip_space();
  JsonToken fail();
  JsonToken open(bool is_object);
  JsonToken close();
  JsonToken read_key(char first);
  JsonToken read_value(char first);
  JsonToken read_word(std::string_view word, JsonToken token);
  JsonToken read_number();
  bool read_string(char quote);
  bool read_escape();
  bool read_digits();

  const char* next_;
  const char* end_;
  const char* token_start_ = nullptr;
  std::string_view raw_;
  JsonDialect dialect_;
  State state_ = State::Value;
  bool has_escapes_ = false;
  size_t depth_ = 0;
  bool is_object_[max_depth];  // of each open container; the rest is unset
};

struct UnescapedJson {
  std::string_view text;
  bool had_lone_surrogate;  // each became "?", as it does when Java encodes it
};

// `raw` is from a reader, so its escapes are valid.
UnescapedJson unescape_json(std::string_view raw, Arena& arena);

inline std::string_view JsonReader::text(Arena& arena) const {
  return has_escapes_ ? unescape_json(raw_, arena).text : raw_;
}

}  // namespace firesteel::runtime
