#include "formats/scalars.h"

#include <algorithm>
#include <array>

#include "runtime/number/integer_text.h"
#include "runtime/spark/number_text.h"
#include "runtime/spark/time_text.h"
#include "runtime/text/ascii.h"
#include "runtime/variant/json.h"

namespace firesteel::formats {
namespace {

namespace spark = runtime::spark;

constexpr std::string_view iso_date = "yyyy-MM-dd";

Int128 integer_at(const DataType& type, const ColumnView& column, size_t row) {
  switch (storage_of(type)) {
    case Storage::Int8: return column.at<int8_t>(row);
    case Storage::Int16: return column.at<int16_t>(row);
    case Storage::Int32: return column.at<int32_t>(row);
    case Storage::Int64: return column.at<int64_t>(row);
    default: return column.at<StoredInt128>(row);
  }
}

// Most decimals fit 64 bits, and have too few places to be written with an exponent.
void append_decimal(runtime::TextBuilder& out, Int128 unscaled, int scale) {
  constexpr int always_plain = 6;
  if (scale > always_plain || unscaled > INT64_MAX || unscaled < -INT64_MAX)
    return runtime::append_decimal(out, unscaled, scale);
  if (unscaled < 0) out.append('-');
  const uint64_t digits = runtime::magnitude(static_cast<int64_t>(unscaled));
  const uint64_t one = runtime::powers_of_ten<int64_t>[scale];
  runtime::append_integer(out, static_cast<int64_t>(digits / one));
  if (scale == 0) return;
  out.append('.');
  runtime::append_zero_padded(out, digits % one, scale);
}

constexpr const char* iso_timestamp = "yyyy-MM-dd'T'HH:mm:ss.SSSXXX";

// Early versions of Spark wrote "GMT" before the offset, so it tries again without.
template <class Read>
auto with_or_without_gmt(std::string_view text, const Read& read) {
  const auto value = read(text);
  const size_t gmt = value ? std::string_view::npos : text.find("GMT");
  return gmt == std::string_view::npos ? value : read(std::string(text).erase(gmt, 3));
}

std::string take_zone_name(Options& options, const plan::Settings& settings) {
  options.take_default("locale", "en-US");
  return options.take("timeZone").value_or(settings.time_zone());
}

}  // namespace

std::optional<int64_t> read_java_long(std::string_view text) {
  const bool negative = text.starts_with('-');
  const std::string_view digits = text.substr(negative || text.starts_with('+') ? 1 : 0);
  if (digits.empty()) return std::nullopt;
  uint64_t value = 0;
  size_t at = 0;
  for (; at < digits.size() && runtime::is_ascii_digit(digits[at]); ++at) value = value * 10 + (digits[at] - '0');
  if (at == digits.size()) {
    if (at > runtime::max_digits<int64_t>) return spark::read_integer(text);
    return static_cast<int64_t>(negative ? -value : value);
  }
  // Java takes the digits of any script.
  if (static_cast<uint8_t>(digits[at]) < 0x80 || digits.find_first_of(".eE") != std::string_view::npos)
    return std::nullopt;
  const std::optional<runtime::ParsedDecimal> number = read_java_decimal(text);
  if (!number || number->digits > INT64_MAX) return std::nullopt;
  return static_cast<int64_t>(negative ? -number->digits : number->digits);
}

std::optional<runtime::ParsedDecimal> read_java_decimal(std::string_view text) {
  return spark::java_trim(text).size() == text.size() ? spark::read_decimal(text) : std::nullopt;
}

std::optional<runtime::ParsedDecimal> read_grouped_decimal(std::string_view text) {
  if (std::optional<runtime::ParsedDecimal> number = read_java_decimal(text)) return number;
  std::string digits(text);
  return std::erase(digits, ',') > 0 ? read_java_decimal(digits) : std::nullopt;
}

bool store_decimal(std::string_view text, const DataType& type, ColumnWriter& column, size_t row) {
  const std::optional<runtime::ParsedDecimal> number = read_grouped_decimal(text);
  const std::optional<Int128> unscaled =
      number ? runtime::rescale(*number, type.scale(), runtime::Rounding::HalfUp) : std::nullopt;
  const Int128 limit = runtime::powers_of_ten<Int128>[type.precision()];
  if (!unscaled || *unscaled >= limit || *unscaled <= -limit) return false;
  switch (storage_of(type)) {
    case Storage::Int16: return store<int16_t>(unscaled, column, row);
    case Storage::Int32: return store<int32_t>(unscaled, column, row);
    case Storage::Int64: return store<int64_t>(unscaled, column, row);
    default: return store<StoredInt128>(unscaled, column, row);
  }
}

std::optional<DataType> decimal_type_of(const runtime::ParsedDecimal& number) {
  if (number.dropped > 0 || number.scale < 0 || number.scale > DataType::max_decimal_precision) return std::nullopt;
  const auto scale = static_cast<int>(number.scale);
  return DataType::decimal(std::max({runtime::count_digits(number.digits), scale, 1}), scale);
}

DataType wider_number(const DataType& a, const DataType& b) {
  if (a.is(TypeId::Double) || b.is(TypeId::Double)) return TypeId::Double;
  if (a.is_integral() && b.is_integral()) return std::max(a.id(), b.id());
  const auto whole_digits = [](const DataType& type) {
    if (type.is(TypeId::Decimal)) return type.precision() - type.scale();
    return type.is(TypeId::Int) ? 10 : 20;
  };
  const int scale = std::max(a.scale(), b.scale());
  const int precision = std::max(whole_digits(a), whole_digits(b)) + scale;
  return precision > DataType::max_decimal_precision ? TypeId::Double : DataType::decimal(precision, scale);
}

TimeReader::TimeReader(Options& options, const plan::Settings& settings)
    : zone_(spark::zone_named(take_zone_name(options, settings))) {
  const std::optional<std::string> date_pattern = options.take("dateFormat");
  const std::optional<std::string> timestamp_pattern = options.take("timestampFormat");
  if (const std::optional<std::string> pattern = options.take("timestampNTZFormat"))
    local_timestamps_.emplace(*pattern);
  if (settings.text("spark.sql.legacy.timeParserPolicy") == "legacy") {
    legacy_dates_.emplace(date_pattern.value_or(std::string(iso_date)), spark::LegacyTimeParser::Use::File);
    legacy_timestamps_.emplace(timestamp_pattern.value_or(iso_timestamp), spark::LegacyTimeParser::Use::File);
    return;
  }
  if (date_pattern) dates_.emplace(*date_pattern);
  if (timestamp_pattern) timestamps_.emplace(*timestamp_pattern);
  constexpr std::array castable = {"yyyy-MM-dd", "yyyy-M-d", "yyyy-M-dd", "yyyy-MM-d", "yyyy-MM", "yyyy-M", "yyyy"};
  dates_are_timestamps_ =
      !timestamps_ && (!date_pattern || std::ranges::find(castable, *date_pattern) != castable.end());
}

std::optional<int32_t> TimeReader::date(std::string_view text) const {
  if (const std::optional<int64_t> time = legacy_dates_ ? legacy_dates_->instant(text, {}) : std::nullopt)
    return static_cast<int32_t>(runtime::day_of_micros(*time));
  if (!dates_) {
    const std::optional<runtime::CivilDate> plain = read_iso_date(text);
    return plain ? static_cast<int32_t>(runtime::days_from_civil(*plain)) : with_or_without_gmt(text, spark::read_date);
  }
  const std::optional<spark::ParsedTime> time = dates_->parse(text);
  return time ? std::optional(static_cast<int32_t>(runtime::day_of_micros(time->local_micros))) : std::nullopt;
}

std::optional<int64_t> TimeReader::timestamp(std::string_view text) const {
  if (const std::optional<int64_t> time = legacy_timestamps_ ? legacy_timestamps_->instant(text, zone_) : std::nullopt)
    return time;
  if (!timestamps_)
    return with_or_without_gmt(text, [this](std::string_view time) { return spark::read_timestamp(time, zone_); });
  const std::optional<spark::ParsedTime> time = timestamps_->parse(text);
  return time ? std::optional(time->instant(zone_)) : std::nullopt;
}

// Unlike a cast, this fails for a text that names a zone.
std::optional<int64_t> TimeReader::local_timestamp(std::string_view text) const {
  if (local_timestamps_) {
    const std::optional<spark::ParsedTime> time = local_timestamps_->parse(text);
    return time && !time->zone ? std::optional(time->local_micros) : std::nullopt;
  }
  const bool names_zone = spark::read_timestamp(text, {}) == spark::read_timestamp(text, runtime::TimeZone::fixed(1));
  return names_zone ? std::nullopt : spark::read_local_timestamp(text);
}

bool TimeReader::looks_like_date(std::string_view text) const {
  if (legacy_dates_) return false;
  if (dates_) return dates_->parse(text).has_value();
  if (read_iso_date(text)) return true;
  static const spark::TimeParser pattern(iso_date);
  return pattern.parse(text).has_value();
}

bool TimeReader::looks_like_timestamp(std::string_view text) const {
  if (legacy_timestamps_) return legacy_timestamps_->instant(text, zone_).has_value();
  return timestamps_ ? timestamps_->parse(text).has_value() : spark::read_timestamp(text, zone_).has_value();
}

ScalarPrinter::ScalarPrinter(Options& options, const plan::Settings& settings)
    : zone_name_(take_zone_name(options, settings)),
      zone_(spark::zone_named(zone_name_)),
      timestamps_(options.take("timestampFormat").value_or(iso_timestamp)),
      local_timestamps_(options.take("timestampNTZFormat").value_or("yyyy-MM-dd'T'HH:mm:ss.SSS")) {
  if (const std::optional<std::string> pattern = options.take("dateFormat")) dates_.emplace(*pattern);
}

void ScalarPrinter::append(runtime::TextBuilder& out, const DataType& type, const ColumnView& column,
                           size_t row) const {
  switch (type.id()) {
    case TypeId::Boolean: return out.append(column.at<bool>(row) ? "true" : "false");
    case TypeId::Float: return spark::append_float(out, column.at<float>(row));
    case TypeId::Double: return spark::append_double(out, column.at<double>(row));
    case TypeId::Decimal: return formats::append_decimal(out, integer_at(type, column, row), type.scale());
    case TypeId::String: return out.append(column.text(row));
    case TypeId::Variant: return runtime::append_variant_json(out, runtime::Variant(column.text(row)), zone_);
    case TypeId::Date: {
      const std::optional<int64_t> midnight = spark::checked_micros(column.at<int32_t>(row), 0);
      if (!midnight) throw unsupported("writing a date beyond the range of timestamps as text");
      return dates_ ? dates_->append(out, *midnight, {}, "UTC") : spark::append_date(out, column.at<int32_t>(row));
    }
    case TypeId::Timestamp: return timestamps_.append(out, column.at<int64_t>(row), zone_, zone_name_);
    case TypeId::TimestampNtz: return local_timestamps_.append(out, column.at<int64_t>(row), {}, "UTC");
    case TypeId::DayTimeInterval:
    case TypeId::YearMonthInterval:
      return spark::append_interval(out, static_cast<int64_t>(integer_at(type, column, row)), type.first_unit(),
                                    type.last_unit());
    default:
      if (!type.is_integral()) throw unsupported("writing a value of " + type.sql() + " as CSV or JSON");
      return runtime::append_integer(out, static_cast<int64_t>(integer_at(type, column, row)));
  }
}

}  // namespace firesteel::formats
