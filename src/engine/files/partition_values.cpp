#include "engine/files/partition_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analyzer/names.h"
#include "functions/functions.h"
#include "runtime/regex/regex.h"

namespace firesteel::engine {
namespace {

// Null where the text is not of the type.
Value parse(const std::string& text, const DataType& type, const functions::Context& context) {
  const functions::Operand cast =
      functions::explicit_cast(functions::literal(TypeId::String, {text}, context), type, plan::CastMode::Try, context);
  const auto* literal = cast.expr->as<plan::Literal>();
  if (literal == nullptr) throw unsupported(fmt::format("a partition column of type {}", type.simple_string()));
  return literal->value;
}

DataType type_of(const std::string& text, const functions::Context& context) {
  const auto shape = [](std::string_view pattern) {
    return std::get<runtime::Regex>(
        runtime::Regex::compile(pattern, {.utf8 = false, .anchor_start = true, .anchor_end = true}));
  };
  static const runtime::Regex integer = shape(R"([-+]?\d+)");
  static const std::pair<runtime::Regex, TypeId> candidates[] = {
      {integer, TypeId::Int},
      {integer, TypeId::Long},
      {integer, TypeId::Decimal},
      {shape(R"([-+]?(NaN|Infinity|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?[dDfF]?))"), TypeId::Double},
      {shape(R"(\d{4}-\d\d-\d\d)"), TypeId::Date},
      {shape(R"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d)?)"), TypeId::Timestamp},
  };
  for (const auto& [pattern, id] : candidates) {
    if (pattern.search(text).status != runtime::MatchStatus::Found) continue;
    const auto digits = static_cast<int>(text.size() - std::min(text.size() - 1, text.find_first_not_of("+-0")));
    const DataType type =
        id == TypeId::Decimal ? DataType::decimal(std::min(digits, DataType::max_decimal_precision), 0) : id;
    if (!parse(text, type, context).is_null()) return type;
  }
  return TypeId::String;
}

DataType wider(const DataType& a, const DataType& b, const functions::Context& context) {
  if (a.is(TypeId::Null) || a == b) return b;
  const auto is_time = [](const DataType& type) { return type.is(TypeId::Date) || type.is(TypeId::Timestamp); };
  if (is_time(a) && is_time(b)) return TypeId::Timestamp;
  // A double would round a long number.
  const bool loses_digits = a.is(TypeId::Double) != b.is(TypeId::Double) && !a.is(TypeId::Int) && !b.is(TypeId::Int);
  return a.is_numeric() && b.is_numeric() && !loses_digits ? functions::wider_type(a, b, context).value()
                                                           : TypeId::String;
}

void add_partition(plan::FileSet& files, const std::vector<std::vector<PartitionFolder>>& folders, size_t level,
                   const Field* declared, const functions::Context& context) {
  std::map<std::string, Value> values;
  for (const std::vector<PartitionFolder>& path : folders) {
    if (path[level].value) values.try_emplace(*path[level].value);
  }
  Field field = declared != nullptr ? *declared : Field{folders[0][level].column, TypeId::Null};
  if (declared == nullptr) {
    for (const auto& [text, value] : values) field.type = wider(field.type, type_of(text, context), context);
  }
  for (auto& [text, value] : values) {
    value = parse(text, field.type, context);
    if (!value.is_null()) continue;
    throw Error(ErrorKind::Runtime, "INVALID_PARTITION_VALUE",
                fmt::format(R"(Failed to cast value '{}' to data type "{}" for partition column `{}`.)", text,
                            field.type.sql(), field.name));
  }
  for (size_t i = 0; i < folders.size(); ++i) {
    const std::optional<std::string>& text = folders[i][level].value;
    files.files[i].partition_values.push_back(text ? values.at(*text) : Value{});
  }
  files.partition_fields.push_back(std::move(field));
}

}  // namespace

void add_partitions(plan::FileSet& files, const std::vector<std::vector<PartitionFolder>>& folders,
                    std::span<const Field> declared, const plan::Settings& settings) {
  const analyzer::Names names(settings.case_sensitive());
  const auto same_column = [&](const PartitionFolder& a, const PartitionFolder& b) {
    return names.match(a.column, b.column);
  };
  for (size_t i = 1; i < folders.size(); ++i) {
    if (std::ranges::equal(folders[0], folders[i], same_column)) continue;
    throw Error(ErrorKind::Runtime, "CONFLICTING_PARTITION_COLUMN_NAMES",
                fmt::format("The folders above {} and {} name different partition columns.", files.files[0].path,
                            files.files[i].path));
  }
  for (size_t level = 0; !folders.empty() && level < folders[0].size(); ++level) {
    const auto field =
        std::ranges::find_if(declared, [&](const Field& f) { return names.match(f.name, folders[0][level].column); });
    add_partition(files, folders, level, field == declared.end() ? nullptr : &*field, {settings});
  }
}

}  // namespace firesteel::engine
