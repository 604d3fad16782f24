#pragma once

// A JSON text as a flat list of tokens, so that it is known to be valid before any of it is converted.

#include <string>
#include <unordered_map>
#include <vector>

#include "formats/json/template.h"
#include "formats/options.h"

namespace firesteel::formats {

runtime::JsonDialect take_json_dialect(Options& options);

class JsonDocument {
 public:
  explicit JsonDocument(runtime::JsonDialect dialect) : dialect_(dialect) {}

  // The first value of the text, or null if that is not valid. Like Spark, it passes over what follows.
  const JsonNode* parse(std::string_view text);
  // Whether an earlier text had the same keys in the same places, and each of the kinds of scalars that this one has.
  bool adds_no_type() const { return adds_no_type_; }

 private:
  const JsonNode* read_tokens(std::string_view text);

  runtime::JsonDialect dialect_;
  JsonTemplate template_;
  size_t misses_ = 0;  // of the template, in a row
  bool adds_no_type_ = false;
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
