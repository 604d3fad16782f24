#include "engine/catalog/table_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "analyzer/projection.h"
#include "analyzer/sized_strings.h"
#include "common/names.h"
#include "engine/catalog/partitions.h"
#include "engine/files/format.h"
#include "engine/files/partition_values.h"
#include "engine/files/work_folder.h"

namespace firesteel::engine {
namespace {

using namespace plan;

Options options_without(const StoredTable& table, std::initializer_list<const char*> keys) {
  Options options;
  for (const auto& [key, value] : table.options) options[ascii_lower(key)] = value;
  for (const char* key : keys) options.erase(key);
  return options;
}

FileSet without_files(const StoredTable& table, const Settings& settings) {
  FileSet files{
      .format = format_name(table.format, settings), .options = reader_of(table).options, .roots = {table.location}};
  files.data_fields.assign(table.data_fields().begin(), table.data_fields().end());
  files.partition_fields.assign(table.partition_fields().begin(), table.partition_fields().end());
  files.shown_fields.resize(table.fields.size());
  std::iota(files.shown_fields.begin(), files.shown_fields.end(), 0);
  return files;
}

// The files of the partitions that the catalog knows, or else those directly in the table's folder.
FileSet known_files(CatalogCall& call, const StoredTable& table) {
  const auto files_under = [&](const std::string& folder) {
    return committed_files(*call.warehouse().files(folder), folder);
  };
  std::multimap<std::string, std::string, std::less<>> partitions;  // by their folders
  if (table.partition_columns == 0) partitions.emplace(table.location, "");
  std::vector<FileInfo> found = files_under(table.location);
  for (const auto& [name, location] : table.partitions) {
    const std::string folder = partition_folder(table, name);
    if (!relative_to(table.location, folder) && !partitions.contains(folder))
      std::ranges::move(files_under(folder), std::back_inserter(found));
    partitions.emplace(folder, name);
  }
  FileSet files = without_files(table, call.settings);
  std::vector<std::vector<PartitionFolder>> values;
  for (const FileInfo& file : found) {
    for (auto [each, end] = partitions.equal_range(parent_of(file.path)); each != end && file.size > 0; ++each) {
      files.files.push_back({file.path, file.size});
      values.push_back(parse_partition(each->second));
    }
  }
  if (!files.files.empty()) {
    files.partition_fields.clear();
    add_partitions(files, values, table.partition_fields(), call.settings);
  }
  sort_for_reading(files.files);
  return files;
}

std::shared_ptr<const FileSet> current_files(CatalogCall& call, const StoredTable& table) {
  if (table.owns_folder || table.partition_columns > 0)
    return std::make_shared<const FileSet>(known_files(call, table));
  // The location may be anything that spark.read takes.
  ast::ReadFiles read = reader_of(table);
  read.schema = DataType::structure(table.fields);
  try {
    return call.analysis().catalog.open_files(read);
  } catch (const Error& error) {
    if (error.condition() != "PATH_NOT_FOUND") throw;
    return std::make_shared<const FileSet>(without_files(table, call.settings));
  }
}

// It may have gained columns.
bool still_has_columns(const StoredTable& now, const StoredTable& before) {
  const auto same = [](const Field& a, const Field& b) { return a.name == b.name && a.type == b.type; };
  return !now.is_view() && std::ranges::equal(now.partition_fields(), before.partition_fields(), same) &&
         std::ranges::mismatch(before.data_fields(), now.data_fields(), same).in1 == before.data_fields().end();
}

StoredTable as_it_is_now(CatalogCall& call, const StoredTable& before) {
  std::optional<StoredTable> now = call.warehouse().table(before.name);
  if (now && still_has_columns(*now, before)) return *std::move(now);
  throw Error(ErrorKind::Execution, "FAILED_READ_FILE.FILE_NOT_EXIST",
              fmt::format("The table {} has been dropped or replaced since this DataFrame was made. Make it again.",
                          before.name.quoted()));
}

}  // namespace

PlanPtr table_plan(CatalogCall& call, const StoredTable& table) {
  FileSet files = without_files(table, call.settings);
  files.table = std::make_shared<const StoredTable>(
      StoredTable{.name = table.name, .fields = table.fields, .partition_columns = table.partition_columns});
  const PlanPtr scan = analyzer::scan_of(std::make_shared<const FileSet>(std::move(files)));
  return analyzer::qualified_as(table.name.parts(), analyzer::with_padding(scan));
}

PlanPtr with_current_files(CatalogCall& call, const Node& scan) {
  const Cache::FileSetPtr& unlisted = scan.as<FileScan>()->files;
  FileScan listed{call.cache().new_listing(unlisted)};
  if (!listed.files) listed.files = current_files(call, as_it_is_now(call, *unlisted->table));
  for (const std::vector<Field>* fields : {&listed.files->data_fields, &listed.files->partition_fields}) {
    for (const Field& field : *fields) {
      const std::optional<analyzer::NamedColumn> known = call.analysis().names.find({field.name}, scan.output);
      listed.columns.push_back(known ? known->column->id : new_column_id());
    }
  }
  return make_node({.kind = std::move(listed), .output = scan.output, .plan_ids = scan.plan_ids});
}

std::vector<DataFile> list_files(CatalogCall& call, const StoredTable& table) {
  return current_files(call, table)->files;
}

bool belongs_to(const FileSet& files, const TableName& table) { return files.table && files.table->name == table; }

ast::ReadFiles reader_of(const StoredTable& table) {
  return {table.format, {table.location}, options_without(table, {"maxrecordsperfile", "partitionoverwritemode"})};
}

ast::WriteFiles writer_of(const StoredTable& table) {
  return {.format = table.format,
          .path = table.location,
          .options = options_without(table, {"basepath", "pathglobfilter", "recursivefilelookup"}),
          .partition_by = analyzer::names_of(table.partition_fields())};
}

}  // namespace firesteel::engine
