#include "formats/json/document.h"

#include <bit>

namespace firesteel::formats {

runtime::JsonDialect take_json_dialect(Options& options) {
  for (const std::string_view name :
       {"allowComments", "allowUnquotedFieldNames", "allowNumericLeadingZeros", "allowBackslashEscapingAnyCharacter"})
    options.take_default(name, "false");
  return {.non_finite_numbers = options.take_flag("allowNonNumericNumbers", true),
          .single_quotes = options.take_flag("allowSingleQuotes", true),
          .control_characters = options.take_flag("allowUnquotedControlChars", false)};
}

const JsonNode* JsonDocument::parse(std::string_view text) {
  const JsonNode* root = template_.match(text, dialect_);
  adds_no_type_ = root != nullptr && template_.repeats_kinds();
  misses_ = root != nullptr ? 0 : misses_ + 1;
  if (root != nullptr) return root;
  root = read_tokens(text);
  // Not for one odd record, and ever more seldom where few records are alike.
  constexpr size_t most_nodes = 10'000;
  if (root != nullptr && misses_ > 1 && std::has_single_bit(misses_) && root->extent > 1 && root->extent < most_nodes)
    template_.learn(nodes_);
  return root;
}

const JsonNode* JsonDocument::read_tokens(std::string_view text) {
  runtime::JsonReader reader(text, dialect_);
  nodes_.clear();
  open_.clear();
  do {
    switch (const JsonToken token = reader.next()) {
      case JsonToken::Invalid: return nullptr;
      case JsonToken::BeginObject:
      case JsonToken::BeginArray:
        open_.push_back(static_cast<uint32_t>(nodes_.size()));
        nodes_.push_back({.start = reader.token_start(), .token = token});
        break;
      case JsonToken::EndObject:
      case JsonToken::EndArray: {
        JsonNode& container = nodes_[open_.back()];
        container.size = static_cast<uint32_t>(reader.rest().data() - container.start);
        container.extent = static_cast<uint32_t>(nodes_.size()) - open_.back();
        open_.pop_back();
        break;
      }
      default:
        nodes_.emplace_back() = {reader.raw().data(), static_cast<uint32_t>(reader.raw().size()), 1, token,
                                 reader.has_escapes()};
    }
  } while (!open_.empty());
  return nodes_.data();
}

bool is_blank_json(std::string_view text) {
  return !text.starts_with('{') && text.find_first_not_of(" \t\r\n") == std::string_view::npos;
}

size_t FieldIndex::add(std::string_view name) {
  signatures_ |= signature(name);
  positions_.insert_or_assign(std::string(name), names_.size());
  names_.emplace_back(name);
  return names_.size() - 1;
}

size_t FieldIndex::look_up(std::string_view name) const {
  const auto found = positions_.find(name);
  return found == positions_.end() ? absent : found->second;
}

}  // namespace firesteel::formats
