#pragma once

#include <span>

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

}  // namespace firesteel::formats
