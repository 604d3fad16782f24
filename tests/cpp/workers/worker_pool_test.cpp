#include "workers/worker_pool.h"

#include <gtest/gtest.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <sstream>
#include <thread>

#include "arrow/ipc.h"
#include "workers/process.h"

namespace firesteel::workers {
namespace {

using plan::EvalType;
using testing::IsSubstring;
using Numbers = std::vector<int64_t>;
using namespace std::chrono_literals;

std::vector<std::string> search_path() {
  static const std::vector<std::string> path = [] {
    const char* send_path =
        "import os, struct, sys; text = os.fsencode(':'.join(filter(None, sys.path)));"
        "os.write(3, struct.pack('QQQ', 0, 1, len(text)) + text)";
    std::stringstream text(Process({PYTHON, "-c", send_path}, {}).receive(Cancellation())->parts[0]);
    std::vector<std::string> folders = {PACKAGES};
    for (std::string folder; std::getline(text, folder, ':');) folders.push_back(folder);
    return folders;
  }();
  return path;
}

// A UDF from bigint to bigint, as a pickle that evaluates `source`.
plan::PythonFunctionPtr udf(const std::string& source, EvalType type = EvalType::Arrow) {
  const std::string command = "cbuiltins\neval\n(V(lambda os, time, pyspark: (" + source +
                              ", pyspark.sql.types.LongType()))(*map(__import__, ['os', 'time', 'pyspark']))\n}tR.";
  return std::make_shared<plan::PythonFunction>(plan::PythonFunction{"mine", command, type, TypeId::Long});
}

const std::vector<Field> one_number = {{"n", TypeId::Long}};

InputSource source_of(std::vector<Numbers> batches) {
  return [batches = std::move(batches), next = size_t{0}]() mutable -> std::optional<std::string> {
    if (next == batches.size()) return std::nullopt;
    const Numbers& numbers = batches[next++];
    const ColumnView column{numbers.data()};
    arrow::BatchEncoder encoder(one_number, "UTC");
    encoder.append({{&column, 1}, numbers.size()}, 0, numbers.size());
    return encoder.finish();
  };
}

class Workers : public testing::Test {
 protected:
  static WorkerPool& pool() {
    static WorkerPool shared(PYTHON, search_path);
    return shared;
  }

  std::unique_ptr<UdfRun> start(std::vector<plan::PythonFunctionPtr> chain) {
    return pool().start({one_number, {{std::move(chain), {0}, {""}}}, 7}, plan::Settings(), cancellation);
  }

  Numbers run(std::vector<plan::PythonFunctionPtr> chain, std::vector<Numbers> batches = {{1}}) {
    const auto task = start(std::move(chain));
    const InputSource input = source_of(std::move(batches));
    Numbers numbers;
    while (const auto results = task->next(input)) {
      for (size_t row = 0; row < results->rows(); ++row) numbers.push_back(results->views()[0].at<int64_t>(row));
    }
    return numbers;
  }

  std::string failure_of(const plan::PythonFunctionPtr& function) {
    try {
      run({function});
    } catch (const Error& error) {
      return error.what();
    }
    return "no failure";
  }

  pid_t worker_id() { return static_cast<pid_t>(run({udf("lambda n: os.getpid()")})[0]); }

  Cancellation cancellation;
};

TEST_F(Workers, RunEveryKindOfUdf) {
  for (const EvalType type : {EvalType::Pickle, EvalType::Arrow, EvalType::Pandas}) {
    EXPECT_EQ(run({udf("lambda n: n + 1", type), udf("lambda n: n * 2", type)}, {{1, 2}, {3}}), (Numbers{4, 6, 8}));
    EXPECT_EQ(run({udf("lambda n: n", type)}, {}), Numbers());
  }
  EXPECT_EQ(run({udf("lambda a: a[::-1]", EvalType::PyArrow)}, {{1, 2}}), (Numbers{2, 1}));
  for (const EvalType type : {EvalType::PandasIterator, EvalType::PyArrowIterator}) {
    EXPECT_EQ(run({udf("lambda batches: reversed(list(batches))", type)}, {{1, 2}, {3}}), (Numbers{3, 1, 2}));
  }
}

TEST_F(Workers, KeepStateForOneTaskOnly) {
  const auto counter = udf("lambda n, seen=[]: seen.append(n) or len(seen)");
  for (int task = 0; task < 2; ++task) EXPECT_EQ(run({counter}, {{5}, {5}}), (Numbers{1, 2}));
}

TEST_F(Workers, SeeTheirPartitionAndTodaysEnvironment) {
  EXPECT_EQ(run({udf("lambda n: pyspark.TaskContext.get().partitionId()")}), Numbers{7});
  setenv("FIRESTEEL_TEST_NUMBER", "42", 1);
  EXPECT_EQ(run({udf("lambda n: int(os.environ['FIRESTEEL_TEST_NUMBER'])")}), Numbers{42});
}

TEST_F(Workers, AreReusedAfterFailureAndAfterAnUnfinishedTask) {
  const pid_t first = worker_id();
  EXPECT_PRED_FORMAT2(IsSubstring, "integer division or modulo by zero", failure_of(udf("lambda n: n // 0")));
  EXPECT_PRED_FORMAT2(IsSubstring, "NameError", failure_of(udf("no_such_name")));
  start({udf("no_such_name")});
  start({udf("lambda n: n")})->next(source_of({{1}, {2}}));
  EXPECT_EQ(worker_id(), first);
}

TEST_F(Workers, TakeSnapshots) {
  EXPECT_PRED_FORMAT2(IsSubstring, "12345", pool().snapshot({udf("lambda n: n + 12345")}, cancellation));
  EXPECT_PRED_FORMAT2(IsSubstring, "refusal", pool().snapshot({udf("no_such_name")}, cancellation));
}

TEST_F(Workers, ACrashFailsOnlyItsTask) {
  EXPECT_PRED_FORMAT2(IsSubstring, "exit code 3, while it ran the UDF mine", failure_of(udf("lambda n: os._exit(3)")));
  EXPECT_EQ(run({udf("lambda n: n")}), Numbers{1});
}

TEST_F(Workers, CancellationKillsTheWorker) {
  const pid_t busy = worker_id();
  const std::jthread canceller([this] {
    std::this_thread::sleep_for(50ms);
    cancellation.cancel();
  });
  EXPECT_PRED_FORMAT2(IsSubstring, "OPERATION_CANCELED", failure_of(udf("lambda n: time.sleep(600)")));
  EXPECT_EQ(kill(busy, 0), -1);
}

TEST(WorkerPool, NamesAnInterpreterThatCannotStart) { EXPECT_THROW(WorkerPool("/no/such/python", search_path), Error); }

}  // namespace
}  // namespace firesteel::workers
