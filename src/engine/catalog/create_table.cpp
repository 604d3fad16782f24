// CREATE TABLE and saveAsTable.

#include <fmt/format.h>

#include <algorithm>

#include "analyzer/storing.h"
#include "common/names.h"
#include "engine/catalog/partitions.h"
#include "engine/catalog/table_files.h"
#include "engine/files/format.h"
#include "engine/files/globs.h"
#include "plan/field_metadata.h"

namespace firesteel::engine {
namespace {

using plan::PlanPtr;
using plan::SaveMode;
using plan::StoredTable;

// The location may be given as an option.
std::string take_location(StoredTable& table) {
  const auto path =
      std::ranges::find_if(table.options, [](const auto& option) { return ascii_lower(option.first) == "path"; });
  if (path == table.options.end()) return table.location;
  if (!table.location.empty())
    throw analysis_error("",
                         "LOCATION and 'path' in OPTIONS are both used to indicate the custom table path, you can only "
                         "specify one of them.");
  if (path->second.empty()) throw Error(ErrorKind::IllegalArgument, "", "Can not create a Path from an empty string");
  return table.options.extract(path).mapped();
}

// Absolute, or empty if none is given.
std::string given_location(CatalogCall& call, StoredTable& table) {
  const std::string written = take_location(table);
  if (written.empty()) return "";
  return location_in(std::string(parent_of(call.warehouse().usual_folder(table.name))), written);
}

std::string given_location(CatalogCall& call, const ast::CreateTable& create, const plan::TableName& name) {
  StoredTable table = create.table;
  table.name = name;
  return given_location(call, table);
}

void set_location(CatalogCall& call, StoredTable& table) {
  const std::string given = given_location(call, table);
  if (given.empty() && table.kind == StoredTable::Kind::External) {
    throw analysis_error("CREATE_EXTERNAL_TABLE_WITHOUT_LOCATION",
                         "CREATE EXTERNAL TABLE must be accompanied by LOCATION.");
  }
  table.owns_folder = given.empty();
  table.kind = table.owns_folder ? StoredTable::Kind::Managed : StoredTable::Kind::External;
  table.location = table.owns_folder ? call.warehouse().usual_folder(table.name) : given;
}

// All that needs no look at the data.
StoredTable declared_table(CatalogCall& call, const ast::CreateTable& create, const plan::TableName& name) {
  StoredTable table = create.table;
  table.name = name;
  if (create.like) {
    const PlanPtr model = analyzer::resolve(call.analysis(), ast::NamedTable{*create.like});
    table.fields = plan::fields_of(model->output);
    if (!call.session.is_temporary_view(*create.like, call.request)) {
      const StoredTable stored = call.require_table_or_view(*create.like);
      table.partition_columns = stored.partition_columns;
      table.buckets = stored.buckets;
      table.options = stored.options;
      if (table.format.empty()) table.format = stored.format;
    }
  }
  if (table.format.empty()) table.format = format_name("", call.settings);
  if (std::optional<std::string> comment = change_properties(table.properties, {})) table.comment = std::move(comment);
  set_location(call, table);
  return table;
}

std::vector<Field>::iterator find_column(CatalogCall& call, StoredTable& table, const std::string& name,
                                         std::string_view role) {
  const auto found = std::ranges::find_if(
      table.fields, [&](const Field& field) { return call.analysis().names.match(field.name, name); });
  if (found != table.fields.end()) return found;
  throw analysis_error(
      "COLUMN_NOT_DEFINED_IN_TABLE",
      fmt::format("{} column {} is not defined in table {}, defined table columns are: `{}`.", role, quoted_name(name),
                  table.name.quoted(), fmt::join(analyzer::names_of(table.fields), "`, `")));
}

// Moves the partition columns to the end.
void arrange_columns(CatalogCall& call, StoredTable& table, const std::vector<std::string>& partition_by) {
  check_columns(call, table.fields);
  call.analysis().names.require_distinct(partition_by);
  for (const std::string& name : partition_by) {
    const auto field = find_column(call, table, name, "partition");
    std::rotate(field, field + 1, table.fields.end());
    ++table.partition_columns;
  }
  check_layout(table.data_fields().size(), table.partition_fields());
  for (std::string& name : table.buckets.columns) name = find_column(call, table, name, "bucket")->name;
  for (std::string& name : table.buckets.sort_columns) name = find_column(call, table, name, "sort")->name;
  for (std::string& name : table.cluster_by) name = find_column(call, table, name, "cluster")->name;
  if (!table.buckets.columns.empty() && table.buckets.count < 1) {
    throw analysis_error("INVALID_BUCKET_COUNT",
                         fmt::format("The number of buckets must be positive, but is {}.", table.buckets.count));
  }
}

// Takes the columns from the files where none are declared. In any case it checks the format and the options.
void inspect_files(CatalogCall& call, StoredTable& table, const std::vector<std::string>& partition_by) {
  ast::ReadFiles read = reader_of(table);
  const bool infers = table.fields.empty();
  if (infers && !partition_by.empty()) {
    throw analysis_error("SPECIFY_PARTITION_IS_NOT_ALLOWED",
                         "A CREATE TABLE without explicit column list cannot specify PARTITIONED BY.");
  }
  if (!infers) read.schema = DataType::structure(table.fields);
  if (table.owns_folder || !partition_by.empty() ||
      (!is_glob(table.location) && call.warehouse().is_empty(table.location)))
    read.paths.clear();
  const std::shared_ptr<const plan::FileSet> files = call.analysis().catalog.open_files(read);
  if (infers) {
    table.fields = files->data_fields;
    table.partition_columns = files->partition_fields.size();
  }
  for (const Field& found : files->partition_fields) {
    const auto same = [&](const Field& field) { return call.analysis().names.match(field.name, found.name); };
    if (infers) std::erase_if(table.fields, same);
    if (std::ranges::none_of(table.fields, same)) table.fields.push_back(found);
  }
  const auto has_default = [](const Field& field) { return plan::metadata_text(field, plan::default_key).has_value(); };
  if (!files->files.empty() && std::ranges::any_of(table.fields, has_default))
    throw unsupported("DEFAULT for a table over existing files");
}

Error mismatch(std::string_view what, const StoredTable& table) {
  return analysis_error(
      "", fmt::format("Specified {} does not match that of the existing table {}.", what, table.name.plain()));
}

void append(CatalogCall& call, const StoredTable& table, const ast::CreateTable& create) {
  const auto same_names = [&](const std::vector<std::string>& a, const std::vector<std::string>& b) {
    return std::ranges::equal(
        a, b, [&](const std::string& x, const std::string& y) { return call.analysis().names.match(x, y); });
  };
  if (table.is_view()) throw analysis_error("", "Saving data into a view is not allowed.");
  if (format_name(create.table.format, call.settings) != format_name(table.format, call.settings)) {
    throw analysis_error(
        "", fmt::format("The format of the existing table {} is `{}`. It doesn't match the specified format `{}`.",
                        table.name.plain(), table.format, format_name(create.table.format, call.settings)));
  }
  if (const std::string given = given_location(call, create, table.name); !given.empty() && given != table.location) {
    throw analysis_error(
        "", fmt::format("The location of the existing table {} is `{}`. It doesn't match the specified location `{}`.",
                        table.name.quoted(), qualified(table.location), qualified(given)));
  }
  const PlanPtr rows = call.analysis().relation(create.query);
  if (rows->output.size() != table.fields.size()) {
    throw analysis_error(
        "", fmt::format("The column number of the existing table {} ({}) doesn't match the data schema ({}).",
                        table.name.plain(), DataType::structure(table.fields).simple_string(),
                        DataType::structure(plan::fields_of(rows->output)).simple_string()));
  }
  if (!same_names(create.partition_by, analyzer::names_of(table.partition_fields())))
    throw mismatch("partitioning", table);
  const plan::Buckets& buckets = create.table.buckets;
  if (buckets.count != table.buckets.count || !same_names(buckets.columns, table.buckets.columns) ||
      !same_names(buckets.sort_columns, table.buckets.sort_columns)) {
    throw mismatch("bucketing", table);
  }
  plan::Columns columns;
  for (const Field& field : table.fields) {
    const std::optional<analyzer::NamedColumn> found = call.analysis().names.find({field.name}, rows->output);
    if (!found) {
      throw analysis_error("", fmt::format("Cannot resolve '{}' given input columns: [{}].", field.name,
                                           fmt::join(analyzer::names_of(plan::fields_of(rows->output)), ", ")));
    }
    columns.push_back(found->column);
  }
  insert_rows(call, table, plan::select_columns(rows, std::move(columns)), {});
}

void require_unused_location(CatalogCall& call, const StoredTable& table) {
  if (call.settings.flag("spark.sql.legacy.allowNonEmptyLocationInCTAS") || call.warehouse().is_empty(table.location))
    return;
  throw analysis_error(
      "", fmt::format("CREATE-TABLE-AS-SELECT cannot create table with location to a non-empty directory {}. "
                      "To allow overwriting the existing non-empty directory, set "
                      "'spark.sql.legacy.allowNonEmptyLocationInCTAS' to true.",
                      qualified(table.location)));
}

// Spark may know the table from its metastore, and then would keep these files.
void refuse_unregistered_table(CatalogCall& call, const StoredTable& table, SaveMode mode) {
  const bool keeps_rows = mode == SaveMode::Append || mode == SaveMode::Ignore;
  if (!keeps_rows || !uses_hive(call.settings) || call.warehouse().is_empty(table.location)) return;
  throw analysis_error(
      "", fmt::format("The table {0} is not in the catalog, and creating it would delete the files in {1}. Firesteel "
                      "does not read Hive's metastore. To keep the files, register the table first: CREATE TABLE {0} "
                      "USING {2} LOCATION '{1}', with its columns and options if the files do not tell them, and "
                      "MSCK REPAIR TABLE {0} if it has partitions. To replace them, use the mode overwrite.",
                      table.name.plain(), qualified(table.location), table.format));
}

// The table that it replaces stays as it is until the new rows are written.
void create_with_rows(CatalogCall& call, StoredTable table, const ast::CreateTable& create,
                      const std::optional<StoredTable>& replaced) {
  const PlanPtr rows = call.analysis().relation(create.query);
  if (replaced) refuse_overwriting_source(*replaced, rows);
  table.fields = plan::fields_of(rows->output);
  for (Field& field : table.fields) plan::set_metadata(field, plan::default_key, std::nullopt);
  arrange_columns(call, table, create.partition_by);
  refuse_unregistered_table(call, table, create.mode);
  const bool takes_over = replaced && replaced->owns_folder && replaced->location == table.location;
  if (table.owns_folder && !takes_over) require_free_folder(call, table);
  const bool may_find_files = create.mode == SaveMode::Append || create.mode == SaveMode::Overwrite;
  if (!table.owns_folder && !may_find_files) require_unused_location(call, table);

  ast::WriteFiles write = writer_of(table);
  write.mode = SaveMode::Overwrite;
  if (table.owns_folder || takes_over) write.options["partitionoverwritemode"] = "static";
  call.session.queries().write(analyzer::store_by_name(call.analysis(), rows, {table.name.quoted(), table.fields}),
                               write, call.request);
  if (table.partition_columns > 0) apply(call, table, ast::RecoverPartitions{});
  call.warehouse().put(table);
  call.note_new_definition(table.name);
  if (replaced && replaced->owns_folder && !relative_to(replaced->location, table.location)) {
    call.warehouse().files(replaced->location)->remove({replaced->location, true});
  }
}

// Whether a run's first creation takes the place of an earlier run's table, which Spark would not know. No file of that
// table is touched.
bool supersedes(CatalogCall& call, const ast::CreateTable& create, const StoredTable& earlier) {
  if (earlier.kind != StoredTable::Kind::External) return false;
  const std::string given = given_location(call, create, earlier.name);
  if (given.empty()) return create.mode != SaveMode::Append;
  if (given != earlier.location) return true;
  return create.query && create.mode == SaveMode::ErrorIfExists && call.warehouse().is_empty(given);
}

void create_table(CatalogCall& call, const ast::CreateTable& create, const plan::TableName& name) {
  std::optional<StoredTable> existing = call.warehouse().table(name);
  const bool may_repeat = call.may_create_again(name.plain());
  // An overwrite replaces any table, and must know it so as to refuse to read from it.
  if (existing && may_repeat && create.mode != SaveMode::Overwrite && supersedes(call, create, *existing))
    existing.reset();
  if (existing && create.mode == SaveMode::Ignore) return;
  if (existing && create.mode == SaveMode::Append) return append(call, *existing, create);
  if (existing && create.mode == SaveMode::ErrorIfExists && (create.query || !may_repeat))
    throw table_already_exists(name);

  StoredTable table = declared_table(call, create, name);
  table.created = seconds_now();
  if (create.query) return create_with_rows(call, std::move(table), create, existing);
  inspect_files(call, table, create.partition_by);
  arrange_columns(call, table, create.partition_by);
  if (existing) {
    table.created = existing->created;
    table.partitions = existing->partitions;
    table.statistics = existing->statistics;
    if (table.owns_folder || table != *existing) throw table_already_exists(name);
    return;
  }
  if (table.owns_folder) {
    require_free_folder(call, table);
    call.warehouse().files(table.location)->make_folder(table.location);
  }
  call.warehouse().put(table);
  call.note_new_definition(name);
}

}  // namespace

void run(CatalogCall& call, const ast::CreateTable& create) {
  const plan::TableName name = plan::table_named(create.name, call.settings);
  const auto lock = call.warehouse().lock_table(name);
  create_table(call, create, name);
  call.note_creation(name.plain());
}

void check_columns(CatalogCall& call, std::vector<Field>& fields) {
  call.analysis().names.require_distinct(analyzer::names_of(fields));
  for (Field& field : fields) {
    field.nullable = true;
    field.type = field.type.as_nullable();
  }
  // A query of no columns, which so takes every default.
  analyzer::store_by_name(call.analysis(), analyzer::resolve(call.analysis(), ast::OneRow{}), {"", fields});
}

void require_free_folder(CatalogCall& call, const StoredTable& table) {
  if (call.warehouse().is_empty(table.location)) return;
  throw Error(ErrorKind::Runtime, "LOCATION_ALREADY_EXISTS",
              fmt::format("Cannot name the managed table as {}, as its associated location '{}' already exists. Please "
                          "pick a different table name, or remove the existing location first.",
                          table.name.quoted(), qualified(table.location)));
}

}  // namespace firesteel::engine
