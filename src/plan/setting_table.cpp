#include "plan/setting_table.h"

#include <algorithm>

namespace firesteel::plan {
namespace {

using enum SettingInfo::Kind;

// The defaults are those of Spark 4.3.
constexpr SettingInfo settings[] = {
    // Read by the engine.
    {"spark.sql.ansi.enabled", Flag, "true"},
    {"spark.sql.caseSensitive", Flag, "false"},
    {"spark.sql.session.timeZone", TimeZone},
    {"spark.firesteel.compile", Choice, "auto", "auto, always, never"},
    {"spark.firesteel.memory", Bytes},
    {"spark.default.parallelism", Count},
    {"spark.driver.maxResultSize", Bytes, "1g"},
    {"spark.master", Text, "local[*]"},
    {"spark.sql.columnNameOfCorruptRecord", Text, "_corrupt_record"},
    {"spark.sql.files.maxPartitionBytes", Bytes, "134217728b"},
    {"spark.sql.files.maxRecordsPerFile", Integer, "0"},
    {"spark.sql.files.openCostInBytes", Bytes, "4194304b"},
    {"spark.sql.jsonGenerator.ignoreNullFields", Flag, "true"},
    {"spark.sql.leafNodeDefaultParallelism", Count},
    {"spark.sql.legacy.timeParserPolicy", Choice, "CORRECTED", "corrected, legacy"},
    {"spark.sql.mapKeyDedupPolicy", Choice, "EXCEPTION", "exception, last_win"},
    {"spark.sql.parquet.compression.codec", Choice, "snappy",
     "brotli, uncompressed, lzo, snappy, lz4_raw, none, zstd, lz4, gzip"},
    {"spark.sql.pivotMaxValues", Integer, "10000"},
    {"spark.sql.shuffle.partitions", Count, "200"},
    {"spark.sql.transposeMaxValues", Integer, "500"},
    {"spark.sql.sources.default", Text, "parquet"},
    {"spark.sql.sources.partitionOverwriteMode", Choice, "STATIC", "static, dynamic"},
    {"spark.sql.storeAssignmentPolicy", Choice, "ANSI", "ansi, legacy"},
    {"spark.sql.catalogImplementation", Choice, "in-memory", "hive, in-memory"},
    {"spark.sql.legacy.allowNonEmptyLocationInCTAS", Flag, "false"},
    {"spark.sql.cteRecursionLevelLimit", Integer, "100"},
    {"spark.sql.cteRecursionRowLimit", Integer, "1000000"},
    {"spark.sql.csv.parser.columnPruning.enabled", Flag, "true"},

    // Read by the workers, and by PySpark's client.
    {"spark.sql.execution.arrow.maxBytesPerBatch", Bytes, "67108864b"},
    {"spark.sql.execution.arrow.maxRecordsPerBatch", Integer, "10000"},
    {"spark.sql.execution.pandas.convertToArrowArraySafely", Flag, "true"},

    // Read by PySpark's client.
    {"spark.app.name", Text, "pyspark-shell"},
    {"spark.sql.execution.arrow.enabled", Flag, "true"},
    {"spark.sql.execution.arrow.pyspark.enabled", Flag, "true"},
    {"spark.sql.execution.arrow.pyspark.fallback.enabled", Flag, "true"},
    {"spark.sql.execution.arrow.pyspark.selfDestruct.enabled", Flag, "false"},
    {"spark.sql.execution.arrow.useLargeVarTypes", Flag, "false"},
    {"spark.sql.execution.pandas.inferPandasDictAsMap", Flag, "false"},
    {"spark.sql.execution.pandas.structHandlingMode", Choice, "legacy", "legacy, row, dict"},
    {"spark.sql.execution.pythonUDF.arrow.enabled", Flag, "true"},
    {"spark.sql.execution.pythonUDTF.arrow.enabled", Flag, "true"},
    {"spark.sql.pyspark.inferNestedDictAsStruct.enabled", Flag, "false"},
    {"spark.sql.pyspark.legacy.inferArrayTypeFromFirstElement.enabled", Flag, "false"},
    {"spark.sql.pyspark.legacy.inferMapTypeFromFirstPair.enabled", Flag, "false"},
    {"spark.sql.pyspark.plotting.max_rows", Integer, "1000"},
    {"spark.sql.repl.eagerEval.enabled", Flag, "false"},
    {"spark.sql.repl.eagerEval.maxNumRows", Integer, "20"},
    {"spark.sql.repl.eagerEval.truncate", Integer, "20"},
    {"spark.sql.session.localRelationBatchOfChunksSizeBytes", Bytes, "1073741824"},
    {"spark.sql.session.localRelationCacheThreshold", Integer, "1048576"},
    {"spark.sql.session.localRelationChunkSizeBytes", Bytes, "16777216"},
    {"spark.sql.session.localRelationChunkSizeRows", Integer, "10000"},
    {"spark.sql.session.localRelationSizeLimit", Bytes, "3221225472"},

    // Of no effect, but programs print them.
    {"spark.sql.adaptive.coalescePartitions.enabled", Flag, "true"},
    {"spark.sql.adaptive.enabled", Flag, "true"},
    {"spark.sql.adaptive.skewJoin.enabled", Flag, "true"},
    {"spark.sql.autoBroadcastJoinThreshold", Bytes, "10485760b"},

    {"spark.remote", Fixed},
    {"spark.sql.allowNamedFunctionArguments", Fixed, "true"},
    {"spark.sql.analyzer.failAmbiguousSelfJoin", Fixed, "true"},
    {"spark.sql.analyzer.strictDataFrameColumnResolution", Fixed, "true"},
    {"spark.sql.ansi.doubleQuotedIdentifiers", Fixed, "false"},
    {"spark.sql.ansi.enforceReservedKeywords", Fixed, "false"},
    {"spark.sql.ansi.relationPrecedence", Fixed, "false"},
    {"spark.sql.binaryOutputStyle", Fixed},
    {"spark.sql.catalog.spark_catalog", Fixed, "builtin"},
    {"spark.sql.charAsVarchar", Fixed, "false"},
    {"spark.sql.chunkBase64String.enabled", Fixed, "true"},
    {"spark.sql.crossJoin.enabled", Fixed, "true"},
    {"spark.sql.decimalOperations.allowPrecisionLoss", Fixed, "true"},
    {"spark.sql.defaultCatalog", Fixed, "spark_catalog"},
    {"spark.sql.execution.pyspark.binaryAsBytes", Fixed, "true"},
    {"spark.sql.execution.pyspark.python", Fixed},
    {"spark.sql.execution.pythonUDF.pandas.intToDecimalCoercionEnabled", Fixed, "false"},
    {"spark.sql.execution.pythonUDF.pandas.preferIntExtensionDtype", Fixed, "false"},
    {"spark.sql.execution.sortBeforeRepartition", Fixed, "true"},
    {"spark.sql.extensions", Fixed},
    {"spark.sql.files.ignoreCorruptFiles", Fixed, "false"},
    {"spark.sql.files.ignoreInvalidPartitionPaths", Fixed, "false"},
    {"spark.sql.files.ignoreMissingFiles", Fixed, "false"},
    {"spark.sql.files.ignoredPathSegmentRegex", Fixed, "^[._]"},
    {"spark.sql.files.maxPartitionNum", Fixed},
    {"spark.sql.files.minPartitionNum", Fixed},
    {"spark.sql.function.concatBinaryAsString", Fixed, "false"},
    {"spark.sql.function.eltOutputAsString", Fixed, "false"},
    {"spark.sql.functionResolution.sessionOrder", Fixed, "second"},
    {"spark.sql.groupByAliases", Fixed, "true"},
    {"spark.sql.groupByOrdinal", Fixed, "true"},
    {"spark.sql.icu.caseMappings.enabled", Fixed, "true"},
    {"spark.sql.json.enableExactStringParsing", Fixed, "true"},
    {"spark.sql.json.enablePartialResults", Fixed, "true"},
    {"spark.sql.lateralColumnAlias.enableImplicitResolution", Fixed, "true"},
    {"spark.sql.legacy.ctePrecedencePolicy", Fixed, "CORRECTED"},
    {"spark.sql.legacy.execution.pandas.groupedMap.assignColumnsByName", Fixed, "true"},
    {"spark.sql.legacy.followThreeValuedLogicInArrayExists", Fixed, "true"},
    {"spark.sql.legacy.histogramNumericPropagateInputType", Fixed, "true"},
    {"spark.sql.legacy.literal.pickMinimumPrecision", Fixed, "true"},
    {"spark.sql.legacy.replaceDatabricksSparkAvro.enabled", Fixed, "true"},
    {"spark.sql.legacy.setCommandRejectsSparkCoreConfs", Fixed, "true"},
    {"spark.sql.legacy.sizeOfNull", Fixed, "true"},
    {"spark.sql.legacy.viewSchemaBindingMode", Fixed, "true"},
    {"spark.sql.legacy.viewSchemaCompensation", Fixed, "true"},
    {"spark.sql.orderByOrdinal", Fixed, "true"},
    {"spark.sql.parquet.binaryAsString", Fixed, "false"},
    {"spark.sql.parquet.datetimeRebaseModeInRead", Fixed, "CORRECTED"},
    {"spark.sql.parquet.datetimeRebaseModeInWrite", Fixed, "CORRECTED"},
    {"spark.sql.parquet.fieldId.read.enabled", Fixed, "false"},
    {"spark.sql.parquet.inferTimestampNTZ.enabled", Fixed, "true"},
    {"spark.sql.parquet.int96AsTimestamp", Fixed, "true"},
    {"spark.sql.parquet.int96RebaseModeInRead", Fixed, "CORRECTED"},
    {"spark.sql.parquet.int96RebaseModeInWrite", Fixed, "CORRECTED"},
    {"spark.sql.parquet.int96TimestampConversion", Fixed, "false"},
    {"spark.sql.parquet.mergeSchema", Fixed, "false"},
    {"spark.sql.parquet.writeLegacyFormat", Fixed, "false"},
    {"spark.sql.parser.escapedStringLiterals", Fixed, "false"},
    {"spark.sql.parser.quotedRegexColumnNames", Fixed, "false"},
    {"spark.sql.preserveCharVarcharTypeInfo", Fixed, "false"},
    {"spark.sql.pyspark.toJSON.returnDataFrame", Fixed, "false"},
    {"spark.sql.pyspark.udf.profiler", Fixed},
    {"spark.sql.retainGroupColumns", Fixed, "true"},
    {"spark.sql.selfJoinAutoResolveAmbiguity", Fixed, "true"},
    {"spark.sql.sources.partitionColumnTypeInference.enabled", Fixed, "true"},
    {"spark.sql.stableDerivedColumnAlias.enabled", Fixed, "false"},
    {"spark.sql.timestampNanosTypes.enabled", Fixed, "false"},
    {"spark.sql.timestampType", Fixed, "TIMESTAMP_LTZ"},
    {"spark.sql.variable.substitute", Fixed, "true"},
};

// Families of keys that have no row of their own.
constexpr SettingInfo prefixes[] = {
    {"spark.firesteel.", Fixed},
    {"spark.sql.legacy.", Fixed, "false"},
};

}  // namespace

const SettingInfo* find_setting(std::string_view key) {
  const SettingInfo* found = std::ranges::find(settings, key, &SettingInfo::key);
  if (found != std::end(settings)) return found;
  found = std::ranges::find_if(prefixes, [key](const SettingInfo& family) { return key.starts_with(family.key); });
  return found != std::end(prefixes) ? found : nullptr;
}

}  // namespace firesteel::plan
