#include <fmt/core.h>

#include <map>

#include "analyzer/names.h"
#include "common/data_type_json.h"
#include "common/names.h"
#include "engine/files/parquet.h"

namespace firesteel::engine {
namespace {

// DuckDB would rename one of two names that differ only in case.
void require_distinct_names(const DataType& structure) {
  analyzer::Names(false).require_distinct(analyzer::names_of(structure.fields()));
}

// The value with its structs' fields under their own names.
std::string with_field_names(const DataType& type, const std::string& sql) {
  if (!type.contains(TypeId::Struct)) return sql;
  const std::string item = column_name(plan::new_column_id());
  if (type.is(TypeId::Array))
    return fmt::format("list_transform({}, lambda {}: {})", sql, item, with_field_names(type.element().type, item));
  if (type.is(TypeId::Map)) {
    return transformed_map(sql, item, with_field_names(type.key().type, item + ".key"),
                           with_field_names(type.value().type, item + ".value"));
  }
  require_distinct_names(type);
  Texts fields;
  for (const Field& field : type.fields()) {
    const std::string value =
        with_field_names(field.type, fmt::format("struct_extract_at({}, {})", sql, fields.size() + 1));
    fields.push_back(fmt::format("{} := {}", quoted_identifier(field.name), value));
  }
  return fmt::format("CASE WHEN {} IS NOT NULL THEN struct_pack({}) END", sql, joined(fields));
}

struct Codec {
  std::string_view duckdb_name;
  std::string_view extension;
};

Codec codec_named(const std::string& name) {
  static const std::map<std::string, Codec> codecs = {
      {"none", {"uncompressed", ""}},    {"uncompressed", {"uncompressed", ""}},
      {"snappy", {"snappy", ".snappy"}}, {"gzip", {"gzip", ".gz"}},
      {"zstd", {"zstd", ".zstd"}},       {"lz4_raw", {"lz4_raw", ".lz4raw"}},
  };
  const auto found = codecs.find(ascii_lower(name));
  if (found == codecs.end()) throw unsupported(fmt::format("writing Parquet with the codec \"{}\"", name));
  return found->second;
}

class ParquetWriter final : public FileWriter {
 public:
  ParquetWriter(std::vector<Field> fields, formats::Options& options, const plan::Settings& settings)
      : schema_(DataType::structure(std::move(fields))),
        codec_(
            codec_named(options.take("compression").value_or(settings.text("spark.sql.parquet.compression.codec")))) {
    require_distinct_names(schema_);
    if (schema_.contains(TypeId::Variant)) throw unsupported("the type VARIANT in Parquet");
  }

  std::string extension() const override { return fmt::format("{}.parquet", codec_.extension); }

  void write(Query& query, const Fragment& rows, const Texts& values,
             std::unique_ptr<formats::ByteSink> file) override {
    Texts columns;
    Texts names;
    for (const Field& field : schema_.fields()) {
      columns.push_back(with_field_names(field.type, values[names.size()]));
      names.push_back(quoted_identifier(field.name));
    }
    query.run(fmt::format(
        "COPY (FROM ({}) AS named({})) TO {} (FORMAT parquet, COMPRESSION {}, KV_METADATA {{{}: encode({})}})",
        final_select(rows, columns), joined(names), query.add(FileSink{*file}), codec_.duckdb_name,
        quoted_text(spark_schema_key), quoted_text(data_type_to_json(schema_))));
    file->finish();
  }

 private:
  DataType schema_;
  Codec codec_;
};

}  // namespace

std::unique_ptr<FileWriter> parquet_writer(std::span<const Field> fields, formats::Options& options,
                                           const plan::Settings& settings) {
  return std::make_unique<ParquetWriter>(std::vector(fields.begin(), fields.end()), options, settings);
}

}  // namespace firesteel::engine
