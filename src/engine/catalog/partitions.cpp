#include "engine/catalog/partitions.h"

#include <fmt/format.h>

#include <algorithm>

#include "analyzer/scope.h"
#include "analyzer/sized_strings.h"
#include "common/names.h"
#include "engine/files/work_folder.h"

namespace firesteel::engine {
namespace {

using plan::StoredTable;

// The text that a writer would give the value.
PartitionFolder folder_for(CatalogCall& call, const Field& field, const ast::ExprPtr& value) {
  const auto cast = [](const ast::ExprPtr& from, const DataType& type, plan::CastMode mode) {
    return ast::make(ast::Cast{type, mode}, {from});
  };
  const bool is_legacy = call.settings.text("spark.sql.storeAssignmentPolicy") == "legacy";
  const ast::ExprPtr typed = cast(value, field.type, is_legacy ? plan::CastMode::Legacy : plan::CastMode::Ansi);
  analyzer::Scope scope(call.analysis(), analyzer::resolve(call.analysis(), ast::OneRow{}));
  analyzer::Operand text = scope.resolve(cast(typed, TypeId::String, plan::CastMode::Ansi));
  if (const auto sized = plan::sized_string(field)) text.expr = analyzer::fitted(text.expr, *sized);
  const Value constant = scope.constant(text, "A partition's value");
  return {field.name, constant.is_null() || constant.text().empty() ? std::nullopt : std::optional(constant.text())};
}

Error already_exists(const StoredTable& table, const PartitionValues& values) {
  return analysis_error("PARTITIONS_ALREADY_EXIST",
                        fmt::format("Cannot ADD or RENAME TO partition(s) {} in table {} because they already exist.",
                                    values.describe(), table.name.quoted()));
}

std::string existing_name(const StoredTable& table, const PartitionValues& values) {
  if (!table.partitions.contains(values.name())) throw partition_not_found(table, values.describe());
  return values.name();
}

void place_partition(StoredTable& table, const std::string& name, const std::string& folder) {
  const std::optional<std::string_view> inside = relative_to(table.location, folder);
  table.partitions[name] = !inside ? folder : (*inside == name ? "" : "./" + std::string(*inside));
}

// The name of the partition that a folder holds, if it holds one.
std::optional<std::string> name_of_folder(CatalogCall& call, const StoredTable& table, std::string_view relative) {
  std::vector<PartitionFolder> values = parse_partition(relative);
  if (values.size() != table.partition_columns ||
      std::cmp_not_equal(std::ranges::count(relative, '/') + 1, values.size()))
    return std::nullopt;
  std::vector<std::string> names;
  for (const Field& field : table.partition_fields()) {
    const PartitionFolder& found = values[names.size()];
    if (!call.analysis().names.match(found.column, field.name)) return std::nullopt;
    names.push_back(folder_name({field.name, found.value}));
  }
  return fmt::format("{}", fmt::join(names, "/"));
}

// Only what lies inside the folder that we made.
void delete_partition_folder(CatalogCall& call, const StoredTable& table, const std::string& folder) {
  const std::string path = absolute_path(folder);
  if (table.owns_folder && !relative_to(table.location, path).value_or("").empty())
    call.warehouse().files(path)->remove({path, true});
}

}  // namespace

PartitionValues::PartitionValues(CatalogCall& call, const StoredTable& table, const ast::PartitionSpec& spec)
    : table_(table), values_(table.partition_columns) {
  const std::span<const Field> fields = table.partition_fields();
  std::vector<std::string> names;
  for (const auto& [name, value] : spec) {
    const auto field =
        std::ranges::find_if(fields, [&](const Field& each) { return call.analysis().names.match(each.name, name); });
    if (field == fields.end()) throw partition_not_found(table, quoted_name(name));
    if (value) values_[field - fields.begin()] = folder_for(call, *field, value);
    names.push_back(name);
  }
  call.analysis().names.require_distinct(names);
}

size_t PartitionValues::leading() const {
  const auto is_given = [](const std::optional<PartitionFolder>& value) { return value.has_value(); };
  if (std::ranges::is_partitioned(values_, is_given)) return std::ranges::count_if(values_, is_given);
  throw analysis_error("",
                       fmt::format("The ordering of partition columns is [{}]. All partition columns having constant "
                                   "values need to appear before other partition columns that do not have an "
                                   "assigned constant value.",
                                   fmt::join(analyzer::names_of(table_.partition_fields()), ",")));
}

std::string PartitionValues::prefix() const {
  std::string path;
  for (const std::optional<PartitionFolder>& value : std::span(values_).first(leading()))
    path += (path.empty() ? "" : "/") + folder_name(value.value());
  return path;
}

std::string PartitionValues::name() const {
  if (std::ranges::all_of(values_, &std::optional<PartitionFolder>::has_value)) return prefix();
  throw analysis_error(
      "", fmt::format("Partition spec is invalid. The spec must match the partition spec ({}) defined in table '{}'.",
                      fmt::join(analyzer::names_of(table_.partition_fields()), ", "), table_.name.quoted()));
}

std::vector<std::string> PartitionValues::matches() const {
  const auto agrees = [](const std::optional<PartitionFolder>& wanted, const PartitionFolder& found) {
    return !wanted || wanted->value == found.value;
  };
  std::vector<std::string> names;
  for (const auto& [name, location] : table_.partitions) {
    if (std::ranges::equal(values_, parse_partition(name), agrees)) names.push_back(name);
  }
  return names;
}

std::string PartitionValues::describe() const {
  std::vector<std::string> parts;
  for (const std::optional<PartitionFolder>& value : values_) {
    if (value) parts.push_back(quoted_name(value->column) + " = " + value->value.value_or("null"));
  }
  return fmt::format("PARTITION ({})", fmt::join(parts, ", "));
}

std::vector<PartitionFolder> parse_partition(std::string_view name) {
  std::vector<PartitionFolder> values;
  while (!name.empty()) {
    const size_t end = std::min(name.find('/'), name.size());
    if (std::optional<PartitionFolder> value = parse_folder_name(name.substr(0, end)))
      values.push_back(*std::move(value));
    name.remove_prefix(std::min(end + 1, name.size()));
  }
  return values;
}

std::string partition_folder(const StoredTable& table, const std::string& name) {
  const auto found = table.partitions.find(name);
  const bool is_usual = found == table.partitions.end() || found->second.empty();
  return is_usual ? child_of(table.location, name) : location_in(table.location, found->second);
}

Error partition_not_found(const StoredTable& table, std::string_view partition) {
  return analysis_error("PARTITIONS_NOT_FOUND", fmt::format("The partition(s) {} cannot be found in table {}.",
                                                            partition, table.name.quoted()));
}

void require_partitioned(const StoredTable& table) {
  if (table.partition_columns > 0) return;
  throw analysis_error(
      "INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY",
      fmt::format("The partition command is invalid. Table {} is not partitioned.", table.name.quoted()));
}

void apply(CatalogCall& call, StoredTable& table, const ast::AddPartitions& add) {
  require_partitioned(table);
  for (const ast::SetLocation& partition : add.partitions) {
    const PartitionValues values(call, table, partition.partition);
    const std::string name = values.name();
    if (table.partitions.contains(name) && !add.if_not_exists) throw already_exists(table, values);
    if (table.partitions.try_emplace(name).second && !partition.location.empty()) apply(call, table, partition);
  }
}

void apply(CatalogCall& call, StoredTable& table, const ast::DropPartitions& drop) {
  require_partitioned(table);
  std::set<std::string> names;
  for (const ast::PartitionSpec& spec : drop.partitions) {
    // Without a value it would match every partition.
    if (std::ranges::any_of(spec, [](const auto& column) { return !column.second; })) {
      throw analysis_error("INVALID_SQL_SYNTAX.EMPTY_PARTITION_VALUE",
                           "Invalid SQL syntax: A partition key must set a value.");
    }
    const PartitionValues values(call, table, spec);
    // Only under Hive does a part of the values stand for all partitions that have them.
    const bool can_match = spec.size() == table.partition_columns || uses_hive(call.settings);
    const std::vector<std::string> matches = can_match ? values.matches() : std::vector<std::string>();
    if (matches.empty() && !drop.if_exists) throw partition_not_found(table, values.describe());
    names.insert(matches.begin(), matches.end());
  }
  for (const std::string& name : names) {
    delete_partition_folder(call, table, partition_folder(table, name));
    table.partitions.erase(name);
  }
}

void apply(CatalogCall& call, StoredTable& table, const ast::RenamePartition& rename) {
  require_partitioned(table);
  const std::string from = existing_name(table, PartitionValues(call, table, rename.from));
  const PartitionValues to(call, table, rename.to);
  if (table.partitions.contains(to.name())) throw already_exists(table, to);
  std::string folder = partition_folder(table, from);
  const std::string new_folder = partition_folder(table, to.name());
  const std::shared_ptr<FileSystem> files = call.warehouse().files(folder);
  if (table.owns_folder && table.partitions.at(from).empty() && call.warehouse().is_empty(new_folder)) {
    if (files->info(folder)) files->move({folder, true}, new_folder);
    folder = new_folder;
  }
  table.partitions.erase(from);
  place_partition(table, to.name(), folder);
}

void apply(CatalogCall& call, StoredTable& table, const ast::RecoverPartitions& recover) {
  if (table.partition_columns == 0) {
    throw analysis_error(
        "NOT_A_PARTITIONED_TABLE",
        fmt::format("Operation MSCK REPAIR TABLE is not allowed for {} because it is not a partitioned "
                    "table.",
                    table.name.quoted()));
  }
  std::erase_if(table.partitions, [&](const auto& partition) {
    const std::string folder = partition_folder(table, partition.first);
    return recover.drops && !call.warehouse().files(folder)->info(folder);
  });
  if (!recover.adds) return;
  for (const FileInfo& file : committed_files(*call.warehouse().files(table.location), table.location)) {
    const std::string folder(parent_of(file.path));
    const std::optional<std::string> name =
        name_of_folder(call, table, relative_to(table.location, folder).value_or(""));
    if (name && !table.partitions.contains(*name)) place_partition(table, *name, folder);
  }
}

void apply(CatalogCall& call, StoredTable& table, const ast::SetLocation& set) {
  if (!set.partition.empty()) {
    return place_partition(table, existing_name(table, PartitionValues(call, table, set.partition)),
                           location_in(table.location, set.location));
  }
  const StoredTable before = table;
  table.location = location_in(call.warehouse().require_database(table.name.database).location, set.location);
  table.owns_folder = table.owns_folder && table.location == before.location;
  // As in Spark, the partitions stay where they are.
  for (const auto& [name, location] : before.partitions) place_partition(table, name, partition_folder(before, name));
}

}  // namespace firesteel::engine
