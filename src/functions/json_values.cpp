#include "functions/json_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/names.h"
#include "functions/numbers.h"
#include "functions/value_text.h"
#include "runtime/spark/json_path.h"
#include "runtime/spark/number_text.h"
#include "runtime/spark/time_text.h"
#include "runtime/text/binary_text.h"

namespace firesteel::functions {
namespace {

namespace spark = runtime::spark;
using runtime::JsonToken;
using runtime::TextBuilder;
// Nothing where the JSON does not fit the type.
using Converted = std::optional<Value>;

Error unknown_option(std::string_view key, std::string_view value) {
  return unsupported(fmt::format("the JSON option {} = '{}'", key, value));
}

template <class T>
Converted integer_value(const std::optional<T>& number) {
  return number ? Converted({int64_t{*number}}) : std::nullopt;
}

Converted non_finite(std::string_view text) {
  if (text == "NaN") return Value{double{NAN}};
  if (text == "+INF" || text == "+Infinity" || text == "Infinity") return Value{double{INFINITY}};
  return text == "-INF" || text == "-Infinity" ? Converted({-double{INFINITY}}) : std::nullopt;
}

Converted decimal_value(std::string text, const DataType& type) {
  std::erase(text, ',');
  const std::optional<runtime::ParsedDecimal> number = runtime::parse_decimal(text);
  std::optional<Int128> unscaled =
      number ? runtime::rescale(*number, type.scale(), runtime::Rounding::HalfUp) : std::nullopt;
  if (unscaled) unscaled = DecimalTarget(type, EvalMode::Try).fit(*unscaled, type.scale());
  return unscaled ? Converted({*unscaled}) : std::nullopt;
}

}  // namespace

class JsonParser::Reading {
 public:
  Reading(const JsonParser& parser, std::string_view text, Arena& arena)
      : parser_(parser), reader_(text, {.non_finite_numbers = true, .single_quotes = true}), arena_(arena) {}

  Converted document(const DataType& type) {
    const JsonToken token = reader_.next();
    const bool is_lone_object =
        token == JsonToken::BeginObject && type.is(TypeId::Array) && type.element().type.is(TypeId::Struct);
    Converted result = value(is_lone_object ? type.element().type : type, token);
    if (!result || result->is_null() || reader_.next() != JsonToken::End) return std::nullopt;
    return is_lone_object ? Value{Value::List{std::move(*result)}} : result;
  }

  bool lost_a_field() const { return lost_a_field_; }

 private:
  // Reads to the end of the value, whether it fits or not.
  Converted value(const DataType& type, JsonToken token) {
    if (token == JsonToken::Null) return Value();
    if (token == JsonToken::String) return from_string(type, reader_.text(arena_));
    if (type.is(TypeId::String)) {
      TextBuilder text(arena_);
      return spark::copy_json(reader_, token, text) ? Converted({std::string(text.view())}) : std::nullopt;
    }
    if (token == JsonToken::Integer || token == JsonToken::Float) return from_number(type, reader_.raw());
    if (type.is(TypeId::Boolean) && (token == JsonToken::True || token == JsonToken::False))
      return Value{token == JsonToken::True};
    if (token == JsonToken::BeginArray && type.is(TypeId::Array)) return array(type);
    if (token == JsonToken::BeginObject && type.is(TypeId::Struct)) return structure(type);
    if (token == JsonToken::BeginObject && type.is(TypeId::Map)) return map(type);
    reader_.skip_value(token);
    return std::nullopt;
  }

  static Converted from_number(const DataType& type, std::string_view text) {
    if (type.is(TypeId::Float)) return Value{double{*spark::read_float(text)}};
    if (type.is(TypeId::Double)) return Value{*spark::read_double(text)};
    if (type.is(TypeId::Decimal)) return decimal_value(std::string(text), type);
    const std::optional<int64_t> integer = spark::read_integer(text);
    if (integer && type.is(TypeId::Timestamp))
      return Value{static_cast<int64_t>(static_cast<uint64_t>(*integer) * runtime::micros_per_second)};
    // Jackson takes a byte for signed or unsigned.
    if (integer && type.is(TypeId::Byte) && *integer > INT8_MAX && *integer <= UINT8_MAX) return Value{*integer - 256};
    return integer && type.is_integral() && IntegerRange(type).holds(*integer) ? integer_value(integer) : std::nullopt;
  }

  Converted from_string(const DataType& type, std::string_view text) const {
    switch (type.id()) {
      case TypeId::String: return Value{std::string(text)};
      case TypeId::Binary:
        return Value{std::string(runtime::decode_base64_digits(text, runtime::Base64Alphabet::Standard, arena_))};
      case TypeId::Float:
      case TypeId::Double: return non_finite(text);
      case TypeId::Decimal: return decimal_value(std::string(text), type);
      case TypeId::TimestampNtz: return integer_value(spark::read_local_timestamp(text));
      case TypeId::Date: {
        if (!parser_.dates_) return integer_value(spark::read_date(text));
        const std::optional<spark::ParsedTime> time = parser_.dates_->parse(text);
        return time ? Converted({runtime::day_of_micros(time->local_micros)}) : std::nullopt;
      }
      case TypeId::Timestamp: {
        if (!parser_.timestamps_) return integer_value(spark::read_timestamp(text, parser_.zone_));
        const std::optional<spark::ParsedTime> time = parser_.timestamps_->parse(text);
        return time ? Converted({time->instant(parser_.zone_)}) : std::nullopt;
      }
      default: return std::nullopt;
    }
  }

  Converted array(const DataType& type) {
    Value::List elements;
    bool all_fit = true;
    for (JsonToken token = reader_.next(); token != JsonToken::EndArray && token != JsonToken::Invalid;
         token = reader_.next()) {
      Converted element = value(type.element().type, token);
      all_fit &= element.has_value();
      elements.push_back(std::move(element).value_or(Value()));
    }
    return all_fit ? Converted({std::move(elements)}) : std::nullopt;
  }

  Converted map(const DataType& type) {
    Value::List entries;
    bool all_fit = true;
    while (reader_.next() == JsonToken::Key) {
      Value key{std::string(reader_.text(arena_))};
      Converted item = value(type.value().type, reader_.next());
      all_fit &= item.has_value();
      entries.push_back({Value::List{std::move(key), std::move(item).value_or(Value())}});
    }
    return all_fit ? Converted({std::move(entries)}) : std::nullopt;
  }

  Converted structure(const DataType& type) {
    const auto fields = type.fields();
    Value::List values(fields.size());
    while (reader_.next() == JsonToken::Key) {
      const auto field = std::ranges::find(fields, reader_.text(arena_), &Field::name);
      const JsonToken token = reader_.next();
      if (field == fields.end()) {
        reader_.skip_value(token);
      } else if (Converted item = value(field->type, token)) {
        values[field - fields.begin()] = std::move(*item);
      } else {
        lost_a_field_ = true;
      }
    }
    return Value{std::move(values)};
  }

  const JsonParser& parser_;
  runtime::JsonReader reader_;
  Arena& arena_;
  bool lost_a_field_ = false;
};

JsonParser::JsonParser(DataType type, const plan::Options& options, runtime::TimeZone zone)
    : type_(std::move(type)), zone_(std::move(zone)) {
  if (type_.contains(TypeId::DayTimeInterval) || type_.contains(TypeId::YearMonthInterval))
    throw unsupported("reading an interval from JSON");
  for (const auto& [key, value] : options) {
    if (key == "dateformat") {
      dates_.emplace(value);
    } else if (key == "timestampformat") {
      timestamps_.emplace(value);
    } else if (key == "timezone") {
      zone_ = spark::zone_named(value);
    } else if (key == "columnnameofcorruptrecord") {
      corrupt_field_ = value;
    } else if (key == "mode" && (ascii_lower(value) == "failfast" || ascii_lower(value) == "permissive")) {
      fails_fast_ = ascii_lower(value) == "failfast";
    } else {
      throw unknown_option(key, value);
    }
  }
}

Value JsonParser::parse(std::string_view text, Arena& arena) const {
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) return {};
  Reading reading(*this, text, arena);
  Converted result = reading.document(type_);
  if (result && !reading.lost_a_field()) return std::move(*result);
  if (fails_fast_) {
    throw Error(
        ErrorKind::Execution, "MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
        fmt::format("Malformed records are detected in record parsing: {}. Parse Mode: FAILFAST. To process malformed "
                    "records as null result, try setting the option 'mode' as 'PERMISSIVE'.",
                    text));
  }
  if (!type_.is(TypeId::Struct)) return std::move(result).value_or(Value());
  Value::List values = result ? result->list() : Value::List(type_.fields().size());
  for (size_t i = 0; i < values.size(); ++i) {
    const Field& field = type_.fields()[i];
    if (field.name == corrupt_field_ && field.type.is(TypeId::String)) values[i] = {std::string(text)};
  }
  return {std::move(values)};
}

JsonPrinter::JsonPrinter(const plan::Options& options, runtime::TimeZone zone, std::string zone_name)
    : zone_(std::move(zone)), zone_name_(std::move(zone_name)) {
  for (const auto& [key, value] : options) {
    if (key == "dateformat") {
      dates_ = spark::TimeFormatter(value);
    } else if (key == "timestampformat") {
      timestamps_ = spark::TimeFormatter(value);
    } else if (key == "timezone") {
      zone_ = spark::zone_named(zone_name_ = value);
    } else if (key == "ignorenullfields" && (ascii_lower(value) == "true" || ascii_lower(value) == "false")) {
      skips_nulls_ = ascii_lower(value) == "true";
    } else {
      throw unknown_option(key, value);
    }
  }
}

void JsonPrinter::append(TextBuilder& out, const DataType& type, Ref value) const {
  if (value.is_null()) return out.append("null");
  if (type.is_nested()) return append_nested(out, type, value);
  const bool is_bare = type.id() <= TypeId::Decimal && (!type.is_floating() || std::isfinite(value.floating(type)));
  if (is_bare) return append_value(out, type, value, {.plain_decimals = false});
  TextBuilder text(out.arena());
  switch (type.id()) {
    case TypeId::Binary:
      text.append(runtime::encode_base64(value.text(), runtime::Base64Alphabet::Standard, out.arena()));
      break;
    case TypeId::Date:
      dates_.append(text, multiply_exactly(value.as<int32_t>(), runtime::micros_per_day), {}, "UTC");
      break;
    case TypeId::Timestamp: timestamps_.append(text, value.as<int64_t>(), zone_, zone_name_); break;
    case TypeId::TimestampNtz: local_timestamps_.append(text, value.as<int64_t>(), {}, "UTC"); break;
    default: append_value(text, type, value, {});
  }
  spark::append_json_text(out, text.view());
}

void JsonPrinter::append_nested(TextBuilder& out, const DataType& type, Ref value) const {
  out.append(type.is(TypeId::Array) ? '[' : '{');
  const size_t start = out.size();
  const auto add = [&](std::optional<std::string_view> key, const DataType& item_type, Ref item) {
    if (out.size() > start) out.append(',');
    if (key) {
      spark::append_json_text(out, *key);
      out.append(':');
    }
    append(out, item_type, item);
  };
  if (type.is(TypeId::Struct)) {
    for (size_t i = 0; i < type.fields().size(); ++i) {
      if (!skips_nulls_ || !value.field(i).is_null()) add(type.fields()[i].name, type.fields()[i].type, value.field(i));
    }
  } else if (type.is(TypeId::Array)) {
    for (const Ref element : value.elements()) add(std::nullopt, type.element().type, element);
  } else {
    const DataType& key_type = type.key().type;
    if (key_type.id() > TypeId::String)
      throw unsupported(fmt::format("writing a map with keys of {} as JSON", quoted_type(key_type)));
    for (const Ref entry : value.elements()) {
      TextBuilder key(out.arena());
      append_value(key, key_type, entry.field(0), {.plain_decimals = false});
      add(key.view(), type.value().type, entry.field(1));
    }
  }
  out.append(type.is(TypeId::Array) ? ']' : '}');
}

}  // namespace firesteel::functions
