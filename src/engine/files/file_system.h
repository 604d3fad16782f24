#pragma once

// Where files are kept: on this machine, or in an object store.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/cancellation.h"
#include "formats/io/bytes.h"
#include "plan/settings.h"

namespace firesteel::engine {

struct FileInfo {
  std::string path;
  bool is_folder = false;
  uint64_t size = 0;
  int64_t modified = 0;  // in seconds since 1970
};

// Paths are as `absolute_path` gives them. What fails throws a formats::FileError. Threads may share a file system.
class FileSystem {
 public:
  using NameTest = std::function<bool(std::string_view name)>;

  virtual ~FileSystem() = default;

  // How many calls are worth making at the same time.
  virtual size_t concurrency() const = 0;

  virtual std::optional<FileInfo> info(const std::string& path) = 0;
  // The files and folders directly in a folder, in any order. None if it is missing.
  virtual std::vector<FileInfo> list(const std::string& folder) = 0;
  // The files at any depth, but for those that have, or lie in a folder that has, a name that is passed over.
  virtual std::vector<FileInfo> list_tree(const std::string& folder, const NameTest& passes_over) = 0;

  virtual std::shared_ptr<formats::InputFile> open(const std::string& path) = 0;
  // The file must be new. This, `put` and `move` make the folders above what they write.
  virtual std::unique_ptr<formats::ByteSink> create(const std::string& path) = 0;
  // Makes or replaces a small file in one step.
  virtual void put(const std::string& path, std::string_view bytes) = 0;
  virtual void make_folder(const std::string& path) = 0;

  // These take a file or a folder. An object store goes through a folder file by file.
  virtual void move(const FileInfo& from, const std::string& to) = 0;
  // What is missing already is no error.
  virtual void remove(const FileInfo& what) = 0;

  // All of a small file, unless it is missing.
  std::optional<std::string> get(const std::string& path);
};

// The file system that holds a path, with the credentials that the settings give. It is cheap to make, and must not
// outlive the cancellation, which ends its waits.
std::shared_ptr<FileSystem> file_system(std::string_view path, const plan::Settings& settings,
                                        const Cancellation& cancellation);

}  // namespace firesteel::engine
