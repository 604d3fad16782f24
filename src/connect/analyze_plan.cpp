#include <fmt/core.h>

#include "common/data_type_json.h"
#include "common/names.h"
#include "connect/handlers.h"
#include "connect/types.h"
#include "plan/digest.h"

namespace firesteel::connect {
namespace {

plan::PlanPtr analyze_plan_in(Message question, Call& call) {
  return call.analyze(read_relation(question.child("plan").child("root"), call.scope()));
}

plan::PlanPtr analyze_relation_in(Message question, Call& call) {
  return call.analyze(read_relation(question.child("relation"), call.scope()));
}

void write_storage_level(plan::StorageLevel level, MessageWriter message) {
  message.flag("use_disk", level.disk).flag("use_memory", level.memory).flag("use_off_heap", level.off_heap);
  message.flag("deserialized", level.deserialized).integer("replication", level.replication);
}

bool same_semantics(Message question, Call& call) {
  const ast::RelationPtr target = read_relation(question.child("target_plan").child("root"), call.scope());
  const plan::PlanPtr other = call.analyze(read_relation(question.child("other_plan").child("root"), call.scope()));
  return plan::Digests().of(*call.analyze(target)) == plan::Digests().of(*other);
}

int32_t semantic_hash(const plan::PlanPtr& plan) {
  return static_cast<int32_t>(std::hash<std::string>()(plan::Digests().of(*plan)));
}

std::string schema_as_ddl(const DataType& schema) {
  std::string ddl;
  for (const Field& field : schema.fields()) {
    if (!field.metadata.empty()) throw unsupported("toDDL for a field with metadata");
    ddl += fmt::format("{}{} {}{}", ddl.empty() ? "" : ",", quoted_name_if_needed(field.name), field.type.sql(),
                       field.nullable ? "" : " NOT NULL");
  }
  return ddl;
}

plan::ExplainMode read_explain_mode(Message question) {
  const std::string_view name = question.enum_name("explain_mode");
  if (name == "EXPLAIN_MODE_SIMPLE") return plan::ExplainMode::Simple;
  if (name == "EXPLAIN_MODE_EXTENDED") return plan::ExplainMode::Extended;
  if (name == "EXPLAIN_MODE_CODEGEN") return plan::ExplainMode::Codegen;
  if (name == "EXPLAIN_MODE_COST") return plan::ExplainMode::Cost;
  if (name == "EXPLAIN_MODE_FORMATTED") return plan::ExplainMode::Formatted;
  throw question.refusal("explain_mode");
}

void answer(Message request, Call& call, MessageWriter response) {
  const std::string_view kind = request.which("analyze");
  const Message question = request.child(kind);
  if (kind == "schema") {
    const plan::PlanPtr plan = analyze_plan_in(question, call);
    write_type(DataType::structure(call.schema(plan)), response.child(kind).child("schema"));
  } else if (kind == "explain") {
    const plan::ExplainMode mode = read_explain_mode(question);
    response.child(kind).text("explain_string", call.explain(analyze_plan_in(question, call), mode));
  } else if (kind == "input_files") {
    MessageWriter files = response.child(kind);
    for (const std::string& uri : call.catalog().input_files(analyze_plan_in(question, call), call.request()))
      files.text("files", uri);
  } else if (kind == "is_local") {
    response.child(kind).flag("is_local", analyze_plan_in(question, call)->is<plan::LocalScan>());
  } else if (kind == "is_streaming") {
    analyze_plan_in(question, call);
    response.child(kind).flag("is_streaming", false);
  } else if (kind == "persist") {
    const plan::StorageLevel level = read_storage_level(question);
    call.catalog().cache(analyze_relation_in(question, call), level);
    response.child(kind);
  } else if (kind == "unpersist") {
    question.skip("blocking");
    call.catalog().uncache(analyze_relation_in(question, call));
    response.child(kind);
  } else if (kind == "get_storage_level") {
    write_storage_level(call.catalog().storage_level(analyze_relation_in(question, call)),
                        response.child(kind).child("storage_level"));
  } else if (kind == "same_semantics") {
    response.child(kind).flag("result", same_semantics(question, call));
  } else if (kind == "semantic_hash") {
    response.child(kind).integer("result", semantic_hash(analyze_plan_in(question, call)));
  } else if (kind == "ddl_parse") {
    write_type(parse_schema_text(question.text("ddl_string")), response.child(kind).child("parsed"));
  } else if (kind == "json_to_ddl") {
    response.child(kind).text("ddl_string", schema_as_ddl(data_type_from_json(question.text("json_string"))));
  } else {
    throw request.refusal(kind);
  }
}

}  // namespace

std::string handle_analyze_plan(Session& session, Operation& operation, std::string_view request) {
  const Document document("AnalyzePlanRequest", request);
  Call call(session, operation, document);
  Draft response("AnalyzePlanResponse");
  answer(document.root(), call, response.text("session_id", read_sender(document.root())));
  document.refuse_unread();
  return response.bytes();
}

}  // namespace firesteel::connect
