#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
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

// A worker at work on some UDFs. Unless it is released, it is killed, as it may be in the middle of anything.
class Conversation {
 public:
  // `subject` names the UDFs if the worker crashes. It is empty for an RDD.
  Conversation(std::shared_ptr<Reserve> reserve, std::string subject, const Cancellation& cancellation);

  bool is_open() const { return worker_ != nullptr; }
  void send(const Message& message);
  // Prints warnings and throws failures.
  Message receive() { return receive(cancellation_); }
  // The worker must have nothing more to say, but for what a task has added to accumulators.
  void release() { release(cancellation_); }
  // Sends a last message that ends the task, even after cancellation.
  void release_with(Tag farewell) noexcept;

 private:
  std::unique_ptr<Worker> borrow();
  Message receive(const Cancellation& cancellation);
  void release(const Cancellation& cancellation);

  std::shared_ptr<Reserve> reserve_;
  std::string subject_;
  const Cancellation& cancellation_;
  std::unique_ptr<Worker> worker_;
  bool is_in_task_ = false;
};

}  // namespace firesteel::workers
