#include "workers/worker_pool.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "arrow/ipc.h"
#include "common/data_type_json.h"
#include "plan/python_map.h"
#include "workers/worker.h"

namespace firesteel::workers {
namespace {

using Chain = std::vector<plan::PythonFunctionPtr>;

void add_names(const Chain& chain, std::string& names) {
  for (const auto& function : chain) names += (names.empty() ? "" : " or ") + function->name;
}

std::string names_of(const UdfTask& task) {
  std::string names;
  for (const UdfInvocation& invocation : task.invocations) add_names(invocation.chain, names);
  return names;
}

plan::EvalType eval_type_of(const UdfTask& task) { return task.invocations.at(0).chain.at(0)->eval_type; }

bool gives_rows(const plan::PythonFunction& function) {
  return !plan::has_shape(function, plan::FunctionShape::Scalar) &&
         !plan::has_shape(function, plan::FunctionShape::Aggregate);
}

plan::Options details_of(const UdfTask& task, const plan::Settings& settings) {
  plan::Options details = task.details;
  details["spark.sql.session.timeZone"] = settings.time_zone();
  const char* casts_safely = "spark.sql.execution.pandas.convertToArrowArraySafely";
  details[casts_safely] = settings.flag(casts_safely) ? "true" : "false";
  const char* batch_rows = "spark.sql.execution.arrow.maxRecordsPerBatch";
  details[batch_rows] = std::to_string(settings.number(batch_rows));
  const plan::PythonFunction& function = *task.invocations.at(0).chain.at(0);
  if (gives_rows(function)) details["row_type"] = data_type_to_json(function.return_type);
  return details;
}

// Read by python/firesteel/worker/task.py.
Message describe(const UdfTask& task, const plan::Settings& settings) {
  const plan::Options details = details_of(task, settings);
  Message message{Tag::Task,
                  {std::to_string(static_cast<int>(eval_type_of(task))), std::to_string(task.partition),
                   data_type_to_json(DataType::structure(task.input)), std::to_string(task.companions),
                   fmt::format("{}", fmt::join(task.group_sizes, " ")), std::to_string(details.size())}};
  std::vector<std::string>& parts = message.parts;
  for (const auto& [key, value] : details) parts.insert(parts.end(), {key, value});
  for (const UdfInvocation& invocation : task.invocations) {
    parts.push_back(invocation.chain.back()->name);
    parts.push_back(std::to_string(invocation.chain.size()));
    for (const auto& function : invocation.chain) parts.push_back(function->command);
    parts.push_back(std::to_string(invocation.argument_columns.size()));
    for (size_t i = 0; i < invocation.argument_columns.size(); ++i) {
      parts.push_back(std::to_string(invocation.argument_columns[i]));
      parts.push_back(i < invocation.keywords.size() ? invocation.keywords[i] : "");
    }
  }
  return message;
}

// Arrow does not tell the units of an interval.
bool has_layout(const DataType& actual, const DataType& declared) {
  if (actual.id() != declared.id() || (actual.is(TypeId::Decimal) && actual != declared)) return false;
  return std::ranges::equal(actual.fields(), declared.fields(),
                            [](const Field& a, const Field& b) { return has_layout(a.type, b.type); });
}

// An Arrow struct would lose one of the fields on its way to a dict.
void refuse_repeated_field_names(const DataType& type) {
  std::vector<std::string_view> names;
  for (const Field& field : type.fields()) {
    refuse_repeated_field_names(field.type);
    names.push_back(field.name);
  }
  if (std::set(names.begin(), names.end()).size() == names.size()) return;
  throw Error(ErrorKind::Unsupported, "DUPLICATED_FIELD_NAME_IN_ARROW_STRUCT",
              fmt::format("Duplicated field names in Arrow Struct are not allowed, got [{}].", fmt::join(names, ", ")));
}

bool answers_each_batch(plan::EvalType type) {
  using enum plan::EvalType;
  return type == Pickle || type == Arrow || type == Pandas || type == PyArrow;
}

class Run final : public UdfRun {
 public:
  Run(std::shared_ptr<Reserve> reserve, const UdfTask& task, const plan::Settings& settings,
      const Cancellation& cancellation)
      : conversation_(std::move(reserve), names_of(task), cancellation),
        answers_each_batch_(answers_each_batch(eval_type_of(task))) {
    for (const UdfInvocation& invocation : task.invocations) {
      const plan::PythonFunction& function = *invocation.chain.back();
      if (!gives_rows(function)) {
        declared_.push_back({function.name, function.return_type});
        continue;
      }
      for (const Field& field : function.return_type.fields()) declared_.push_back({function.name, field.type});
    }
    conversation_.start(describe(task, settings), answers_each_batch_);
  }

  std::optional<Table> next(const InputSource& input) override {
    const auto next_batch = [&] {
      std::optional<Parts> parts;
      if (std::optional<std::string> stream = input()) parts.emplace().push_back(std::move(*stream));
      return parts;
    };
    const std::optional<Parts> results =
        answers_each_batch_ ? conversation_.next_answer(next_batch) : conversation_.next_in_dialogue(next_batch);
    return results ? std::optional(read_results(results->at(0))) : std::nullopt;
  }

 private:
  Table read_results(std::string_view stream) const {
    Table results = arrow::decode(stream);
    for (size_t i = 0; i < declared_.size(); ++i) {
      const DataType& actual = results.fields().at(i).type;
      if (has_layout(actual, declared_[i].type)) continue;
      throw Error(ErrorKind::Execution, "ARROW_TYPE_MISMATCH",
                  fmt::format("Invalid schema from {}(): expected {}, got {}.", declared_[i].name,
                              declared_[i].type.simple_string(), actual.simple_string()));
    }
    return results;
  }

  Conversation conversation_;
  bool answers_each_batch_;
  std::vector<Field> declared_;  // the columns of the results, under the names of their functions
};

}  // namespace

WorkerPool::WorkerPool(std::string python, std::function<std::vector<std::string>()> search_path)
    : reserve_(std::make_shared<Reserve>(std::move(python), std::move(search_path))) {}

WorkerPool::~WorkerPool() = default;

Ledger& WorkerPool::ledger() const { return reserve_->ledger(); }

std::string WorkerPool::snapshot(const Chain& chain, const Cancellation& cancellation) {
  std::string names;
  add_names(chain, names);
  const plan::EvalType type = chain.front()->eval_type;
  const bool takes_series = type == plan::EvalType::Pandas || type == plan::EvalType::PandasIterator;
  Message request{Tag::Snapshot, {takes_series ? "series" : ""}};
  for (const auto& function : chain) request.parts.push_back(function->command);
  return std::move(Conversation(reserve_, std::move(names), cancellation).ask(request).at(0));
}

bool WorkerPool::may_keep_state(const UdfTask& task, const Cancellation& cancellation) {
  Message question{Tag::StateQuestion, {std::to_string(static_cast<int>(eval_type_of(task)))}};
  for (const UdfInvocation& invocation : task.invocations) {
    for (const auto& function : invocation.chain) {
      if (!function->deterministic) return true;
      question.parts.push_back(function->command);
    }
  }
  return !Conversation(reserve_, names_of(task), cancellation).ask(question).at(0).empty();
}

bool WorkerPool::has_idle_worker() const { return reserve_->has_idle(); }

std::unique_ptr<UdfRun> WorkerPool::start(const UdfTask& task, const plan::Settings& settings,
                                          const Cancellation& cancellation) {
  const plan::EvalType type = eval_type_of(task);
  for (const Field& column : task.input) {
    if (column.type.contains(TypeId::CalendarInterval)) throw unsupported("a calendar interval as a UDF's argument");
    if (type != plan::EvalType::Pickle && type != plan::EvalType::PickleTable) refuse_repeated_field_names(column.type);
  }
  return std::make_unique<Run>(reserve_, task, settings, cancellation);
}

}  // namespace firesteel::workers
