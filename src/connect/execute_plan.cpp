#include <algorithm>
#include <limits>
#include <utility>

#include "arrow/ipc.h"
#include "connect/catalog.h"
#include "connect/handlers.h"
#include "connect/table_text.h"
#include "connect/types.h"

namespace firesteel::connect {
namespace {

class Responder {
 public:
  Responder(Operation& operation, std::string session_id, std::string operation_id)
      : operation_(operation), session_id_(std::move(session_id)), operation_id_(std::move(operation_id)) {}

  void send(const std::function<void(MessageWriter)>& write) {
    Draft response("ExecutePlanResponse");
    write(response.text("session_id", session_id_).text("operation_id", operation_id_));
    operation_.send(response.bytes());
  }

 private:
  Operation& operation_;
  std::string session_id_;
  std::string operation_id_;
};

// Sends rows as Arrow batches of bounded size. The first carries the schema, and there always is one.
class ResultStream {
 public:
  ResultStream(Responder& responder, const std::vector<Field>& fields, const plan::Settings& settings)
      : responder_(responder), schema_(DataType::structure(fields)), encoder_(fields, settings.time_zone()) {}

  void append(const Batch& batch) {
    for (size_t row = 0; row < batch.rows; row += rows_per_check) {
      encoder_.append(batch, row, std::min(rows_per_check, batch.rows - row));
      if (encoder_.rows() >= max_rows || encoder_.bytes() >= max_bytes) flush();
    }
  }

  void finish() {
    if (encoder_.rows() > 0 || !started_) flush();
  }

 private:
  static constexpr size_t rows_per_check = 512;
  static constexpr size_t max_rows = 128 << 10;
  static constexpr size_t max_bytes = 2 << 20;

  void flush() {
    responder_.send([&](MessageWriter response) {
      if (!std::exchange(started_, true)) write_type(schema_, response.child("schema"));
      MessageWriter batch = response.child("arrow_batch").integer("row_count", static_cast<int64_t>(encoder_.rows()));
      batch.text("data", encoder_.finish());
    });
  }

  Responder& responder_;
  DataType schema_;
  arrow::BatchEncoder encoder_;
  bool started_ = false;
};

void send_rows(const Rows& rows, Call& call, Responder& responder) {
  const Table table = rows.to_table();
  ResultStream results(responder, table.fields(), call.settings());
  results.append({table.views(), table.rows()});
  results.finish();
}

// Reads a ShowString or an HtmlString.
Preview fetch_preview(Message message, Call& call) {
  Preview preview{.truncate = message.integer("truncate")};
  const auto wanted = std::clamp<int64_t>(message.integer("num_rows"), 0, std::numeric_limits<int32_t>::max() - 1);
  const plan::PlanPtr first_rows = call.analyze(over_input(message, call.scope(), ast::Limit{int_literal(wanted + 1)}));

  ast::Select cells;
  for (const Field& field : call.schema(first_rows)) {
    cells.columns.push_back(ast::call("to_pretty_string", {ast::make(ast::ColumnAt{preview.names.size()})}));
    preview.names.push_back(field.name);
  }
  const plan::PlanPtr plan = call.analyze(ast::relation(std::move(cells), {ast::relation(ast::Analyzed{first_rows})}));
  call.execute(plan, [&](const Batch& batch) {
    for (size_t row = 0; row < batch.rows; ++row) {
      std::vector<std::string>& texts = preview.rows.emplace_back();
      for (const ColumnView& column : batch.columns)
        texts.emplace_back(column.is_null(row) ? "NULL" : column.text(row));
    }
  });
  preview.has_more = std::cmp_greater(preview.rows.size(), wanted);
  if (preview.has_more) preview.rows.pop_back();
  return preview;
}

std::string show(Message message, Call& call) {
  const auto lay_out = message.flag("vertical") ? as_records : as_grid;
  return lay_out(fetch_preview(message, call));
}

void execute_relation(Message relation, Call& call, Responder& responder) {
  const std::string_view kind = relation.which("rel_type");
  relation.skip("common");
  if (kind == "show_string") {
    send_rows(Rows::one(TypeId::String, {show(relation.child(kind), call)}), call, responder);
  } else if (kind == "html_string") {
    send_rows(Rows::one(TypeId::String, {as_html(fetch_preview(relation.child(kind), call))}), call, responder);
  } else if (kind == "catalog") {
    send_rows(answer_catalog(relation.child(kind), call), call, responder);
  } else {
    const plan::PlanPtr plan = call.analyze(read_relation(relation, call.scope()));
    ResultStream results(responder, call.schema(plan), call.settings());
    call.execute(plan, [&](const Batch& batch) { results.append(batch); });
    results.finish();
  }
}

Rows run_command(const sql::Statement& statement, Call& call) {
  if (const auto* question = std::get_if<sql::SessionStatement>(&statement))
    return run_session_statement(*question, call);
  const auto* command = std::get_if<ast::Command>(&statement);
  command != nullptr ? call.run(*command) : call.run(std::get<ast::CatalogCommand>(statement));
  return {};
}

void execute_checkpoint(Message message, Call& call, Responder& responder) {
  // The rows are kept as a cache's are, wherever Spark would put them.
  message.skip("local");
  message.skip("storage_level");
  const bool eager = message.flag("eager");
  const plan::PlanPtr plan = call.analyze(read_relation(message.child("relation"), call.scope()));
  const std::string id = call.session().add_frame(call.catalog().checkpoint(plan, eager, call.request()));
  responder.send([&](MessageWriter response) {
    response.child("checkpoint_command_result").child("relation").text("relation_id", id);
  });
}

// A SQL command runs at once. A query gets no response, and the client then sends its text as a relation.
void execute_sql(Message message, Call& call, Responder& responder) {
  const sql::Statement statement = read_statement(message.child("input"), call.scope());
  if (std::holds_alternative<ast::RelationPtr>(statement)) return;
  const Rows rows = run_command(statement, call);
  const Table table = rows.to_table();
  arrow::BatchEncoder encoder(table.fields(), call.settings().time_zone());
  encoder.append({table.views(), table.rows()}, 0, table.rows());
  responder.send([&](MessageWriter response) {
    response.child("sql_command_result").child("relation").child("local_relation").text("data", encoder.finish());
  });
}

}  // namespace

void handle_execute_plan(Session& session, Operation& operation, std::string_view request) {
  const Document document("ExecutePlanRequest", request);
  const Message message = document.root();
  message.skip("request_options");  // They permit, and do not demand.
  const std::string& id = message.text("operation_id");
  Responder responder(operation, read_sender(message), id);
  Call call(session, operation, document, {id, message.texts("tags")});

  const Message plan = message.child("plan");
  const std::string_view kind = plan.which("op_type");
  if (kind == "root") return execute_relation(plan.child(kind), call, responder);
  if (kind != "command") throw plan.refusal(kind);
  const Message command = plan.child(kind);
  if (command.has("sql_command")) return execute_sql(command.child("sql_command"), call, responder);
  if (command.has("checkpoint_command"))
    return execute_checkpoint(command.child("checkpoint_command"), call, responder);
  if (constexpr std::string_view release = "remove_cached_remote_relation_command"; command.has(release)) {
    return void(session.release_frame(command.child(release).child("relation").text("relation_id")));
  }
  run_command(read_command(command, call.scope()), call);
}

}  // namespace firesteel::connect
