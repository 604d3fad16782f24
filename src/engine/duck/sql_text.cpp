#include "engine/duck/sql_text.h"

#include <fmt/core.h>

#include "common/error.h"

namespace firesteel::engine {
namespace {

std::string quoted(std::string_view text, char quote) {
  if (text.find('\0') != std::string_view::npos)
    throw unsupported("a NUL character in a path or a stored column's name");
  std::string result(1, quote);
  for (const char c : text) result.append(c == quote ? 2 : 1, c);
  return result + quote;
}

}  // namespace

std::string column_name(plan::ColumnId id) { return fmt::format("c{}", static_cast<uint64_t>(id)); }

std::string type_sql(const DataType& type) {
  switch (type.id()) {
    case TypeId::Boolean: return "BOOLEAN";
    case TypeId::Byte: return "TINYINT";
    case TypeId::Short: return "SMALLINT";
    case TypeId::Null:
    case TypeId::Int:
    case TypeId::YearMonthInterval: return "INTEGER";
    case TypeId::Long:
    case TypeId::DayTimeInterval: return "BIGINT";
    case TypeId::CalendarInterval: return "HUGEINT";
    case TypeId::Float: return "FLOAT";
    case TypeId::Double: return "DOUBLE";
    case TypeId::Decimal: return fmt::format("DECIMAL({},{})", type.precision(), type.scale());
    case TypeId::String: return "VARCHAR";
    case TypeId::Variant:
    case TypeId::Binary: return "BLOB";
    case TypeId::Date: return "DATE";
    case TypeId::Timestamp: return "TIMESTAMPTZ";
    case TypeId::TimestampNtz: return "TIMESTAMP";
    case TypeId::Array: return type_sql(type.element().type) + "[]";
    case TypeId::Map: return fmt::format("MAP({}, {})", type_sql(type.key().type), type_sql(type.value().type));
    case TypeId::Struct: break;
  }
  if (type.fields().empty()) throw unsupported("a struct without fields");
  Texts fields;
  for (const Field& field : type.fields()) fields.push_back(fmt::format("f{} {}", fields.size(), type_sql(field.type)));
  return fmt::format("STRUCT({})", joined(fields));
}

std::string quoted_text(std::string_view text) { return quoted(text, '\''); }

std::string quoted_identifier(std::string_view name) {
  if (name.empty()) throw unsupported("storing a column whose name is empty");
  return quoted(name, '"');
}

std::string joined(const Texts& texts, std::string_view separator) {
  std::string result;
  for (size_t i = 0; i < texts.size(); ++i) result.append(i == 0 ? "" : separator).append(texts[i]);
  return result;
}

std::string direction_sql(plan::SortDirection direction) {
  return fmt::format("{} NULLS {}", direction.ascending ? "ASC" : "DESC", direction.nulls_first ? "FIRST" : "LAST");
}

}  // namespace firesteel::engine
