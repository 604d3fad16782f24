#include "formats/json/template.h"

#include "formats/io/byte_masks.h"
#include "runtime/decimal/wide_integer.h"

namespace firesteel::formats {
namespace {

using runtime::ByteBlock;

bool is_container(JsonToken token) { return token == JsonToken::BeginObject || token == JsonToken::BeginArray; }

// `expected` has a block to spare behind it.
[[gnu::always_inline]] inline bool starts_with(const char* at, const char* end, const char* expected, size_t size) {
  if (static_cast<size_t>(end - at) < size + block_size) [[unlikely]]
    return std::string_view(at, end).starts_with({expected, size});
  for (;; at += block_size, expected += block_size, size -= block_size) {
    const uint32_t different = runtime::bits_of(runtime::load_block(at) != runtime::load_block(expected));
    if (size <= block_size) return (different & ((1U << size) - 1)) == 0;
    if (different != 0) return false;
  }
}

// These give the end of the scalar, or null if they cannot read it.

[[gnu::always_inline]] inline const char* read_plain_string(std::string_view text, const char* at, JsonNode& node) {
  const auto is_special = [](ByteBlock block) { return (block == '"') | (block == '\\') | (block < ' '); };
  const char* stop = find_byte(text, at + 1, is_special);
  if (stop == text.end() || *stop != '"') return nullptr;
  node = {at + 1, static_cast<uint32_t>(stop - at - 1), 1, JsonToken::String, false};
  return stop + 1;
}

[[gnu::always_inline]] inline const char* read_short_number(std::string_view text, const char* at, JsonNode& node) {
  const char* digits = at + (*at == '-' ? 1 : 0);
  const uint32_t others = ~mask_at(text, digits, [](ByteBlock block) { return block - '0' < 10; });
  const int whole = std::countr_zero(others);
  const char* stop = digits + whole;
  if (whole == 0 || stop == text.end() || (whole > 1 && *digits == '0')) return nullptr;
  const bool has_fraction = *stop == '.';
  if (has_fraction) {
    const int fraction = std::countr_zero(others >> (whole + 1));
    if (fraction == 0) return nullptr;
    stop += 1 + fraction;
  }
  if (stop - digits >= ptrdiff_t{block_size} || stop == text.end() || (*stop | 0x20) == 'e') return nullptr;
  node = {at, static_cast<uint32_t>(stop - at), 1, has_fraction ? JsonToken::Float : JsonToken::Integer, false};
  return stop;
}

const char* read_any_scalar(std::string_view rest, runtime::JsonDialect dialect, JsonNode& node) {
  runtime::JsonReader reader(rest, dialect);
  const JsonToken token = reader.next();
  if (token == JsonToken::Invalid || is_container(token)) return nullptr;
  node = {reader.raw().data(), static_cast<uint32_t>(reader.raw().size()), 1, token, reader.has_escapes()};
  return reader.rest().data();
}

// A bit for each token, and another if it is an empty string. None for an integer that may not be a bigint.
uint32_t kind_of(const JsonNode& node) {
  if (node.token == JsonToken::Integer && node.size > runtime::max_digits<int64_t>) return 0;
  return node.size == 0 ? 1U << 31 : 1U << static_cast<int>(node.token);
}

}  // namespace

void JsonTemplate::learn(std::span<const JsonNode> nodes) {
  const char* origin = nodes[0].start;
  text_.assign(nodes[0].raw()).append(block_size, '\0');
  nodes_.assign(nodes.begin(), nodes.end());
  steps_.clear();
  containers_.clear();
  uint32_t begin = 0;
  for (uint32_t i = 0; i < nodes.size(); ++i) {
    const auto offset = static_cast<uint32_t>(nodes[i].start - origin);
    if (nodes[i].token == JsonToken::Key) {
      nodes_[i].start = text_.data() + offset;
    } else if (is_container(nodes[i].token)) {
      containers_.push_back({i, {.offset = offset}, {.offset = offset + nodes[i].size}});
    } else {
      const uint32_t quote = nodes[i].token == JsonToken::String ? 1 : 0;
      steps_.push_back({begin, offset - quote - begin, i});
      begin = offset + nodes[i].size + quote;
    }
  }
  steps_.push_back({begin, nodes[0].size - begin});
  const auto find_step = [&](Place& place) {
    const auto step = std::ranges::upper_bound(steps_, place.offset, {}, &Step::begin) - 1;
    place = {static_cast<uint32_t>(step - steps_.begin()), place.offset - step->begin};
  };
  for (Container& container : containers_) {
    find_step(container.opening);
    find_step(container.end);
  }
}

const JsonNode* JsonTemplate::match(std::string_view text, runtime::JsonDialect dialect) {
  if (steps_.empty()) return nullptr;
  const char* at = text.data();
  const char* end = at + text.size();
  bool repeats = steps_.size() > 1;
  for (Step& step : steps_) {
    if (!starts_with(at, end, text_.data() + step.begin, step.size)) return nullptr;
    step.found_at = at;
    at += step.size;
    if (&step == &steps_.back()) break;
    if (at == end) return nullptr;
    JsonNode& node = nodes_[step.node];
    const char* stop = *at == '"' ? read_plain_string(text, at, node) : read_short_number(text, at, node);
    at = stop != nullptr ? stop : read_any_scalar({at, end}, dialect, node);
    if (at == nullptr) return nullptr;
    repeats &= (step.kinds_seen & kind_of(node)) != 0;
  }
  for (const auto& [index, opening, ending] : containers_) {
    JsonNode& node = nodes_[index];
    node.start = steps_[opening.step].found_at + opening.offset;
    node.size = static_cast<uint32_t>(steps_[ending.step].found_at + ending.offset - node.start);
  }
  if (!repeats) {
    for (Step& step : std::span(steps_).first(steps_.size() - 1)) step.kinds_seen |= kind_of(nodes_[step.node]);
  }
  repeats_kinds_ = repeats;
  return nodes_.data();
}

}  // namespace firesteel::formats
