#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace firesteel::engine {

// A hidden folder that takes the files of a write, so that a failure leaves the target as it was, and so that the write
// may read what it replaces.
class StagedOutput {
 public:
  // What is in the target and gives way to the new files.
  enum class Replaces : uint8_t { Nothing, Partitions, Everything };

  StagedOutput(const std::filesystem::path& target, Replaces replaces);
  ~StagedOutput();

  // A path for a new file, in a folder relative to the target.
  std::filesystem::path new_file(const std::filesystem::path& folder, int64_t partition, const std::string& extension);
  bool is_empty() const { return file_counts_.empty(); }
  void commit();

 private:
  void move_files();
  void replace_partitions();

  std::filesystem::path target_;
  Replaces replaces_;
  std::string id_;
  std::filesystem::path staging_;
  std::map<std::filesystem::path, std::map<int64_t, int>> file_counts_;  // by folder and partition
};

}  // namespace firesteel::engine
