#pragma once

// JSON as Spark's Jackson reads and rewrites it.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/json/reader.h"
#include "runtime/text/text_builder.h"

namespace firesteel::runtime::spark {

// For the functions that look into JSON without a schema.
inline constexpr JsonDialect lenient_json{.single_quotes = true, .control_characters = true};

void append_json_text(TextBuilder& out, std::string_view text);
// In quotes unless it is finite.
void append_json_double(TextBuilder& out, double value);
// Rewrites, without white space, the value that starts with `first`. False if it is not valid.
bool copy_json(JsonReader& reader, JsonToken first, TextBuilder& out);

// What get_json_object takes: $.a['b'][0][*]
class JsonPath {
 public:
  explicit JsonPath(std::string_view path);

  // Nothing where the path or the document is not valid, or nothing matches.
  std::optional<std::string_view> find(std::string_view document, Arena& arena) const;

  struct Step {
    enum class Kind { Key, Index, EachElement } kind;
    std::string key;
    size_t index = 0;
  };

 private:
  std::optional<std::vector<Step>> steps_;
};

}  // namespace firesteel::runtime::spark
