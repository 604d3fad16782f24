#include "workers/worker.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <thread>
#include <utility>

namespace firesteel::workers {
namespace {

std::vector<std::string> worker_environment(std::map<std::string, std::string> values) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const size_t equals = variable.find('=');
    if (equals != std::string_view::npos) values.emplace(variable.substr(0, equals), variable.substr(equals + 1));
  }
  values["PYTHONHASHSEED"] = "0";
  values.emplace("OMP_NUM_THREADS", "1");  // There is a worker for each core already.
  // With these, PySpark in a worker would take itself for a Connect client.
  values.erase("SPARK_CONNECT_MODE_ENABLED");
  values.erase("SPARK_REMOTE");
  std::vector<std::string> variables;
  variables.reserve(values.size());
  for (const auto& [name, value] : values) variables.push_back(fmt::format("{}={}", name, value));
  return variables;
}

std::vector<std::string> worker_command(const std::string& python, const std::vector<std::string>& search_path) {
  // Imports make no garbage worth collecting; main() turns the collector back on.
  const char* program =
      "import gc, sys; gc.disable(); sys.path[:] = sys.argv[1:]; from firesteel.worker.loop import main; main()";
  std::vector<std::string> command = {python, "-c", program};
  command.insert(command.end(), search_path.begin(), search_path.end());
  return command;
}

Message describe(const Surroundings& surroundings) {
  Message message{Tag::Surroundings, {surroundings.folder, std::to_string(surroundings.search_path.size())}};
  for (const auto* list : {&surroundings.search_path, &surroundings.environment}) {
    message.parts.insert(message.parts.end(), list->begin(), list->end());
  }
  return message;
}

Error failure_of(const Message& failure) {
  const std::string& kind = failure.parts.at(0);
  return {kind == "Python"            ? ErrorKind::Python
          : kind == "Arithmetic"      ? ErrorKind::Arithmetic
          : kind == "IllegalArgument" ? ErrorKind::IllegalArgument
                                      : ErrorKind::Execution,
          failure.parts.at(1), failure.parts.at(2)};
}

Error crash(Worker& worker, const std::string& subject) {
  return {ErrorKind::Execution, "",
          fmt::format("Python worker exited unexpectedly (crashed) with {}, while it ran {}.",
                      worker.process.cause_of_end(), subject.empty() ? "a function of an RDD" : "the UDF " + subject)};
}

}  // namespace

Worker::Worker(const std::string& python, Surroundings initial)
    : surroundings(std::move(initial)),
      process(worker_command(python, surroundings.search_path), surroundings.environment) {}

Reserve::Reserve(std::string python, std::function<std::vector<std::string>()> search_path)
    : python_(std::move(python)), search_path_(std::move(search_path)) {
  idle_.push_back(std::make_unique<Worker>(python_, surroundings()));  // It gets ready while the query is written.
}

Surroundings Reserve::surroundings() {
  const std::scoped_lock lock(mutex_);
  std::error_code folder_is_gone;
  return {std::filesystem::current_path(folder_is_gone), search_path_(), worker_environment(variables_)};
}

std::unique_ptr<Worker> Reserve::take_idle() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) return nullptr;
  std::unique_ptr<Worker> warmest = std::move(idle_.back());
  idle_.pop_back();
  return warmest;
}

std::unique_ptr<Worker> Reserve::take(const Cancellation& cancellation) {
  cancellation.throw_if_cancelled();
  is_unused_ = false;
  Surroundings now = surroundings();
  while (std::unique_ptr<Worker> worker = take_idle()) {
    if (worker->process.has_ended()) continue;
    if (worker->surroundings != now && !worker->process.send(describe(now), cancellation)) continue;
    worker->surroundings = std::move(now);
    return worker;
  }
  return std::make_unique<Worker>(python_, std::move(now));
}

bool Reserve::has_idle() {
  const std::scoped_lock lock(mutex_);
  return !idle_.empty();
}

void Reserve::give_back(std::unique_ptr<Worker> worker) {
  // A query may hold several workers for each thread, and would pay for their start again each time.
  static const size_t max_idle = 4 * std::max(std::thread::hardware_concurrency(), 2U);
  const std::scoped_lock lock(mutex_);
  if (!is_closed_ && idle_.size() < max_idle) idle_.push_back(std::move(worker));
}

void Reserve::set_variables(std::map<std::string, std::string> variables) {
  const std::scoped_lock lock(mutex_);
  variables_ = std::move(variables);
}

void Reserve::end_idle() {
  const std::scoped_lock lock(mutex_);
  idle_.clear();
}

void Reserve::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  idle_.clear();
}

void Reserve::warn_once(const std::string& udf, const std::string& text) {
  const std::scoped_lock lock(mutex_);
  if (warned_.insert(udf).second) std::fputs(fmt::format("firesteel: warning: {}\n", text).c_str(), stderr);
}

Conversation::Conversation(std::shared_ptr<Reserve> reserve, std::string subject, const Cancellation& cancellation)
    : reserve_(std::move(reserve)),
      subject_(std::move(subject)),
      cancellation_(cancellation),
      worker_(reserve_->take(cancellation)) {}

Conversation::~Conversation() {
  if (!worker_ || pause_ == Pause::None) return;
  // A dialogue may run `finally` clauses as it ends, and Ctrl-C must not wait for those.
  const Cancellation never;
  const Cancellation& cancellation = pause_ == Pause::ForResume ? cancellation_ : never;
  try {
    if (worker_->process.send({Tag::EndOfInput}, cancellation)) end_task(cancellation);
  } catch (const std::exception&) {
    worker_.reset();
  }
}

Parts Conversation::ask(const Message& question) {
  send(question);
  Message answer = receive(cancellation_);
  reserve_->give_back(borrow());
  return std::move(answer.parts);
}

void Conversation::start(const Message& task, bool answers_each_batch) {
  send(task);
  if (answers_each_batch) pause_ = Pause::ForBatch;
}

std::optional<Parts> Conversation::next_answer(const Input& input) {
  if (!worker_) return std::nullopt;
  pause_ = Pause::ForBatch;
  if (send_input(input)) return receive(cancellation_).parts;
  end_task(cancellation_);
  return std::nullopt;
}

std::optional<Parts> Conversation::next_in_dialogue(const Input& input) {
  if (std::exchange(pause_, Pause::None) == Pause::ForResume) send({Tag::Resume});
  while (worker_) {
    Message message = receive(cancellation_);
    if (message.tag == Tag::WantInput) {
      send_input(input);
      continue;
    }
    if (message.tag == Tag::Finished) {
      end_task(cancellation_);
    } else {
      pause_ = Pause::ForResume;
    }
    if (message.tag == Tag::Result || !message.parts.empty()) return std::move(message.parts);
  }
  return std::nullopt;
}

// While a message is on its way the worker is held in a local, so that any exception kills it at once.
std::unique_ptr<Worker> Conversation::borrow() {
  if (!worker_) throw internal_error("A Python worker was used after its task had ended.");
  return std::move(worker_);
}

void Conversation::send(const Message& message) {
  std::unique_ptr<Worker> worker = borrow();
  if (!worker->process.send(message, cancellation_)) throw crash(*worker, subject_);
  worker_ = std::move(worker);
}

// Gives false at the end of the input.
bool Conversation::send_input(const Input& input) {
  std::optional<Parts> batch = input();
  const bool has_batch = batch.has_value();
  send({has_batch ? Tag::Batch : Tag::EndOfInput, std::move(batch).value_or(Parts())});
  return has_batch;
}

Message Conversation::receive(const Cancellation& cancellation) {
  std::unique_ptr<Worker> worker = borrow();
  std::optional<Message> message = worker->process.receive(cancellation);
  for (; message && message->tag == Tag::Warning; message = worker->process.receive(cancellation)) {
    reserve_->warn_once(message->parts.at(0), message->parts.at(1));
  }
  if (!message) throw crash(*worker, subject_);
  worker_ = std::move(worker);
  if (message->tag != Tag::Failure) return std::move(*message);
  reserve_->give_back(borrow());
  throw failure_of(*message);
}

void Conversation::end_task(const Cancellation& cancellation) {
  pause_ = Pause::None;
  Message updates = receive(cancellation);
  if (updates.tag != Tag::Updates) throw internal_error("A Python worker went on after the end of its task.");
  Parts& parts = updates.parts;
  for (size_t i = 0; i + 2 < parts.size(); i += 3)
    reserve_->ledger().add(cancellation_, std::stoll(parts[i]), std::move(parts[i + 2]), std::stoll(parts[i + 1]));
  reserve_->give_back(borrow());
}

}  // namespace firesteel::workers
