#pragma once

#include <filesystem>
#include <string>

namespace firesteel::engine {

// A hidden folder that takes the files of a write, so that a failure leaves the target as it was, and so that the write
// may read what it replaces.
class StagedOutput {
 public:
  StagedOutput(const std::filesystem::path& target, bool appends);
  ~StagedOutput();

  // A path for a new file, in a folder relative to the target.
  std::filesystem::path new_file(const std::filesystem::path& folder, int64_t partition,
                                 const std::string& extension) const;
  bool is_empty() const { return std::filesystem::is_empty(staging_); }
  void commit();

 private:
  void move_files();
  void replace_target();

  std::filesystem::path target_;
  bool appends_;
  std::string id_;
  std::filesystem::path staging_;
};

}  // namespace firesteel::engine
