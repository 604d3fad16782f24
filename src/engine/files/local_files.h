#pragma once

// The files of this machine, and what only they can do.

#include <utility>

#include "engine/files/file_system.h"

namespace firesteel::engine {

std::shared_ptr<FileSystem> local_files(const Cancellation& cancellation);

// An open file or folder, or none. A lock on it ends when it is closed, and so with the process.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

// Keeps listings of the folder, and other commits to it, waiting. None if the folder cannot be opened.
Descriptor lock_for_commit(const std::string& folder, const Cancellation& cancellation);
// Makes the file if need be. None if another holds it or has just removed it.
Descriptor try_lock_file(const std::string& path);

// These do nothing and give false where the file system cannot do it in one step.
bool try_rename(const std::string& from, const std::string& to);
bool try_swap(const std::string& one, const std::string& other);

// Follows the links in as much of the path as exists.
std::string without_links(const std::string& path);
// Those of its folders whose names start so, and that are not links.
std::vector<std::string> folders_named(const std::string& folder, std::string_view prefix);
// At any depth. It follows no link, and does not wait for a commit.
std::vector<FileInfo> files_and_links(const std::string& folder);

}  // namespace firesteel::engine
