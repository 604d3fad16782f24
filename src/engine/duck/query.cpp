#include "engine/duck/query.h"

#include <fmt/core.h>

#include <utility>

#include "engine/duck/database.h"
#include "engine/duck/file_bridge.h"
#include "engine/duck/sql_text.h"
#include "engine/duck/vectors.h"
#include "engine/insight/progress.h"
#include "engine/insight/recording.h"

namespace firesteel::engine {
namespace {

Error as_spark_error(const duck::Exception& failure) {
  const std::string_view text = failure.what();
  const auto mentions = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  if (mentions("More than one row returned by a subquery")) {
    return {ErrorKind::Execution, "SCALAR_SUBQUERY_TOO_MANY_ROWS",
            "More than one row returned by a subquery used as an expression."};
  }
  if (text.starts_with("Out of Range Error"))
    return {ErrorKind::Arithmetic, "ARITHMETIC_OVERFLOW", failure.GetRawMessage()};
  if (text.starts_with("Out of Memory Error")) {
    return {ErrorKind::Execution, "UNABLE_TO_ACQUIRE_MEMORY",
            fmt::format("This query needs more memory than spark.firesteel.memory allows, or more disk to spill to: {}",
                        text.substr(0, text.find('\n')))};
  }
  if (text.starts_with("Not implemented Error"))
    return unsupported(fmt::format("this query ({})", failure.GetRawMessage()));
  if (text.starts_with("Binder Error") || text.starts_with("Parser Error") || text.starts_with("INTERNAL"))
    return internal_error(text);
  return {ErrorKind::Execution, "", text};
}

void stream(duck::QueryResult& result, const Cancellation& cancellation,
            const std::function<void(const duck::DataChunk&)>& sink) {
  while (true) {
    cancellation.throw_if_cancelled();
    const duck::QueryResult::StepResult step = result.Step();
    if (step.status == duck::StepStatus::FINISHED) return;
    if (step.status == duck::StepStatus::CANCELLED) throw internal_error("DuckDB cancelled a query.");
    step.status == duck::StepStatus::CHUNK ? sink(step.chunk) : result.Wait();
  }
}

void require_types(duck::Connection& connection, const duck::QueryResult& result, std::span<const DataType> types) {
  if (types.empty()) return;
  const duck::Schema schema = result.GetSchema();
  for (size_t i = 0; i < types.size(); ++i) {
    const duck::LogicalType given = schema.GetFieldType(i);
    if (is_type(given, types[i], connection.GetFactory())) continue;
    throw internal_error(fmt::format("Column {} should be {}, but is {}.", i, type_sql(types[i]), given.ToText()));
  }
}

}  // namespace

Query::Query(Database& database, const Cancellation& cancellation) : database_(database), cancellation_(cancellation) {}

Query::~Query() {
  for (const std::string& table : tables_) {
    try {
      database_.connect().Execute("DROP TABLE IF EXISTS " + table).Drain();
    } catch (...) {  // NOLINT(bugprone-empty-catch): it then goes with the session
    }
  }
  for (const int64_t id : callbacks_) database_.callbacks().remove(id);
}

std::string Query::add(ScalarCall call, Purity purity) {
  callbacks_.push_back(database_.callbacks().add({std::move(call), failures_}));
  return fmt::format("{}({}::BIGINT", CallbackRegistry::scalar_function(purity), callbacks_.back());
}

std::string Query::add(std::shared_ptr<Gathering> gathering) {
  callbacks_.push_back(database_.callbacks().add({std::move(gathering), failures_}));
  return fmt::format("{}({}::BIGINT", CallbackRegistry::gathering_function, callbacks_.back());
}

std::string Query::add(RowSource source) {
  return recorded::source(std::move(source), [this](RowSource rows) {
    callbacks_.push_back(database_.callbacks().add({std::move(rows), failures_}));
    return fmt::format("{}({})", CallbackRegistry::table_function, callbacks_.back());
  });
}

std::string Query::add(FileSource source) {
  reads_remote_files_ = true;
  callbacks_.push_back(database_.callbacks().add({std::move(source), failures_}));
  return fmt::format("{}: {}", file_source_option, callbacks_.back());
}

std::string Query::add(FileSink sink) {
  callbacks_.push_back(database_.callbacks().add({sink, failures_}));
  return fmt::format("'{}{}'", file_sink_prefix, callbacks_.back());
}

void Query::add_diagnosis(std::function<void(std::string_view)> diagnose) { diagnoses_.push_back(std::move(diagnose)); }

void Query::read_chunks(const std::string& sql, std::span<const DataType> types,
                        const std::function<void(const duck::DataChunk&)>& sink) {
  try {
    duck::Connection connection = database_.connect();
    if (reads_remote_files_) connection.GetConfig().SetOption("disable_parquet_prefetching", "false");
    const ProgressScope progress(connection);
    const recorded::StatementScope statement(database_, connection, sql);
    duck::QueryResult result = connection.Execute(sql);
    require_types(connection, result, types);
    try {
      stream(result, cancellation_, sink);
    } catch (...) {
      connection.Interrupt();  // Else the result, as it ends, would wait for the other threads to finish the query.
      throw;
    }
  } catch (const duck::Exception& failure) {
    cancellation_.throw_if_cancelled();
    try {
      failures_.rethrow(failure.what());
    } catch (const duck::Exception& in_callback) {
      throw as_spark_error(in_callback);
    }
    const Error error = as_spark_error(failure);
    // Taken out, as they may run statements that fail too.
    if (error.condition().empty()) {
      for (const auto& diagnose : std::exchange(diagnoses_, {})) diagnose(failure.what());
    }
    throw Error(error);
  }
}

void Query::read(const std::string& sql, std::span<const DataType> types,
                 const std::function<void(const Batch&)>& sink) {
  read_chunks(sql, types, [&](const duck::DataChunk& chunk) { sink({views_of(chunk, types), chunk.GetRowCount()}); });
}

Table Query::read_all(const std::string& sql, const std::vector<DataType>& types) {
  std::vector<Field> fields;
  fields.reserve(types.size());
  for (const DataType& type : types) fields.push_back({.type = type});
  Table table(std::move(fields));
  read(sql, types, [&](const Batch& batch) { table.append(batch); });
  return table;
}

uint64_t Query::memory_limit() { return database_.memory_limit(); }

std::string Query::keep(const std::string& subquery) {
  tables_.push_back("kept_" + column_name(plan::new_column_id()));
  run(fmt::format("CREATE TABLE {} AS FROM {}", tables_.back(), subquery));
  return tables_.back();
}

void Query::pour(const std::string& sql, RowSink sink) {
  callbacks_.push_back(database_.callbacks().add({std::move(sink), failures_}));
  run(fmt::format("COPY ({}) TO '{}{}' (FORMAT {})", sql, file_sink_prefix, callbacks_.back(),
                  CallbackRegistry::copy_function));
}

void Query::run(const std::string& sql) {
  read_chunks(sql, {}, [](const duck::DataChunk&) {});
}

}  // namespace firesteel::engine
