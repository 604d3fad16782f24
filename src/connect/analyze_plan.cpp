#include <fmt/core.h>

#include <set>
#include <unordered_set>

#include "common/data_type_json.h"
#include "common/names.h"
#include "connect/handlers.h"
#include "connect/types.h"
#include "plan/file_set.h"
#include "plan/node.h"

namespace firesteel::connect {
namespace {

plan::PlanPtr analyze_plan_in(Message question, Call& call) {
  return call.analyze(read_relation(question.child("plan").child("root"), call.scope()));
}

std::set<std::string> input_files(const plan::Node& root) {
  std::set<std::string> uris;
  std::unordered_set<const plan::Node*> seen;
  for (std::vector<const plan::Node*> pending{&root}; !pending.empty();) {
    const plan::Node* node = pending.back();
    pending.pop_back();
    if (!seen.insert(node).second) continue;
    for (const plan::PlanPtr& input : node->inputs) pending.push_back(input.get());
    if (const auto* scan = node->as<plan::FileScan>()) {
      for (const plan::DataFile& file : scan->files->files) uris.insert(plan::file_uri(file.path));
    }
  }
  return uris;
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

void answer(Message request, Call& call, MessageWriter response) {
  const std::string_view kind = request.which("analyze");
  const Message question = request.child(kind);
  if (kind == "schema") {
    const plan::PlanPtr plan = analyze_plan_in(question, call);
    write_type(DataType::structure(call.schema(plan)), response.child(kind).child("schema"));
  } else if (kind == "explain") {
    question.skip("explain_mode");  // We have one way to show a plan.
    response.child(kind).text("explain_string", call.explain(analyze_plan_in(question, call)));
  } else if (kind == "input_files") {
    MessageWriter files = response.child(kind);
    for (const std::string& uri : input_files(*analyze_plan_in(question, call))) files.text("files", uri);
  } else if (kind == "is_streaming") {
    analyze_plan_in(question, call);
    response.child(kind).flag("is_streaming", false);
  } else if (kind == "persist" || kind == "unpersist") {
    question.skip(kind == "persist" ? "storage_level" : "blocking");  // Rows stay in memory until they must spill.
    call.set_cached(call.analyze(read_relation(question.child("relation"), call.scope())), kind == "persist");
    response.child(kind);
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
