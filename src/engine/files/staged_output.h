#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "engine/files/local_files.h"
#include "engine/files/work_folder.h"

namespace firesteel::engine {

// The files of one write. Readers see all of them or none, a failure leaves the target as it was, and the write may
// read what it replaces. Threads may add files at the same time.
class StagedOutput {
 public:
  // What is in the target and gives way to the new files.
  enum class Replaces : uint8_t { Nothing, Partitions, Everything };

  StagedOutput(const std::string& target, Replaces replaces, const plan::Settings& settings,
               const Cancellation& cancellation);
  ~StagedOutput();

  // The next file of a partition of the rows, in a folder relative to the target. Files are finished before `commit`.
  std::unique_ptr<formats::ByteSink> create_part(const std::string& folder, int64_t partition,
                                                 const std::string& extension);
  // A file by its own name. On an object store it shows as soon as the commit has moved it.
  std::unique_ptr<formats::ByteSink> create(const std::string& relative);
  // Those that have got files, relative to the target.
  const std::set<std::string>& folders() const { return folders_; }
  // How many files are worth writing at the same time, whatever the cores.
  size_t concurrency() const { return files_->concurrency(); }
  void commit();

 private:
  class CountingSink;

  std::string_view mark() const;
  void open_local_folder(const std::string& in);
  bool try_to_work_in(const std::string& folder);
  bool is_complete() const;
  bool swap_in();
  void commit_file_by_file();
  void move_new_files();
  std::vector<FileInfo> replaced_files() const;
  void remove_replaced(const std::vector<FileInfo>& replaced);
  FileInfo outermost_without_new_files(const FileInfo& file) const;
  void clean_up();

  std::string target_;
  Replaces replaces_;
  const Cancellation& cancellation_;
  std::shared_ptr<FileSystem> files_;
  // A commit must not leave requests behind, and cleaning up must go on after the query is cancelled.
  Cancellation giving_up_;
  std::shared_ptr<FileSystem> steady_files_;
  WorkFolder work_;
  Descriptor lock_;
  bool is_settled_ = true;
  std::optional<FileInfo> replaced_file_;  // an object with the name of the target

  std::mutex mutex_;
  std::map<std::string, uint64_t> sizes_;  // by the path in the target
  std::set<std::string> folders_;
  std::map<std::pair<std::string, int64_t>, int> part_counts_;
};

// Whether a write in the mode `errorifexists` must refuse the path.
bool is_taken(FileSystem& files, const std::string& path);

}  // namespace firesteel::engine
