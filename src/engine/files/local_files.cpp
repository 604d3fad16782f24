#include "engine/files/local_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <thread>

#include "engine/files/paths.h"

namespace firesteel::engine {
namespace {

namespace fs = std::filesystem;
using formats::FileError;
using Status = struct stat;

FileError failure(std::string_view path, const std::error_code& code = {errno, std::generic_category()}) {
  return {qualified(path), code.message(), code == std::errc::no_such_file_or_directory};
}

bool is_absent(int error) { return error == ENOENT || error == ENOTDIR; }

Descriptor try_open(const std::string& path, int flags) {
  return Descriptor(static_cast<int>(TEMP_FAILURE_RETRY(::open(path.c_str(), flags | O_CLOEXEC, 0666))));
}

FileInfo info_of(std::string path, const Status& status) {
  const bool is_folder = S_ISDIR(status.st_mode);
  return {std::move(path), is_folder, is_folder ? 0 : static_cast<uint64_t>(status.st_size), status.st_mtim.tv_sec};
}

bool is_still_at(const Descriptor& file, const std::string& path) {
  Status opened{};
  Status there{};
  return ::fstat(file.get(), &opened) == 0 && ::stat(path.c_str(), &there) == 0 && opened.st_ino == there.st_ino;
}

// Ours hold the lock for moments. Another program might hold it for good, so the wait has an end.
Descriptor open_locked(const std::string& folder, int kind, const Cancellation& cancellation) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 10s;
  while (true) {
    Descriptor opened = try_open(folder, O_RDONLY | O_DIRECTORY);
    if (!opened) return opened;
    const bool is_busy = ::flock(opened.get(), kind | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if ((!is_busy && is_still_at(opened, folder)) || std::chrono::steady_clock::now() > deadline) return opened;
    cancellation.throw_if_cancelled();
    std::this_thread::sleep_for(1ms);
  }
}

// The entries of a folder, which has none if it is missing.
class Entries {
 public:
  Entries(Descriptor opened, const std::string& path) : path_(path), stream_(nullptr, ::closedir) {
    if (!opened && is_absent(errno)) return;
    if (opened) stream_.reset(::fdopendir(opened.get()));
    if (!stream_) throw failure(path);
    opened.release();
  }

  const char* next_name() {
    while (stream_) {
      errno = 0;
      const dirent* entry = ::readdir(stream_.get());
      if (entry == nullptr && errno != 0) throw failure(path_);
      if (entry == nullptr) break;
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") return entry->d_name;
    }
    return nullptr;
  }

  // None for an entry that has just been removed, or is a link to nothing.
  std::optional<Status> status(const char* name, int flags = 0) const {
    Status status{};
    if (::fstatat(::dirfd(stream_.get()), name, &status, flags) == 0) return status;
    if (errno == ENOENT) return std::nullopt;
    throw failure(child_of(path_, name));
  }

 private:
  const std::string& path_;
  std::unique_ptr<DIR, int (*)(DIR*)> stream_;
};

class LocalInput final : public formats::InputFile {
 public:
  // Opening a pipe must not wait for its writer.
  explicit LocalInput(std::string path) : path_(std::move(path)), file_(try_open(path_, O_RDONLY | O_NONBLOCK)) {
    if (!file_ || ::fstat(file_.get(), &status_) != 0) throw failure(path_);
  }

  uint64_t size() const override { return status_.st_size; }
  std::string version() const override {
    return fmt::format("{} {} {}.{}", status_.st_ino, size(), status_.st_mtim.tv_sec, status_.st_mtim.tv_nsec);
  }

  void read(char* into, size_t size, uint64_t offset) override {
    for (size_t done = 0; done < size;) {
      const auto added =
          TEMP_FAILURE_RETRY(::pread(file_.get(), into + done, size - done, static_cast<off_t>(offset + done)));
      if (added < 0) throw failure(path_);
      if (added == 0) throw FileError(qualified(path_), "It was cut short while it was being read", false);
      done += added;
    }
  }

 private:
  std::string path_;
  Descriptor file_;
  Status status_{};
};

class LocalOutput final : public formats::ByteSink {
 public:
  LocalOutput(std::string path, Descriptor file) : path_(std::move(path)), file_(std::move(file)) {}

  void write(std::string_view bytes) override {
    while (!bytes.empty()) {
      const auto written = TEMP_FAILURE_RETRY(::write(file_.get(), bytes.data(), bytes.size()));
      if (written < 0) throw failure(path_);
      bytes.remove_prefix(written);
    }
  }

  // A network file system may report a full disk only now.
  void finish() override {
    if (::close(file_.release()) != 0) throw failure(path_);
  }

 private:
  std::string path_;
  Descriptor file_;
};

class LocalFiles final : public FileSystem {
 public:
  explicit LocalFiles(const Cancellation& cancellation) : cancellation_(cancellation) {}

  size_t concurrency() const override { return 1; }

  std::optional<FileInfo> info(const std::string& path) override {
    Status status{};
    if (::stat(path.c_str(), &status) == 0) return info_of(path, status);
    if (is_absent(errno)) return std::nullopt;
    throw failure(path);
  }

  std::vector<FileInfo> list(const std::string& folder) override {
    std::vector<FileInfo> found;
    Entries entries(try_open(folder, O_RDONLY | O_DIRECTORY), folder);
    while (const char* name = entries.next_name()) {
      std::optional<Status> status = entries.status(name);
      if (!status) status = entries.status(name, AT_SYMLINK_NOFOLLOW);
      if (status) found.push_back(info_of(child_of(folder, name), *status));
    }
    return found;
  }

  std::vector<FileInfo> list_tree(const std::string& folder, const NameTest& passes_over) override {
    std::vector<FileInfo> found;
    add_tree(folder, passes_over, found);
    return found;
  }

  std::shared_ptr<formats::InputFile> open(const std::string& path) override {
    return std::make_shared<LocalInput>(path);
  }

  std::unique_ptr<formats::ByteSink> create(const std::string& path) override {
    Descriptor file;
    with_parent(path, [&] { return static_cast<bool>(file = try_open(path, O_WRONLY | O_CREAT | O_EXCL)); });
    return std::make_unique<LocalOutput>(path, std::move(file));
  }

  void put(const std::string& path, std::string_view bytes) override {
    const FileInfo draft{child_of(parent_of(path), "." + random_id())};
    try {
      const std::unique_ptr<formats::ByteSink> file = create(draft.path);
      file->write(bytes);
      file->finish();
      move(draft, path);
    } catch (const FileError& cause) {
      ::unlink(draft.path.c_str());
      throw FileError(qualified(path), cause.reason(), false);
    }
  }

  void make_folder(const std::string& path) override {
    std::error_code code;
    fs::create_directories(path, code);
    if (code) throw failure(path, code);
  }

  void move(const FileInfo& from, const std::string& to) override {
    with_parent(to, [&] { return try_rename(from.path, to); });
  }

  void remove(const FileInfo& what) override {
    // Another may be removing the same.
    std::error_code code;
    do fs::remove_all(what.path, code);
    while (code == std::errc::no_such_file_or_directory);
    if (code) throw failure(what.path, code);
  }

 private:
  void with_parent(const std::string& path, const std::function<bool()>& attempt) {
    if (attempt()) return;
    if (errno != ENOENT) throw failure(path);
    make_folder(std::string(parent_of(path)));
    if (!attempt()) throw failure(path);
  }

  void add_tree(const std::string& folder, const NameTest& passes_over, std::vector<FileInfo>& found) {
    cancellation_.throw_if_cancelled();
    Entries entries(open_locked(folder, LOCK_SH, cancellation_), folder);
    while (const char* name = entries.next_name()) {
      if (passes_over(name)) continue;
      std::string path = child_of(folder, name);
      const std::optional<Status> status = entries.status(name);
      if (!status) {
        if (entries.status(name, AT_SYMLINK_NOFOLLOW)) throw FileError(qualified(path), "It links to nothing", true);
      } else if (S_ISDIR(status->st_mode)) {
        add_tree(path, passes_over, found);
      } else {
        found.push_back(info_of(std::move(path), *status));
      }
    }
  }

  const Cancellation& cancellation_;
};

}  // namespace

std::shared_ptr<FileSystem> local_files(const Cancellation& cancellation) {
  return std::make_shared<LocalFiles>(cancellation);
}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

Descriptor lock_for_commit(const std::string& folder, const Cancellation& cancellation) {
  return open_locked(folder, LOCK_EX, cancellation);
}

Descriptor try_lock_file(const std::string& path) {
  Descriptor file = try_open(path, O_RDWR | O_CREAT | O_NOFOLLOW);
  if (!file && errno != ENOENT) throw failure(path);
  if (!file || (::flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)) return Descriptor();
  return is_still_at(file, path) ? std::move(file) : Descriptor();
}

bool try_rename(const std::string& from, const std::string& to) { return ::rename(from.c_str(), to.c_str()) == 0; }

bool try_swap(const std::string& one, const std::string& other) {
  return ::renameat2(AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str(), RENAME_EXCHANGE) == 0;
}

std::string without_links(const std::string& path) {
  std::error_code code;
  std::string resolved = fs::weakly_canonical(path, code);
  if (code) throw failure(path, code);
  return resolved;
}

std::vector<std::string> folders_named(const std::string& folder, std::string_view prefix) {
  std::vector<std::string> found;
  Entries entries(try_open(folder, O_RDONLY | O_DIRECTORY), folder);
  while (const char* name = entries.next_name()) {
    if (!std::string_view(name).starts_with(prefix)) continue;
    const std::optional<Status> status = entries.status(name, AT_SYMLINK_NOFOLLOW);
    if (status && S_ISDIR(status->st_mode)) found.push_back(child_of(folder, name));
  }
  return found;
}

std::vector<FileInfo> files_and_links(const std::string& folder) {
  std::vector<FileInfo> found;
  Entries entries(try_open(folder, O_RDONLY | O_DIRECTORY), folder);
  while (const char* name = entries.next_name()) {
    const std::optional<Status> status = entries.status(name, AT_SYMLINK_NOFOLLOW);
    if (!status) continue;
    if (S_ISDIR(status->st_mode)) {
      std::ranges::move(files_and_links(child_of(folder, name)), std::back_inserter(found));
    } else {
      found.push_back(info_of(child_of(folder, name), *status));
    }
  }
  return found;
}

}  // namespace firesteel::engine
