#include "runtime/spark/json_path.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "runtime/json/writer.h"
#include "runtime/spark/number_text.h"
#include "runtime/text/ascii.h"

namespace firesteel::runtime::spark {
namespace {

using Step = JsonPath::Step;
using Steps = std::span<const Step>;
using enum Step::Kind;

// Writes a comma unless this is the first value of its array or follows a key.
void separate(TextBuilder& out) {
  if (out.size() > 0 && std::string_view("[{:").find(out.view().back()) == std::string_view::npos) out.append(',');
}

std::optional<Step> take_step(std::string_view& path) {
  const auto take_key = [&](size_t start, std::string_view ends, std::string_view closing) -> std::optional<Step> {
    const size_t end = std::min(path.find_first_of(ends, start), path.size());
    std::string key(path.substr(start, end - start));
    key.erase(0, key.find_first_not_of(" \t\n\r"));
    // Spark reads a star here as a wildcard, and then finds nothing with it.
    if (key.empty() || key == "*" || !path.substr(end).starts_with(closing)) return std::nullopt;
    path.remove_prefix(end + closing.size());
    return Step{Key, key};
  };
  if (path.starts_with('.')) return take_key(1, ".[", "");
  if (path.starts_with("['")) return take_key(2, "'", "']");
  const size_t end = path.find(']');
  if (!path.starts_with('[') || end == std::string_view::npos) return std::nullopt;
  const std::string_view inside = path.substr(1, end - 1);
  path.remove_prefix(end + 1);
  if (inside == "*") return Step{EachElement};
  const std::optional<int64_t> index =
      std::ranges::all_of(inside, is_ascii_digit) ? read_integer(inside) : std::nullopt;
  return index ? std::optional(Step{Index, "", static_cast<size_t>(*index)}) : std::nullopt;
}

// How matches are written: a lone string without quotes, all as JSON, or with arrays spliced into the one around them.
enum class Style { Raw, Quoted, Flattened };

struct Search {
  JsonReader reader;
  TextBuilder out;

  // Reads the value that starts with `token`, and says whether anything in it matched.
  bool visit(JsonToken token, Steps steps, Style style) {
    if (steps.empty()) return emit(token, style);
    if (token == JsonToken::BeginObject && steps[0].kind == Key) return visit_object(steps, style);
    if (token == JsonToken::BeginArray && steps[0].kind == Index) return visit_element(steps, style);
    if (token == JsonToken::BeginArray && steps[0].kind == EachElement) return visit_all(steps.subspan(1), style);
    reader.skip_value(token);
    return false;
  }

  bool emit(JsonToken token, Style style) {
    if (token == JsonToken::BeginArray && style == Style::Flattened) return count_matches({}, style) > 0;
    if (token != JsonToken::String || style != Style::Raw) return copy_json(reader, token, out);
    out.append(reader.text(out.arena()));
    return true;
  }

  bool visit_object(Steps steps, Style style) {
    bool found = false;
    while (reader.next() == JsonToken::Key) {
      const bool wanted = !found && reader.text(out.arena()) == steps[0].key;
      const JsonToken value = reader.next();
      if (wanted && value != JsonToken::Null) {
        found = visit(value, steps.subspan(1), style);
      } else {
        reader.skip_value(value);
      }
    }
    return found;
  }

  void for_each_element(auto visit_one) {
    for (JsonToken token = reader.next(); token != JsonToken::EndArray && token != JsonToken::Invalid;
         token = reader.next())
      visit_one(token);
  }

  bool visit_element(Steps steps, Style style) {
    if (steps.size() > 1 && steps[1].kind == EachElement) style = Style::Quoted;
    bool found = false;
    size_t index = 0;
    for_each_element([&](JsonToken token) {
      if (index++ == steps[0].index) {
        found = visit(token, steps.subspan(1), style);
      } else {
        reader.skip_value(token);
      }
    });
    return found;
  }

  size_t count_matches(Steps steps, Style style) {
    size_t count = 0;
    for_each_element([&](JsonToken token) { count += visit(token, steps, style) ? 1 : 0; });
    return count;
  }

  bool visit_all(Steps steps, Style style) {
    const bool flattens = !steps.empty() && steps[0].kind == EachElement;
    const size_t before = out.size();
    separate(out);
    const size_t bracket = out.size();
    out.append('[');
    const size_t count = flattens ? count_matches(steps.subspan(1), Style::Flattened)
                                  : count_matches(steps, style == Style::Raw ? Style::Quoted : style);
    if (flattens || style == Style::Quoted || count > 1) {
      out.append(']');
    } else {  // A single match stands without the brackets.
      const std::string_view match = out.arena().copy(out.view().substr(bracket + 1));
      out.truncate(count == 1 ? bracket : before);
      if (count == 1) out.append(match);
    }
    return count > 0;
  }
};

}  // namespace

void append_json_text(TextBuilder& out, std::string_view text) { append_json_string(out, text, {.upper_case = true}); }

void append_json_double(TextBuilder& out, double value) {
  if (!std::isfinite(value)) out.append('"');
  append_double(out, value);
  if (!std::isfinite(value)) out.append('"');
}

bool copy_json(JsonReader& reader, JsonToken first, TextBuilder& out) {
  int open = 0;
  for (JsonToken token = first;; token = reader.next()) {
    const bool closes = token == JsonToken::EndObject || token == JsonToken::EndArray;
    if (!closes) separate(out);
    switch (token) {
      case JsonToken::BeginObject:
      case JsonToken::BeginArray:
      case JsonToken::EndObject:
      case JsonToken::EndArray:
        out.append(*reader.token_start());
        open += closes ? -1 : 1;
        break;
      case JsonToken::Key:
      case JsonToken::String: append_json_text(out, reader.text(out.arena())); break;
      case JsonToken::Integer: out.append(reader.raw() == "-0" ? "0" : reader.raw()); break;
      case JsonToken::Float: append_json_double(out, *read_double(reader.raw())); break;
      case JsonToken::True: out.append("true"); break;
      case JsonToken::False: out.append("false"); break;
      case JsonToken::Null: out.append("null"); break;
      case JsonToken::End:
      case JsonToken::Invalid: return false;
    }
    if (token == JsonToken::Key) out.append(':');
    if (open == 0) return true;
  }
}

JsonPath::JsonPath(std::string_view path) {
  if (!path.starts_with('$')) return;
  std::vector<Step> steps;
  for (path.remove_prefix(1); !path.empty();) {
    std::optional<Step> step = take_step(path);
    if (!step) return;
    steps.push_back(std::move(*step));
  }
  steps_ = std::move(steps);
}

std::optional<std::string_view> JsonPath::find(std::string_view document, Arena& arena) const {
  if (!steps_) return std::nullopt;
  Search search{JsonReader(document, lenient_json), TextBuilder(arena)};
  const bool found = search.visit(search.reader.next(), *steps_, Style::Raw);
  return found && search.reader.next() == JsonToken::End ? std::optional(search.out.view()) : std::nullopt;
}

}  // namespace firesteel::runtime::spark
