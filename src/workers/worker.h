#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "workers/ledger.h"
#include "workers/process.h"

namespace firesteel::workers {

// What a worker takes over from this process.
struct Surroundings {
  std::string folder;
  std::vector<std::string> search_path;
  std::vector<std::string> environment;

  bool operator==(const Surroundings&) const = default;
};

struct Worker {
  Worker(const std::string& python, Surroundings initial);

  Surroundings surroundings;
  Process process;
};

// The workers that nobody is using.
class Reserve {
 public:
  Reserve(std::string python, std::function<std::vector<std::string>()> search_path);

  std::unique_ptr<Worker> take(const Cancellation& cancellation);
  bool has_idle();
  void give_back(std::unique_ptr<Worker> worker);
  void warn_once(const std::string& udf, const std::string& text);
  Ledger& ledger() { return ledger_; }

  // For the environment of the workers, over those of this process.
  void set_variables(std::map<std::string, std::string> variables);
  // Whether no worker has met any code of the program.
  bool is_unused() const { return is_unused_; }
  void end_idle();
  // Ends the idle workers, and the others when they are given back.
  void close();

 private:
  Surroundings surroundings();
  std::unique_ptr<Worker> take_idle();

  std::string python_;
  std::function<std::vector<std::string>()> search_path_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> idle_;
  std::map<std::string, std::string> variables_;
  std::atomic<bool> is_unused_ = true;
  bool is_closed_ = false;
  std::set<std::string> warned_;
  Ledger ledger_;
};

// A worker at work on some functions. If this ends while the worker may be in the middle of anything, it is killed.
class Conversation {
 public:
  // `subject` names the UDFs if the worker crashes. It is empty for an RDD.
  Conversation(std::shared_ptr<Reserve> reserve, std::string subject, const Cancellation& cancellation);
  Conversation(const Conversation&) = delete;
  Conversation& operator=(const Conversation&) = delete;
  ~Conversation();

  // Gives the next batch, or nothing at the end.
  using Input = std::function<std::optional<Parts>()>;

  // Each of these prints warnings and throws failures. A question frees the worker again.
  Parts ask(const Message& question);
  void start(const Message& task, bool answers_each_batch = false);
  // The two exchanges of a task. They give nothing once it has ended, and its updates are then in the ledger.
  std::optional<Parts> next_answer(const Input& input);
  std::optional<Parts> next_in_dialogue(const Input& input);

 private:
  enum class Pause : uint8_t { None, ForBatch, ForResume };

  std::unique_ptr<Worker> borrow();
  void send(const Message& message);
  bool send_input(const Input& input);
  Message receive(const Cancellation& cancellation);
  void end_task(const Cancellation& cancellation);

  std::shared_ptr<Reserve> reserve_;
  std::string subject_;
  const Cancellation& cancellation_;
  std::unique_ptr<Worker> worker_;
  Pause pause_ = Pause::None;  // in which the worker can be taken off its task
};

}  // namespace firesteel::workers
