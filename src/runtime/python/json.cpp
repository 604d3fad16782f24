// json.dumps.

#include <algorithm>
#include <cmath>

#include "runtime/json/writer.h"
#include "runtime/number/float_text.h"
#include "runtime/python/containers.h"
#include "runtime/python/json_needs.h"
#include "runtime/python/table.h"
#include "runtime/python/text/repr.h"
#include "runtime/python/text/strings.h"

namespace firesteel::python {

using namespace runtime;

namespace {

struct Style {
  bool only_ascii;
  bool sort_keys;
  bool others_as_str;
  std::optional<int64_t> indent;
  std::string_view after_item;
  std::string_view after_key;
};

class Encoder {
 public:
  Encoder(Context& context, const Style& style) : context_(context), style_(style), out_(context.arena(), 256) {}

  Str text() const { return {out_.view()}; }

  void write(Value value) {
    if (value.is(Kind::Str)) return write_string(Str::from(value));
    if (value.is(scalar_kinds)) return write_scalar(value);
    if (value.is(Kind::List | Kind::Tuple)) {
      const std::span<const Value> items = items_of(value);
      return write_each("[]", items.size(), [&](size_t i) { write(items[i]); });
    }
    if (value.is(Kind::Dict)) return write_dict(value.as<Dict>().entries());
    if (style_.others_as_str) return write_string(str_of(context_, value));
    context_.raise(Raise::TypeError);
  }

 private:
  static constexpr KindSet scalar_kinds = number_kinds | Kind::None | Kind::BigInt;

  void write_string(Str text) { append_json_string(out_, text.text, {.only_ascii = style_.only_ascii}); }

  void write_scalar(Value value) {
    if (value.is(Kind::None)) return out_.append("null");
    if (value.is(Kind::Bool)) return out_.append(value.payload != 0 ? "true" : "false");
    if (!value.is(Kind::Float) || std::isfinite(value.as_float())) return append_repr(context_, value, out_);
    out_.append(std::isnan(value.as_float()) ? "NaN" : value.as_float() > 0 ? "Infinity" : "-Infinity");
  }

  void break_line() {
    if (!style_.indent) return;
    out_.append('\n');
    for (size_t level = 0; level < depth_; ++level) out_.append_repeated(' ', std::max<int64_t>(*style_.indent, 0));
  }

  void write_each(std::string_view brackets, size_t count, auto write_one) {
    if (count == 0) return out_.append(brackets);
    if (++depth_ > max_json_depth) context_.exit();
    out_.append(brackets[0]);
    for (size_t i = 0; i < count && !context_.failed(); ++i) {
      if (i > 0) out_.append(style_.after_item);
      break_line();
      write_one(i);
    }
    --depth_;
    break_line();
    out_.append(brackets[1]);
  }

  std::span<const Dict::Entry> sorted(std::span<const Dict::Entry> entries) {
    const auto all_are = [&](Kind kind) {
      return std::ranges::all_of(entries, [&](const Dict::Entry& entry) { return entry.key.is(kind); });
    };
    if (!all_are(Kind::Str) && !all_are(Kind::Int)) return context_.exit();
    const std::span copy(context_.allocate_array<Dict::Entry>(entries.size()), entries.size());
    std::ranges::copy(entries, copy.begin());
    std::ranges::sort(
        copy, [&](Value a, Value b) { return compare(context_, a, b, "<") == Order::Less; }, &Dict::Entry::key);
    return copy;
  }

  void write_key(Value key) {
    if (key.is(Kind::Str)) return write_string(Str::from(key));
    out_.append('"');
    key.is(scalar_kinds) ? write_scalar(key) : void(context_.raise(Raise::TypeError));
    out_.append('"');
  }

  void write_dict(std::span<const Dict::Entry> entries) {
    if (style_.sort_keys && entries.size() > 1) entries = sorted(entries);
    write_each("{}", entries.size(), [&](size_t i) {
      write_key(entries[i].key);
      out_.append(style_.after_key);
      if (!context_.failed()) write(entries[i].value);
    });
  }

  Context& context_;
  const Style& style_;
  TextBuilder out_;
  size_t depth_ = 0;
};

Str dumps(Context& context, Value value, bool only_ascii, bool sort_keys, bool others_as_str,
          std::optional<int64_t> indent, Str after_item, Str after_key) {
  if (indent) context.check_size(std::max<int64_t>(*indent, 0));
  const Style style{only_ascii, sort_keys, others_as_str, indent, after_item.text, after_key.text};
  Encoder encoder(context, style);
  encoder.write(value);
  return encoder.text();
}

}  // namespace

void declare_json(Table& table) {
  table.function<dumps>("native.to_json(obj, only_ascii, sort_keys, others_as_str, indent, after_item, after_key, /)");
}

}  // namespace firesteel::python
