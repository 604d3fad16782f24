#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/cancellation.h"
#include "workers/message.h"

namespace firesteel::workers {

class FileDescriptor {
 public:
  explicit FileDescriptor(int number = -1) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor();

  int number() const { return number_; }

 private:
  int number_;
};

// A child process that talks over descriptor 3. What it prints goes to our standard error, and the terminal's signals
// do not reach it. It is killed, with all that it started, when this object is destroyed or our process ends.
class Process {
 public:
  Process(const std::vector<std::string>& command, const std::vector<std::string>& environment);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // These give false or nothing when the process is gone, and throw when cancelled.
  bool send(const Message& message, const Cancellation& cancellation);
  std::optional<Message> receive(const Cancellation& cancellation);

  bool has_ended() const;
  // Such as "exit code 3" or "signal SIGSEGV". Ends the process if it still runs.
  std::string cause_of_end();

 private:
  bool wait_until_ready(short event, const Cancellation& cancellation) const;
  bool write(std::string_view bytes, const Cancellation& cancellation);
  bool read(void* bytes, size_t size, const Cancellation& cancellation);
  int reap();

  FileDescriptor socket_;
  FileDescriptor lifeline_;
  pid_t parent_;
  pid_t id_ = 0;  // 0 once reaped
};

}  // namespace firesteel::workers
