#include "runtime/variant/variant.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "common/error.h"
#include "runtime/decimal/wide_integer.h"
#include "runtime/text/java_order.h"
#include "runtime/text/utf8.h"

namespace firesteel::runtime {
namespace {

// The lowest two bits of a value's first byte.
enum Basic : uint8_t { Primitive, ShortString, Object, Array };
// The other bits, for a primitive.
enum Kind : uint8_t {
  Null,
  True,
  False,
  Int8,
  Int16,
  Int32,
  Int64,
  Double,
  Decimal4,
  Decimal8,
  Decimal16,
  Date,
  Timestamp,
  TimestampNtz,
  Float,
  Binary,
  LongString,
};
constexpr uint8_t payload_sizes[] = {0, 0, 0, 1, 2, 4, 8, 8, 5, 9, 17, 4, 8, 8, 4, 4, 4};
constexpr size_t max_short_string = 63;
constexpr size_t max_depth = 1000;
constexpr size_t max_size = size_t{128} << 20;

Error malformed() {
  return {ErrorKind::Runtime, "MALFORMED_VARIANT",
          "Variant binary is malformed. Please check the data source is valid."};
}

Error too_large() {
  return {ErrorKind::Runtime, "VARIANT_SIZE_LIMIT",
          fmt::format("Cannot build variant bigger than 128.0 MiB, or nested more than {} deep.", max_depth)};
}

std::string_view part(std::string_view bytes, size_t begin, size_t size) {
  if (begin > bytes.size() || size > bytes.size() - begin) throw malformed();
  return bytes.substr(begin, size);
}

size_t read_unsigned(std::string_view bytes, size_t at, size_t size) {
  size_t value = 0;
  std::memcpy(&value, part(bytes, at, size).data(), size);
  return value;
}

Int128 read_signed(std::string_view bytes) {
  Int128 value = static_cast<int8_t>(bytes.back()) < 0 ? -1 : 0;
  std::memcpy(&value, bytes.data(), bytes.size());
  return value;
}

void append_number(std::string& out, Int128 value, size_t size) {
  out.append(reinterpret_cast<const char*>(&value), size);
}

size_t bytes_for(size_t value) { return std::max<size_t>((std::bit_width(value) + 7) / 8, 1); }

// The names that the metadata lists.
struct Dictionary {
  explicit Dictionary(std::string_view metadata)
      : bytes(metadata), width((read_unsigned(bytes, 0, 1) >> 6) + 1), count(read_unsigned(bytes, 1, width)) {}

  size_t start_of(size_t id) const {
    return 1 + (count + 2) * width + read_unsigned(bytes, 1 + (id + 1) * width, width);
  }
  std::string_view name(size_t id) const {
    if (id >= count) throw malformed();
    return part(bytes, start_of(id), start_of(id + 1) - start_of(id));
  }
  std::string_view whole() const { return part(bytes, 0, start_of(count)); }

  std::string_view bytes;
  size_t width;
  size_t count;
};

TypedValue decimal_of(Int128 unscaled, int scale) {
  if (scale > DataType::max_decimal_precision || count_digits(unscaled) > DataType::max_decimal_precision)
    throw malformed();
  for (; scale > 0 && unscaled % 10 == 0; --scale) unscaled /= 10;
  return {DataType::decimal(std::max({count_digits(unscaled), scale, 1}), scale), {unscaled}};
}

std::string primitive(Kind kind, Int128 payload = 0) {
  std::string bytes(1, static_cast<char>(kind << 2));
  append_number(bytes, payload, payload_sizes[kind]);
  return bytes;
}

std::string encode_decimal(Int128 unscaled, int scale) {
  const int digits = std::max(count_digits(unscaled), scale);
  const Kind kind = digits <= 9 ? Decimal4 : digits <= 18 ? Decimal8 : Decimal16;
  std::string bytes{static_cast<char>(kind << 2), static_cast<char>(scale)};
  append_number(bytes, unscaled, payload_sizes[kind] - 1);
  return bytes;
}

std::string encode_scalar(const DataType& type, const Value& value) {
  if (value.is_null()) return primitive(Null);
  switch (type.id()) {
    case TypeId::Boolean: return primitive(value.boolean() ? True : False);
    case TypeId::Float: return primitive(Float, std::bit_cast<uint32_t>(static_cast<float>(value.floating())));
    case TypeId::Double: return primitive(Double, std::bit_cast<uint64_t>(value.floating()));
    case TypeId::Decimal: return encode_decimal(value.unscaled(), type.scale());
    case TypeId::Date: return primitive(Date, value.integer());
    case TypeId::Timestamp: return primitive(Timestamp, value.integer());
    case TypeId::TimestampNtz: return primitive(TimestampNtz, value.integer());
    case TypeId::Binary: return primitive(Binary, value.text().size()) + value.text();
    case TypeId::String:
      if (value.text().size() > max_short_string) return primitive(LongString, value.text().size()) + value.text();
      return static_cast<char>(value.text().size() << 2 | ShortString) + value.text();
    default: break;
  }
  const int64_t number = value.integer();
  if (std::in_range<int16_t>(number)) return primitive(std::in_range<int8_t>(number) ? Int8 : Int16, number);
  return primitive(std::in_range<int32_t>(number) ? Int32 : Int64, number);
}

class Encoder {
 public:
  std::string value_of(const VariantTree& tree, size_t depth) {
    if (tree.shape == VariantShape::Scalar) return tree.scalar;
    if (depth == max_depth) throw too_large();
    const bool is_object = tree.shape == VariantShape::Object;
    std::vector<size_t> ids;
    std::vector<size_t> offsets;
    std::string items;
    for (const VariantTree& item : tree.items) {
      if (is_object) ids.push_back(id_of(tree.keys[ids.size()]));
      offsets.push_back(items.size());
      items += value_of(item, depth + 1);
      if (items.size() > max_size) throw too_large();
    }
    const std::vector<size_t> order = order_of(tree);
    const size_t is_large = order.size() > UINT8_MAX ? 1 : 0;
    const size_t id_size = bytes_for(ids.empty() ? 0 : std::ranges::max(ids));
    const size_t offset_size = bytes_for(items.size());
    const size_t head = is_object ? is_large << 6 | (id_size - 1) << 4 | Object : is_large << 4 | Array;
    std::string bytes(1, static_cast<char>(head | (offset_size - 1) << 2));
    append_number(bytes, order.size(), is_large != 0 ? 4 : 1);
    for (size_t i = 0; i < ids.size(); ++i) append_number(bytes, ids[order[i]], id_size);
    for (const size_t i : order) append_number(bytes, offsets[i], offset_size);
    append_number(bytes, items.size(), offset_size);
    return bytes + items;
  }

  std::string metadata() const {
    const size_t width = bytes_for(std::max(names_.size(), ends_.size()));
    std::string bytes(1, static_cast<char>(1 | (width - 1) << 6));
    append_number(bytes, ends_.size(), width);
    append_number(bytes, 0, width);
    for (const size_t end : ends_) append_number(bytes, end, width);
    return bytes + names_;
  }

 private:
  size_t id_of(std::string_view name) {
    const auto [entry, is_new] = ids_.try_emplace(name, ends_.size());
    if (is_new) ends_.push_back((names_ += name).size());
    return entry->second;
  }

  static std::vector<size_t> order_of(const VariantTree& tree) {
    std::vector<size_t> order(tree.items.size());
    std::iota(order.begin(), order.end(), 0);
    if (tree.shape == VariantShape::Array) return order;
    const auto key = [&](size_t i) -> std::string_view { return tree.keys[i]; };
    std::ranges::sort(order, precedes_in_java, key);
    const auto repeated = std::ranges::adjacent_find(order, {}, key);
    if (repeated == order.end()) return order;
    throw Error(ErrorKind::Runtime, "VARIANT_DUPLICATE_KEY",
                fmt::format("Failed to build variant because of a duplicate object key `{}`.", key(*repeated)));
  }

  std::unordered_map<std::string_view, size_t> ids_;
  std::string names_;
  std::vector<size_t> ends_;
};

}  // namespace

Variant::Variant(std::string_view cell) : metadata_(Dictionary(cell).whole()), value_(cell.substr(metadata_.size())) {}

Variant::Variant(std::string_view metadata, std::string_view rest) : metadata_(metadata), value_(rest) {
  value_ = part(rest, 0, encoded_size());
}

std::string Variant::checked_cell(std::string_view metadata, std::string_view value) {
  if ((read_unsigned(metadata, 0, 1) & 0xF) != 1) throw malformed();
  const Variant variant(Dictionary(metadata).whole(), value);
  size_t budget = value.size();  // Items that overlap could stand for exponentially many.
  variant.check(0, budget);
  return variant.cell();
}

void Variant::check(size_t depth, size_t& budget) const {
  if (depth > max_depth || budget-- == 0) throw malformed();
  if (shape() == VariantShape::Scalar) {
    const TypedValue content = scalar();
    if (content.type.is(TypeId::String) && !is_valid_utf8(content.value.text())) throw malformed();
    return;
  }
  for (size_t i = 0; i < size(); ++i) {
    if (shape() == VariantShape::Object && !is_valid_utf8(key(i))) throw malformed();
    item(i).check(depth + 1, budget);
  }
}

VariantShape Variant::shape() const {
  const int basic = value_[0] & 3;
  return basic == Object ? VariantShape::Object : basic == Array ? VariantShape::Array : VariantShape::Scalar;
}

Variant::Layout Variant::layout() const {
  const size_t head = read_unsigned(value_, 0, 1);
  const bool is_object = shape() == VariantShape::Object;
  const size_t count_size = (head >> (is_object ? 6 : 4) & 1) != 0 ? 4 : 1;
  Layout parts{read_unsigned(value_, 1, count_size), is_object ? (head >> 4 & 3) + 1 : 0, (head >> 2 & 3) + 1,
               1 + count_size};
  parts.offsets = parts.ids + parts.count * parts.id_size;
  parts.items = parts.offsets + (parts.count + 1) * parts.offset_size;
  return parts;
}

size_t Variant::encoded_size() const {
  const size_t head = read_unsigned(value_, 0, 1);
  const size_t kind = head >> 2;
  if (shape() != VariantShape::Scalar) {
    const Layout parts = layout();
    return parts.items + read_unsigned(value_, parts.items - parts.offset_size, parts.offset_size);
  }
  if ((head & 3) == ShortString) return 1 + kind;
  if (kind > LongString) throw unsupported(fmt::format("a variant that holds a value of the type number {}", kind));
  return 1 + payload_sizes[kind] + (kind >= Binary ? read_unsigned(value_, 1, 4) : 0);
}

TypedValue Variant::scalar() const {
  const std::string_view payload = value_.substr(1);
  if ((value_[0] & 3) == ShortString) return {TypeId::String, {std::string(payload)}};
  const auto integer = [&] { return Value{static_cast<int64_t>(read_signed(payload))}; };
  switch (const int kind = value_[0] >> 2) {
    case Null: return {};
    case True:
    case False: return {TypeId::Boolean, {kind == True}};
    case Double: return {TypeId::Double, {load_unaligned<double>(payload.begin())}};
    case Float: return {TypeId::Float, {double{load_unaligned<float>(payload.begin())}}};
    case Decimal4:
    case Decimal8:
    case Decimal16: return decimal_of(read_signed(payload.substr(1)), static_cast<uint8_t>(payload[0]));
    case Date: return {TypeId::Date, integer()};
    case Timestamp: return {TypeId::Timestamp, integer()};
    case TimestampNtz: return {TypeId::TimestampNtz, integer()};
    case Binary: return {TypeId::Binary, {std::string(payload.substr(4))}};
    case LongString: return {TypeId::String, {std::string(payload.substr(4))}};
    default: return {TypeId::Long, integer()};
  }
}

Variant Variant::item(size_t index) const {
  const Layout parts = layout();
  const size_t start =
      parts.items + read_unsigned(value_, parts.offsets + index * parts.offset_size, parts.offset_size);
  return {metadata_, part(value_, start, value_.size() - start)};
}

std::string_view Variant::key(size_t index) const {
  const Layout parts = layout();
  return Dictionary(metadata_).name(read_unsigned(value_, parts.ids + index * parts.id_size, parts.id_size));
}

// Writers do not agree on the order of keys.
std::optional<Variant> Variant::find(std::string_view name) const {
  for (size_t i = 0, count = size(); i < count; ++i) {
    if (key(i) == name) return item(i);
  }
  return std::nullopt;
}

VariantTree::VariantTree(const Variant& variant) : shape(variant.shape()) {
  if (shape == VariantShape::Scalar) scalar = variant.value();
  for (size_t i = 0; shape != VariantShape::Scalar && i < variant.size(); ++i) {
    if (shape == VariantShape::Object) keys.emplace_back(variant.key(i));
    items.emplace_back(variant.item(i));
  }
}

VariantTree::VariantTree(const DataType& type, const Value& value) : scalar(encode_scalar(type, value)) {}

std::string VariantTree::cell() const {
  Encoder encoder;
  const std::string value = encoder.value_of(*this, 0);
  if (value.size() > max_size) throw too_large();
  return encoder.metadata() + value;
}

}  // namespace firesteel::runtime
