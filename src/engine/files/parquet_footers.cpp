#include "engine/files/parquet_footers.h"

#include <fmt/core.h>

#include <map>
#include <unordered_set>

#include "common/names.h"
#include "engine/duck/sql_text.h"
#include "engine/files/parquet.h"

namespace firesteel::engine {
namespace {

// One entry of a footer's schema, which lists a tree depth first.
struct SchemaElement {
  std::string name;
  std::string physical;
  std::string converted;
  std::string logical;
  std::string duckdb_type;
  bool repeated;
  int64_t children;
  int64_t precision;
  int64_t scale;
};

DataType leaf_type(const SchemaElement& element) {
  static const std::map<std::string_view, DataType> by_duckdb_type = {
      {"BOOLEAN", TypeId::Boolean}, {"TINYINT", TypeId::Byte},  {"SMALLINT", TypeId::Short},
      {"UTINYINT", TypeId::Short},  {"INTEGER", TypeId::Int},   {"USMALLINT", TypeId::Int},
      {"BIGINT", TypeId::Long},     {"UINTEGER", TypeId::Long}, {"UBIGINT", DataType::decimal(20, 0)},
      {"FLOAT", TypeId::Float},     {"DOUBLE", TypeId::Double}, {"VARCHAR", TypeId::String},
      {"JSON", TypeId::String},     {"BLOB", TypeId::Binary},   {"DATE", TypeId::Date},
      {"\"NULL\"", TypeId::Null},
  };
  const auto mentions = [&](std::string_view part) { return element.logical.find(part) != std::string::npos; };
  if (element.physical == "INT96") return TypeId::Timestamp;
  if (element.converted == "DECIMAL" || mentions("DecimalType")) {
    return DataType::decimal(static_cast<int>(element.precision), static_cast<int>(element.scale));
  }
  if (element.duckdb_type.starts_with("TIMESTAMP") && !mentions("NanoSeconds")) {
    return mentions("isAdjustedToUTC=0") ? TypeId::TimestampNtz : TypeId::Timestamp;
  }
  const auto found = by_duckdb_type.find(element.duckdb_type);
  if (found != by_duckdb_type.end()) return found->second;
  throw unsupported(fmt::format("the Parquet type {} (column {})", element.duckdb_type, quoted_name(element.name)));
}

StoredColumn array_of(std::string name, StoredColumn element) {
  return {.name = std::move(name), .type = DataType::array(element.type), .children = {std::move(element)}};
}

class SchemaTree {
 public:
  explicit SchemaTree(std::span<const SchemaElement> elements) : rest_(elements) {}

  StoredColumn root() { return structure(take(), 0); }

 private:
  const SchemaElement& take() {
    if (rest_.empty())
      throw Error(ErrorKind::Execution, "CANNOT_READ_FILE_FOOTER", "The schema of a Parquet file ends early.");
    const SchemaElement& element = rest_.front();
    rest_ = rest_.subspan(1);
    return element;
  }

  StoredColumn column(int depth) {
    const SchemaElement& element = take();
    return element.repeated ? array_of(element.name, value(element, depth)) : value(element, depth);
  }

  StoredColumn value(const SchemaElement& element, int depth) {
    if (element.duckdb_type == "VARIANT")
      throw unsupported(fmt::format("the type VARIANT in Parquet (column {})", quoted_name(element.name)));
    if (depth > DataType::max_nesting)
      throw unsupported(fmt::format("Parquet columns nested over {} deep", DataType::max_nesting));
    if (element.children == 0) return leaf(element);
    if (element.converted == "LIST" || element.logical.starts_with("ListType")) return list(element, depth);
    if (element.converted.starts_with("MAP") || element.logical.starts_with("MapType")) return map(element, depth);
    if (!element.logical.empty())
      throw unsupported(fmt::format("the Parquet type {} (column {})", element.logical, quoted_name(element.name)));
    return structure(element, depth);
  }

  static StoredColumn leaf(const SchemaElement& element) {
    const DataType type = leaf_type(element);
    const std::string read_as = element.duckdb_type == "TIMESTAMP WITH TIME ZONE" ? "TIMESTAMPTZ" : element.duckdb_type;
    return {.name = element.name, .type = type, .needs_cast = read_as != type_sql(type)};
  }

  StoredColumn structure(const SchemaElement& group, int depth) {
    StoredColumn result{.name = group.name};
    std::vector<Field> fields;
    for (int64_t i = 0; i < group.children; ++i) {
      const StoredColumn& child = result.children.emplace_back(column(depth + 1));
      fields.push_back({child.name, child.type});
    }
    result.type = DataType::structure(std::move(fields));
    return result;
  }

  // Older writers make the repeated entry itself the element.
  StoredColumn list(const SchemaElement& group, int depth) {
    const SchemaElement& entry = take();
    const bool is_element = entry.children != 1 || entry.name == "array" || entry.name == group.name + "_tuple";
    return array_of(group.name, is_element ? value(entry, depth + 1) : column(depth + 1));
  }

  StoredColumn map(const SchemaElement& group, int depth) {
    std::vector<StoredColumn> parts = structure(take(), depth + 1).children;
    if (parts.size() != 2)
      throw unsupported(fmt::format("a Parquet map without values (column {})", quoted_name(group.name)));
    return {.name = group.name, .type = DataType::map(parts[0].type, parts[1].type), .children = std::move(parts)};
  }

  std::span<const SchemaElement> rest_;
};

// Calls `visit` with the path and the other columns of each row of one of DuckDB's metadata functions.
void for_each_row(Query& query, std::string_view function, const std::string& files, const Texts& texts,
                  const Texts& numbers, const std::function<void(const std::string&, const Value::List&)>& visit) {
  Texts columns = {"file_name"};
  std::vector<DataType> types(1 + texts.size(), TypeId::String);
  types.resize(types.size() + numbers.size(), TypeId::Long);
  for (const std::string& text : texts) columns.push_back(fmt::format("coalesce({}, '')", text));
  for (const std::string& number : numbers) columns.push_back(fmt::format("coalesce({}, 0)::BIGINT", number));
  query.read(fmt::format("SELECT {} FROM {}({})", joined(columns), function, files), types, [&](const Batch& batch) {
    for (size_t row = 0; row < batch.rows; ++row) {
      Value::List values;
      for (size_t i = 1; i < types.size(); ++i) values.push_back(read_value(types[i], batch.columns[i], row));
      visit(std::string(batch.columns[0].text(row)), values);
    }
  });
}

std::unordered_map<std::string, ParquetFooter> read_footers(Query& query, const std::string& files) {
  std::unordered_map<std::string, std::vector<SchemaElement>> schemas;
  for_each_row(query, "parquet_schema", files,
               {"name", "type", "converted_type", "logical_type", "duckdb_type", "repetition_type"},
               {"num_children", "\"precision\"", "scale"}, [&](const std::string& path, const Value::List& v) {
                 schemas[path].push_back({v[0].text(), v[1].text(), v[2].text(), v[3].text(), v[4].text(),
                                          v[5].text() == "REPEATED", v[6].integer(), v[7].integer(), v[8].integer()});
               });
  std::unordered_map<std::string, ParquetFooter> footers;
  for (const auto& [path, elements] : schemas) footers[path].root = SchemaTree(elements).root();
  for_each_row(query, "parquet_file_metadata", files, {}, {"num_rows"},
               [&](const std::string& path, const Value::List& v) { footers[path].rows = v[0].integer(); });
  for_each_row(query, "parquet_kv_metadata", files, {"try(decode(key))", "try(decode(value))"}, {},
               [&](const std::string& path, const Value::List& v) {
                 ParquetFooter& footer = footers[path];
                 if (v[0].text() == spark_schema_key) footer.spark_schema = v[1].text();
                 const DataType& type = footer.root.type;
                 if (v[0].text().starts_with("org.apache.spark.legacy") &&
                     (type.contains(TypeId::Date) || type.contains(TypeId::Timestamp))) {
                   throw unsupported(fmt::format("Parquet files with dates in Spark's legacy calendar ({})", path));
                 }
               });
  return footers;
}

}  // namespace

std::vector<FooterPtr> ParquetFooters::read(Query& query, const ParquetFiles& files) {
  const std::vector<ParquetFile>& all = files.all();
  std::vector<FooterPtr> footers(all.size());
  std::vector<ParquetFile> unread;
  std::unordered_set<std::string_view> listed;
  for (size_t i = 0; i < all.size(); ++i) {
    const std::scoped_lock lock(mutex_);
    const auto known = known_.find(all[i].path);
    if (known != known_.end() && known->second.first == all[i].version) {
      footers[i] = known->second.second;
    } else if (listed.insert(all[i].path).second) {
      unread.push_back(all[i]);
    }
  }
  if (unread.empty()) return footers;

  std::unordered_map<std::string, ParquetFooter> fresh;
  files.with_footers_at_hand(unread, [&](const std::string& list) { fresh.merge(read_footers(query, list)); });
  constexpr size_t most_remembered = 20'000;
  const std::scoped_lock lock(mutex_);
  if (known_.size() > most_remembered) known_.clear();
  for (size_t i = 0; i < all.size(); ++i) {
    if (footers[i]) continue;
    footers[i] = std::make_shared<const ParquetFooter>(fresh.at(all[i].path));
    known_[all[i].path] = {all[i].version, footers[i]};
  }
  return footers;
}

}  // namespace firesteel::engine
