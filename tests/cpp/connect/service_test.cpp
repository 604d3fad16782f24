#include "connect/service.h"

#include <gtest/gtest.h>

#include "connect/message.h"
#include "fake_backend.h"

namespace firesteel::connect {
namespace {

void keep_waiting() {}

void write_range(MessageWriter relation) { relation.child("range").integer("end", 10).integer("step", 1); }

std::string execute_request(const std::function<void(MessageWriter plan)>& write) {
  Draft request("ExecutePlanRequest");
  write(request.text("operation_id", "query").child("plan"));
  return request.bytes();
}

std::string range_request() {
  return execute_request([](MessageWriter plan) { write_range(plan.child("root")); });
}

std::string failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no failure";
}

class ServiceTest : public testing::Test {
 protected:
  std::unique_ptr<Frame> analyze(const Draft& relation) {
    return service.analyze_frame(relation.bytes(), {}, keep_waiting);
  }

  void wait_for_start() {
    while (!script.started) std::this_thread::yield();
  }

  Script script;
  Service service{std::make_unique<FakeBackend>(script), {}};
};

TEST_F(ServiceTest, StreamsEveryRowAndTheSchemaOnce) {
  script.batches = 1000;
  const std::unique_ptr<Operation> operation = service.execute_plan(range_request());
  int64_t rows = 0;
  int schemas = 0;
  while (const std::optional<std::string> bytes = operation->next(keep_waiting)) {
    const Document response("ExecutePlanResponse", *bytes);
    schemas += static_cast<int>(response.root().has("schema"));
    rows += response.root().child("arrow_batch").integer("row_count");
  }
  EXPECT_EQ(rows, 1000 * 1024);
  EXPECT_EQ(schemas, 1);
}

TEST_F(ServiceTest, AQueryWaitsForItsReader) {
  script.batches = 1'000'000;
  std::unique_ptr<Operation> operation = service.execute_plan(range_request());
  ASSERT_TRUE(operation->next(keep_waiting));
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  operation.reset();
  EXPECT_LT(script.batches_made, 1000);
}

TEST_F(ServiceTest, APollThatThrowsEndsTheWait) {
  script.batches = -1;
  const std::unique_ptr<Operation> operation = service.execute_plan(range_request());
  EXPECT_THROW(operation->next([] { throw std::domain_error("Ctrl-C"); }), std::domain_error);
}

TEST_F(ServiceTest, ReleasingTheSessionCancelsItsQueries) {
  script.batches = -1;
  const std::unique_ptr<Operation> operation = service.execute_plan(range_request());
  wait_for_start();
  service.release_session();
  EXPECT_EQ(failure_of([&] { operation->next(keep_waiting); }), "[OPERATION_CANCELED] Operation has been canceled.");
  EXPECT_EQ(failure_of([&] { service.execute_plan(range_request())->next(keep_waiting); }),
            "[NO_ACTIVE_SESSION] The Spark session has been stopped.");
}

TEST_F(ServiceTest, AFrameNamesItsPlanUntilItIsDestroyed) {
  Draft range("Relation");
  write_range(range);
  std::unique_ptr<Frame> frame = analyze(range);
  const std::weak_ptr<const plan::Node> plan = script.last_plan;

  Draft handle("Relation");
  handle.child("common").integer("plan_id", 7);
  handle.child("cached_remote_relation").text("relation_id", frame->id());
  analyze(handle);
  EXPECT_EQ(std::get<ast::Analyzed>(script.last_relation->kind).plan, plan.lock());
  EXPECT_EQ(script.last_relation->plan_id, 7);

  script.last_relation.reset();
  frame.reset();
  EXPECT_TRUE(plan.expired());
  EXPECT_THROW(analyze(handle), Error);
}

TEST_F(ServiceTest, AFieldThatNoReaderTakesIsRefusedByName) {
  Draft relation("Relation");
  MessageWriter alias = relation.child("subquery_alias").text("alias", "t").text("qualifier", "db");
  write_range(alias.child("input"));
  EXPECT_EQ(failure_of([&] { analyze(relation); }),
            "[FIRESTEEL_UNSUPPORTED] Firesteel does not support Spark Connect's SubqueryAlias.qualifier yet.");
  EXPECT_EQ(script.last_relation, nullptr);
}

TEST_F(ServiceTest, ACommandIsRefusedBeforeItRuns) {
  const std::string request = execute_request([](MessageWriter plan) {
    MessageWriter write = plan.child("command").child("write_operation").text("path", "out");
    write_range(write.child("input").child("deduplicate").flag("within_watermark", true).child("input"));
  });
  EXPECT_EQ(failure_of([&] { service.execute_plan(request)->next(keep_waiting); }),
            "[FIRESTEEL_UNSUPPORTED] Firesteel does not support DataFrame.dropDuplicatesWithinWatermark yet.");
  EXPECT_EQ(script.commands, 0);
}

TEST_F(ServiceTest, AFieldOfALaterProtocolIsRefused) {
  Draft range("Relation");
  write_range(range);
  const std::string with_field_500 = range.bytes() + "\xA0\x1F\x01";
  EXPECT_EQ(failure_of([&] { service.analyze_frame(with_field_500, {}, keep_waiting); }),
            "[FIRESTEEL_UNSUPPORTED] Firesteel does not support field number 500 of Spark Connect's Relation yet.");
}

TEST_F(ServiceTest, ATruncatedRequestIsRefused) {
  Draft whole("ExecutePlanRequest");
  write_range(whole.child("plan").child("root"));
  const std::string request = whole.bytes();
  for (size_t size = 0; size < request.size(); ++size) {
    EXPECT_THROW(service.execute_plan(request.substr(0, size))->next(keep_waiting), Error) << size;
  }
}

// Packs `levels` negations of a literal, a hundred at a time, as the client does.
std::string negations(int levels) {
  Draft literal("Expression");
  literal.child("literal").integer("integer", 1);
  std::string packed = literal.bytes();
  for (; levels > 0; levels -= 100) {
    Draft outer("Expression");
    MessageWriter inner = outer;
    for (int i = 0; i < 100; ++i) {
      inner = inner.child("unresolved_function").text("function_name", "negative").child("arguments");
    }
    inner.child("extension").text("type_url", "type.googleapis.com/spark.connect.Expression").text("value", packed);
    packed = outer.bytes();
  }
  return packed;
}

TEST_F(ServiceTest, ExpressionsMayBeDeepButNotEndlessly) {
  const auto select = [&](int levels) {
    Draft relation("Relation");
    MessageWriter packed = relation.child("project").child("expressions").child("extension");
    packed.text("type_url", "type.googleapis.com/spark.connect.Expression").text("value", negations(levels));
    analyze(relation);
  };
  script.keeps_relations = false;
  EXPECT_EQ(failure_of([&] { select(10'000); }), "no failure");
  EXPECT_EQ(failure_of([&] { select(13'000); }),
            "[FIRESTEEL_LIMIT] An expression or a plan may be nested at most 10,000 deep.");
}

}  // namespace
}  // namespace firesteel::connect
