#pragma once

// A JSON text as a flat list of tokens, so that it is known to be valid before any of it is converted.

#include <string>
#include <unordered_map>
#include <vector>

#include "formats/options.h"
#include "runtime/json/reader.h"

namespace firesteel::formats {

using runtime::JsonToken;

// A key or value. The nodes inside an object or array follow it.
struct JsonNode {
  const char* start;
  uint32_t size;
  uint32_t extent;  // in nodes, with itself
  JsonToken token;
  bool has_escapes;

  // As it was written, but a key or string without its quotes.
  std::string_view raw() const { return {start, size}; }
  std::string_view text(Arena& arena) const { return has_escapes ? runtime::unescape_json(raw(), arena).text : raw(); }

  // Calls `visit(element)` for an array.
  void for_each_element(auto visit) const {
    for (const JsonNode* element = this + 1; element != this + extent; element += element->extent) visit(*element);
  }
  // Calls `visit(key, value)` for an object.
  void for_each_member(auto visit) const {
    for (const JsonNode* key = this + 1; key != this + extent; key += 1 + key[1].extent) visit(key[0], key[1]);
  }
};

runtime::JsonDialect take_json_dialect(Options& options);

class JsonDocument {
 public:
  explicit JsonDocument(runtime::JsonDialect dialect) : dialect_(dialect) {}

  // The first value of the text, or null if that is not valid. Like Spark, it passes over what follows.
  const JsonNode* parse(std::string_view text);

 private:
  runtime::JsonDialect dialect_;
  std::vector<JsonNode> nodes_;
  std::vector<uint32_t> open_;
};

bool is_blank_json(std::string_view text);

// Finds the fields of a struct by name. Objects mostly have their keys in the same order, so a guess comes first.
class FieldIndex {
 public:
  static constexpr size_t absent = SIZE_MAX;

  size_t add(std::string_view name);
  size_t find(std::string_view name, size_t guess) const {
    if (guess < names_.size() && names_[guess] == name) return guess;
    return (signatures_ & signature(name)) == 0 ? absent : look_up(name);
  }
  const std::vector<std::string>& names() const { return names_; }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  static uint64_t signature(std::string_view name) {
    return uint64_t{1} << ((name.empty() ? 0 : name.size() * 7 + name.front() + name.back()) % 64);
  }
  size_t look_up(std::string_view name) const;

  std::vector<std::string> names_;
  std::unordered_map<std::string, size_t, Hash, std::equal_to<>> positions_;
  uint64_t signatures_ = 0;  // rules out most other names at once
};

}  // namespace firesteel::formats
