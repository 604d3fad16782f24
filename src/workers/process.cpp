#include "workers/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>

namespace firesteel::workers {
namespace {

constexpr int child_socket = 3;
constexpr int child_lifeline = 4;
constexpr int poll_milliseconds = 20;

Error start_failure(int error_number) {
  return {ErrorKind::Execution, "FIRESTEEL_WORKER",
          fmt::format("Cannot start a Python worker: {}.", std::generic_category().message(error_number))};
}

int checked(int result) {
  if (result < 0) throw start_failure(errno);
  return result;
}

// Moves a descriptor clear of the numbers that the child's are given.
FileDescriptor renumbered(const FileDescriptor& descriptor) {
  return FileDescriptor(checked(fcntl(descriptor.number(), F_DUPFD_CLOEXEC, child_lifeline + 1)));
}

std::array<FileDescriptor, 2> renumbered(const std::array<int, 2>& pair) {
  const FileDescriptor first(pair[0]);
  const FileDescriptor second(pair[1]);
  return {renumbered(first), renumbered(second)};
}

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn(const std::vector<char*>& command, const std::vector<char*>& environment, int socket, int lifeline) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, socket, child_socket);
  posix_spawn_file_actions_adddup2(&files, lifeline, child_lifeline);
  posix_spawn_file_actions_addclosefrom_np(&files, child_lifeline + 1);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);

  pid_t id = 0;
  const int error_number = posix_spawn(&id, command[0], &files, &attributes, command.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error_number != 0) throw start_failure(error_number);
  return id;
}

// Has the kernel kill the group when the pipe's other end closes. That needs no help from a busy child, and unlike
// PR_SET_PDEATHSIG it does not fire when the thread that started the child ends.
void kill_group_on_close(int read_end, pid_t group) {
  fcntl(read_end, F_SETOWN, -group);
  fcntl(read_end, F_SETSIG, SIGKILL);
  fcntl(read_end, F_SETFL, O_ASYNC);
}

bool may_retry() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

FileDescriptor::~FileDescriptor() {
  if (number_ >= 0) close(number_);
}

Process::Process(const std::vector<std::string>& command, const std::vector<std::string>& environment)
    : parent_(getpid()) {
  std::array<int, 2> pair{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair.data()));
  auto [our_socket, their_socket] = renumbered(pair);
  checked(pipe2(pair.data(), O_CLOEXEC));
  auto [their_lifeline, our_lifeline] = renumbered(pair);

  id_ = spawn(c_strings(command), c_strings(environment), their_socket.number(), their_lifeline.number());
  kill_group_on_close(their_lifeline.number(), id_);
  socket_ = std::move(our_socket);
  lifeline_ = std::move(our_lifeline);
}

Process::~Process() {
  if (id_ != 0 && getpid() == parent_) reap();  // A forked copy of us must leave our workers alone.
}

int Process::reap() {
  kill(-id_, SIGKILL);
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  id_ = 0;
  return status;
}

bool Process::has_ended() const {
  siginfo_t info{};
  return id_ == 0 || waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid != 0;
}

std::string Process::cause_of_end() {
  const int status = reap();
  if (WIFEXITED(status)) return fmt::format("exit code {}", WEXITSTATUS(status));
  const char* name = sigabbrev_np(WTERMSIG(status));
  return name != nullptr ? fmt::format("signal SIG{}", name) : fmt::format("signal {}", WTERMSIG(status));
}

bool Process::wait_until_ready(short event, const Cancellation& cancellation) const {
  pollfd socket{.fd = socket_.number(), .events = event};
  do {
    cancellation.throw_if_cancelled();
    if (poll(&socket, 1, poll_milliseconds) > 0) return true;
  } while (!has_ended());  // Its own children may hold the socket open.
  return false;
}

bool Process::write(std::string_view bytes, const Cancellation& cancellation) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_.number(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0) {
      bytes.remove_prefix(sent);
    } else if (!may_retry() || !wait_until_ready(POLLOUT, cancellation)) {
      return false;
    }
  }
  return true;
}

bool Process::read(void* bytes, size_t size, const Cancellation& cancellation) {
  for (size_t done = 0; done < size;) {
    const ssize_t got = recv(socket_.number(), static_cast<char*>(bytes) + done, size - done, MSG_DONTWAIT);
    if (got > 0) {
      done += got;
    } else if (got == 0 || !may_retry() || !wait_until_ready(POLLIN, cancellation)) {
      return false;
    }
  }
  return true;
}

bool Process::send(const Message& message, const Cancellation& cancellation) {
  constexpr size_t worth_a_write = size_t{32} << 10;
  std::vector<uint64_t> header = {static_cast<uint64_t>(message.tag), message.parts.size()};
  for (const std::string& part : message.parts) header.push_back(part.size());
  std::string pending(reinterpret_cast<const char*>(header.data()), header.size() * sizeof(uint64_t));
  for (const std::string& part : message.parts) {
    if (part.size() < worth_a_write) {
      pending += part;
    } else if (!write(std::exchange(pending, {}), cancellation) || !write(part, cancellation)) {
      return false;
    }
  }
  return write(pending, cancellation);
}

std::optional<Message> Process::receive(const Cancellation& cancellation) {
  constexpr uint64_t max_parts = uint64_t{1} << 24;
  std::array<uint64_t, 2> header{};
  if (!read(header.data(), sizeof header, cancellation)) return std::nullopt;
  const auto [tag, count] = header;
  if (tag > static_cast<uint64_t>(Tag::Updates) || count > max_parts) return std::nullopt;
  std::vector<uint64_t> sizes(count);
  if (!read(sizes.data(), count * sizeof(uint64_t), cancellation)) return std::nullopt;
  Message message{static_cast<Tag>(tag), std::vector<std::string>(count)};
  for (size_t i = 0; i < count; ++i) {
    message.parts[i].resize(sizes[i]);
    if (!read(message.parts[i].data(), sizes[i], cancellation)) return std::nullopt;
  }
  return message;
}

}  // namespace firesteel::workers
