#include <fmt/core.h>

#include <algorithm>

#include "analyzer/names.h"
#include "common/data_type_json.h"
#include "common/names.h"
#include "engine/files/parquet.h"
#include "engine/files/parquet_footers.h"

namespace firesteel::engine {
namespace {

using analyzer::Names;

DataType schema_of(const ParquetFooter& footer) {
  return footer.spark_schema.empty() ? footer.root.type : data_type_from_json(footer.spark_schema).as_nullable();
}

DataType merged(const DataType& a, const DataType& b, const Names& names) {
  if (a.is(TypeId::Null) || b.is(TypeId::Null)) return a.is(TypeId::Null) ? b : a;
  if (a.id() != b.id() || (a.is(TypeId::Decimal) && a.scale() != b.scale())) {
    throw Error(ErrorKind::Execution, "CANNOT_MERGE_SCHEMAS",
                fmt::format(R"(Failed to merge the incompatible data types "{}" and "{}".)", a.sql(), b.sql()));
  }
  if (a.is(TypeId::Decimal)) return a.precision() > b.precision() ? a : b;
  if (a.is(TypeId::Array)) return DataType::array(merged(a.element().type, b.element().type, names));
  if (a.is(TypeId::Map))
    return DataType::map(merged(a.key().type, b.key().type, names), merged(a.value().type, b.value().type, names));
  if (!a.is(TypeId::Struct)) return a;
  std::vector<Field> fields(a.fields().begin(), a.fields().end());
  for (const Field& field : b.fields()) {
    const auto same =
        std::ranges::find_if(fields, [&](const Field& known) { return names.match(known.name, field.name); });
    if (same == fields.end()) {
      fields.push_back(field);
    } else {
      same->type = merged(same->type, field.type, names);
    }
  }
  return DataType::structure(std::move(fields));
}

// The conversions of Spark's reader, none of which loses anything.
bool reads_as(const DataType& stored, const DataType& wanted) {
  const bool is_small_integer = stored.is_integral() && !stored.is(TypeId::Long);
  switch (wanted.id()) {
    case TypeId::Short:
    case TypeId::Int:
    case TypeId::Long: return stored.is_integral() && stored.id() <= wanted.id();
    case TypeId::Double: return stored.is_floating() || is_small_integer;
    case TypeId::Decimal: {
      const int digits = wanted.precision() - wanted.scale();
      if (stored.is_integral()) return digits >= (is_small_integer ? 10 : 20);
      return stored.is(TypeId::Decimal) && wanted.scale() >= stored.scale() &&
             digits >= stored.precision() - stored.scale();
    }
    case TypeId::String:
    case TypeId::Binary: return stored.is(TypeId::String) || stored.is(TypeId::Binary);
    case TypeId::Timestamp: return stored.is(TypeId::Timestamp) || stored.is(TypeId::TimestampNtz);
    case TypeId::TimestampNtz:
      return stored.is(TypeId::TimestampNtz) || stored.is(TypeId::Timestamp) || stored.is(TypeId::Date);
    case TypeId::DayTimeInterval: return stored.is(TypeId::Long);
    case TypeId::YearMonthInterval: return stored.is(TypeId::Int);
    default: return stored.id() == wanted.id();
  }
}

// SQL that makes the columns of one file, as DuckDB reads them, into those of the DataFrame.
class Conversion {
 public:
  Conversion(const Names& names, const std::string& path) : names_(names), path_(path) {}

  // `child_sql` gives the SQL of the group's child at a position. `fields_read` is as in FileSet.
  std::string field(const StoredColumn& group, const Field& wanted, const std::function<std::string(size_t)>& child_sql,
                    const std::vector<bool>& fields_read = {}) const {
    const auto is_it = [&](const StoredColumn& child) { return names_.match(child.name, wanted.name); };
    if (std::ranges::count_if(group.children, is_it) > 1) {
      throw failure("NO_HINT", fmt::format("Found duplicate field(s) \"{}\" in case-insensitive mode.", wanted.name));
    }
    const auto found = std::ranges::find_if(group.children, is_it);
    if (found == group.children.end()) return "NULL::" + type_sql(wanted.type);
    return value(*found, wanted.type, child_sql(found - group.children.begin()), fields_read);
  }

 private:
  Error failure(std::string_view detail, std::string_view message) const {
    return {ErrorKind::Execution, fmt::format("FAILED_READ_FILE.{}", detail),
            fmt::format("Encountered error while reading file {}. {}", path_, message)};
  }

  std::string value(const StoredColumn& stored, const DataType& wanted, const std::string& sql,
                    const std::vector<bool>& fields_read = {}) const {
    if (stored.type.is(TypeId::Null) || wanted.is(TypeId::Null)) return "NULL::" + type_sql(wanted);
    if (!reads_as(stored.type, wanted)) {
      throw failure("PARQUET_COLUMN_DATA_TYPE_MISMATCH",
                    fmt::format("Data type mismatches when reading Parquet column [{}]. Expected Spark type {}, actual "
                                "Parquet type {}.",
                                stored.name, wanted.simple_string(), stored.type.simple_string()));
    }
    if (!wanted.is_nested()) return leaf(stored, wanted, sql);
    const std::string item = column_name(plan::new_column_id());
    if (wanted.is(TypeId::Array)) {
      const std::string element = value(stored.children[0], wanted.element().type, item);
      return element == item ? sql : fmt::format("list_transform({}, lambda {}: {})", sql, item, element);
    }
    if (wanted.is(TypeId::Map)) {
      const std::string key = value(stored.children[0], wanted.key().type, item + ".key");
      const std::string mapped = value(stored.children[1], wanted.value().type, item + ".value");
      return key == item + ".key" && mapped == item + ".value" ? sql : transformed_map(sql, item, key, mapped);
    }
    Texts fields;
    for (const Field& member : wanted.fields()) {
      const auto child_sql = [&](size_t position) {
        return fmt::format("struct_extract_at({}, {})", sql, position + 1);
      };
      const bool is_read = fields_read.empty() || fields_read[fields.size()];
      fields.push_back(fmt::format("'f{}': {}", fields.size(),
                                   is_read ? field(stored, member, child_sql) : "NULL::" + type_sql(member.type)));
    }
    // To tell whether a struct is null, DuckDB reads all its fields.
    if (!fields_read.empty()) return fmt::format("{{{}}}", joined(fields));
    return fmt::format("CASE WHEN {} IS NOT NULL THEN {{{}}} END", sql, joined(fields));
  }

  static std::string leaf(const StoredColumn& stored, const DataType& wanted, const std::string& sql) {
    if (!stored.needs_cast && type_sql(stored.type) == type_sql(wanted)) return sql;
    // DuckDB's casts would go through its calendar, or escape the bytes.
    if (wanted.is(TypeId::Timestamp)) return fmt::format("make_timestamptz(epoch_us({}))", sql);
    if (wanted.is(TypeId::TimestampNtz)) return fmt::format("make_timestamp(epoch_us({}))", sql);
    if (wanted.is(TypeId::String) && stored.type.is(TypeId::Binary)) return fmt::format("decode({})", sql);
    if (wanted.is(TypeId::Binary) && stored.type.is(TypeId::String)) return fmt::format("encode({})", sql);
    return fmt::format("CAST({} AS {})", sql, type_sql(wanted));
  }

  const Names& names_;
  const std::string& path_;
};

class ParquetReader final : public FileReader {
 public:
  ParquetReader(formats::Options& options, const plan::Settings& settings)
      : names_(settings.case_sensitive()),
        merges_(options.take_flag("mergeSchema", settings.flag("spark.sql.parquet.mergeSchema"))) {}

  std::vector<Field> infer_schema(Lowering& lowering, std::span<const plan::DataFile> all) override {
    std::vector<plan::DataFile> files;
    std::ranges::copy_if(all, std::back_inserter(files), [](const plan::DataFile& file) { return file.size > 0; });
    if (files.empty()) throw unable_to_infer_schema("Parquet");
    if (!merges_) files.resize(1);
    DataType schema = TypeId::Null;
    const ParquetFiles opened(lowering.query, lowering.settings, files);
    for (const FooterPtr& footer : lowering.footers.read(lowering.query, opened)) {
      schema = merged(schema, schema_of(*footer), names_);
    }
    return {schema.fields().begin(), schema.fields().end()};
  }

  // DuckDB would cast each file to the first one's types, even with loss, so each run of like files has its own scan.
  FileRows scan(Lowering& lowering, const plan::FileSet& files, const std::vector<size_t>& wanted) override {
    const ParquetFiles opened(lowering.query, lowering.settings, files.files);
    const std::vector<FooterPtr> footers = lowering.footers.read(lowering.query, opened);
    FileRows rows{.file = "file_position", .row = "row_position"};
    for (const FooterPtr& footer : footers) rows.extents.push_back({footer->rows, FileExtent::Split::Evenly});
    for (size_t i = 0; i < wanted.size(); ++i) rows.values.push_back(fmt::format("value{}", i));
    Texts runs;
    for (size_t first = 0, end = 0; first < footers.size(); first = end) {
      while (end < footers.size() && footers[end]->root == footers[first]->root) ++end;
      const StoredColumn& root = footers[first]->root;
      const auto stored_name = [](size_t position) { return fmt::format("stored{}", position); };
      Texts stored;
      for (size_t i = 0; i < root.children.size(); ++i) stored.push_back(stored_name(i));
      Texts select = {fmt::format("file_index::BIGINT + {} AS {}", first, rows.file), "file_row_number AS " + rows.row};
      const Conversion conversion(names_, files.files[first].path);
      for (size_t i = 0; i < wanted.size(); ++i) {
        const auto read = files.fields_read.find(wanted[i]);
        select.push_back(conversion.field(root, files.data_fields[wanted[i]], stored_name,
                                          read != files.fields_read.end() ? read->second : std::vector<bool>()) +
                         " AS " + rows.values[i]);
      }
      // A row group's statistics say nothing of NaN, which Spark's comparisons put above every number.
      runs.push_back(fmt::format(
          "SELECT {} FROM read_parquet({}, hive_partitioning = false, can_have_nan = true) AS files({})",
          joined(select), opened.list_sql(std::span(opened.all()).subspan(first, end - first)), joined(stored)));
    }
    rows.from = "(" + joined(runs, " UNION ALL ") + ")";
    return rows;
  }

 private:
  Names names_;
  bool merges_;
};

}  // namespace

std::string transformed_map(std::string_view map, std::string_view entry, std::string_view key,
                            std::string_view value) {
  return fmt::format("map_from_entries(list_transform(map_entries({}), lambda {}: {{'k': {}, 'v': {}}}))", map, entry,
                     key, value);
}

std::unique_ptr<FileReader> parquet_reader(formats::Options& options, const plan::Settings& settings) {
  return std::make_unique<ParquetReader>(options, settings);
}

}  // namespace firesteel::engine
