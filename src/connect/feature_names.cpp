#include "connect/feature_names.h"

#include <fmt/core.h>

#include <utility>

#include "common/needs_jvm.h"
#include "runtime/text/ascii.h"

namespace firesteel::connect {
namespace {

constexpr std::pair<std::string_view, std::string_view> features[] = {
    {"Command.merge_into_table_command", "DataFrame.mergeInto"},
    {"Command.register_data_source", "Python data sources"},
    {"DataType.var_char", "the type varchar"},
    {"Deduplicate.within_watermark", "DataFrame.dropDuplicatesWithinWatermark"},
    {"Literal.time", "the type time"},
    {"NamedTable.options", "options for reading a table"},
    {"Operation.is_modifiable", "spark.conf.isModifiable"},
    {"UnresolvedAttribute.is_metadata_column", "DataFrame.metadataColumn"},
};

constexpr std::pair<std::string_view, std::string_view> jvm_features[] = {
    {"Command.ml_command", "pyspark.ml"},
    {"Command.streaming_query_manager_command", "streaming"},
    {"Command.write_stream_operation_start", "streaming"},
    {"CommonInlineUserDefinedFunction.java_udf", "Java UDFs"},
    {"DataSource.predicates", "JDBC"},
    {"DataType.udt", "user-defined types (such as the vectors of pyspark.ml)"},
    {"Read.is_streaming", "streaming"},
    {"Relation.apply_in_pandas_with_state", "streaming (applyInPandasWithState)"},
    {"Relation.ml_relation", "pyspark.ml"},
};

std::string camel_case(std::string_view name) {
  std::string camel;
  bool starts_word = false;
  for (const char c : name) {
    if (c != '_') camel += starts_word ? runtime::to_ascii_upper(c) : c;
    starts_word = c == '_';
  }
  return camel;
}

std::string feature_name(std::string_view message, std::string_view field) {
  const std::string path = fmt::format("{}.{}", message, field);
  for (const auto& [known_path, feature] : features) {
    if (known_path == path) return std::string(feature);
  }
  if (message == "Catalog") return "spark.catalog." + camel_case(field);
  if (message == "DataType") return fmt::format("the type {}", field);
  if (message == "Relation") return "DataFrame." + camel_case(field);
  return "Spark Connect's " + path;
}

}  // namespace

Error refusal_of(std::string_view message, std::string_view field) {
  const std::string path = fmt::format("{}.{}", message, field);
  for (const auto& [known_path, feature] : jvm_features) {
    if (known_path == path) return needs_jvm(feature);
  }
  return unsupported(feature_name(message, field));
}

}  // namespace firesteel::connect
