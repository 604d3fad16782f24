#pragma once

#include <functional>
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

 private:
  Surroundings surroundings() const;
  std::unique_ptr<Worker> take_idle();

  std::string python_;
  std::function<std::vector<std::string>()> search_path_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> idle_;
  std::set<std::string> warned_;
  Ledger ledger_;
};

// A worker at work on some UDFs. Unless it is released, it is killed, as it may be in the middle of anything.
class Conversation {
 public:
  // `subject` names the UDFs if the worker crashes.
  Conversation(std::shared_ptr<Reserve> reserve, std::string subject, const Cancellation& cancellation);

  bool is_open() const { return worker_ != nullptr; }
  void send(const Message& message);
  // Prints warnings and throws failures.
  Message receive();
  // The worker must have nothing more to say.
  void release();
  // Sends a last message that has no answer, even after cancellation.
  void release_with(Tag farewell) noexcept;

 private:
  std::unique_ptr<Worker> borrow();

  std::shared_ptr<Reserve> reserve_;
  std::string subject_;
  const Cancellation& cancellation_;
  std::unique_ptr<Worker> worker_;
};

}  // namespace firesteel::workers
