#include "sql/types.h"

#include <fmt/core.h>
#include <fmt/format.h>

#include <array>
#include <charconv>

#include "common/names.h"
#include "plan/field_metadata.h"
#include "sql/literals.h"

namespace firesteel::sql {
namespace {

struct PlainType {
  std::string_view names;
  TypeId id;
};

constexpr std::array<PlainType, 14> plain_types = {{
    {"BOOLEAN", TypeId::Boolean},
    {"TINYINT BYTE", TypeId::Byte},
    {"SMALLINT SHORT", TypeId::Short},
    {"INT INTEGER", TypeId::Int},
    {"BIGINT LONG", TypeId::Long},
    {"FLOAT REAL", TypeId::Float},
    {"DOUBLE", TypeId::Double},
    {"DATE", TypeId::Date},
    {"TIMESTAMP TIMESTAMP_LTZ", TypeId::Timestamp},
    {"TIMESTAMP_NTZ", TypeId::TimestampNtz},
    {"STRING", TypeId::String},
    {"BINARY", TypeId::Binary},
    {"VARIANT", TypeId::Variant},
    {"VOID", TypeId::Null},
}};

std::vector<int> read_sizes(Cursor& in) {
  if (!in.accept("(")) return {};
  std::vector<int> sizes = in.comma_separated([&] { return read_size(in); });
  in.expect(")");
  return sizes;
}

void read_collation(Cursor& in) {
  if (in.accept("COLLATE") && !in.accept("UTF8_BINARY")) throw unsupported("collations");
}

Field read_field(Cursor& in, SizedStrings sized_strings) {
  Field field{.name = in.name()};
  in.accept(":");
  field.type = read_type(in, sized_strings);
  field.nullable = !in.accept("NOT NULL");
  if (in.accept("COMMENT")) plan::set_metadata(field, plan::comment_key, read_string(in));
  return field;
}

DataType read_nested_type(Cursor& in, const Token& name, SizedStrings sized_strings) {
  const Cursor::Nested nested(in);
  if (name.is("STRUCT") && in.accept("<>")) return DataType::structure({});
  if (!in.accept("<")) {
    const std::string upper = ascii_upper(name.text);
    throw in.error(name, "INCOMPLETE_TYPE_DEFINITION." + upper,
                   fmt::format(R"(Incomplete complex type: The definition of "{}" type is incomplete.)", upper));
  }
  DataType type;
  if (name.is("STRUCT")) {
    type = in.peek().is_name() ? read_fields(in, sized_strings) : DataType::structure({});
  } else if (name.is("ARRAY")) {
    type = DataType::array(read_type(in, sized_strings));
  } else {
    const DataType key = read_type(in, sized_strings);
    in.expect(",");
    type = DataType::map(key, read_type(in, sized_strings));
  }
  in.expect_closing_angle();
  return type;
}

DataType read_interval_type(Cursor& in) {
  const auto first = interval_unit(in.peek());
  if (!first) return TypeId::CalendarInterval;
  in.next();
  if (!in.accept("TO")) return DataType::interval(*first, *first);
  const auto last = interval_unit(in.peek());
  if (!last || !is_interval_range(*first, *last)) throw in.syntax_error();
  in.next();
  return DataType::interval(*first, *last);
}

DataType read_sized_string(Cursor& in, const Token& name, SizedStrings sized_strings) {
  if (!in.accept("(")) {
    throw in.error(name, "DATATYPE_MISSING_SIZE",
                   fmt::format(R"(DataType "{0}" requires a length parameter, for example "{0}"(10). )"
                               "Please specify the length.",
                               ascii_upper(name.text)));
  }
  read_size(in);
  in.expect(")");
  read_collation(in);
  if (sized_strings == SizedStrings::AsString) return TypeId::String;
  throw analysis_error("UNSUPPORTED_CHAR_OR_VARCHAR_AS_STRING",
                       "The char/varchar type can't be used in the table schema.");
}

}  // namespace

int read_size(Cursor& in) {
  const std::string_view text = in.peek().text;
  int size = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), size);
  if (problem != std::errc() || end != text.data() + text.size()) throw in.syntax_error();
  in.next();
  return size;
}

std::optional<IntervalUnit> interval_unit(const Token& token) {
  static constexpr std::array names = {"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"};
  for (size_t i = 0; i < names.size(); ++i) {
    if (token.is(names[i])) return static_cast<IntervalUnit>(i);
  }
  return std::nullopt;
}

bool is_interval_range(IntervalUnit first, IntervalUnit last) {
  return first < last && (first >= IntervalUnit::Day || last <= IntervalUnit::Month);
}

DataType read_type(Cursor& in, SizedStrings sized_strings) {
  if (!in.peek().is_name()) throw in.syntax_error();
  const Token name = in.next();
  if (name.is_one_of("ARRAY MAP STRUCT")) return read_nested_type(in, name, sized_strings);
  if (name.is("INTERVAL")) return read_interval_type(in);
  if (name.is_one_of("CHAR CHARACTER VARCHAR")) return read_sized_string(in, name, sized_strings);
  if (name.is_one_of("TIME GEOMETRY GEOGRAPHY")) throw unsupported("the type " + ascii_upper(name.text));
  if (name.is("TIMESTAMP") && in.accept("WITHOUT TIME ZONE")) return TypeId::TimestampNtz;
  if (name.is("TIMESTAMP") && in.accept("WITH LOCAL TIME ZONE")) return TypeId::Timestamp;
  if (name.is("STRING")) read_collation(in);

  const std::vector<int> sizes = read_sizes(in);
  if (name.is_one_of("DECIMAL DEC NUMERIC") && sizes.size() <= 2) {
    return DataType::decimal(sizes.empty() ? 10 : sizes[0], sizes.size() == 2 ? sizes[1] : 0);
  }
  for (const PlainType& type : plain_types) {
    if (sizes.empty() && name.is_one_of(type.names)) return type.id;
  }
  const std::string shown = sizes.empty() ? "" : fmt::format("({})", fmt::join(sizes, ","));
  throw in.error(name, "UNSUPPORTED_DATATYPE",
                 fmt::format(R"(Unsupported data type "{}{}".)", ascii_upper(name.text), shown));
}

DataType read_fields(Cursor& in, SizedStrings sized_strings) {
  return DataType::structure(in.comma_separated([&] { return read_field(in, sized_strings); }));
}

}  // namespace firesteel::sql
