#pragma once

// A write keeps its files in a hidden folder until all are complete. Where it cannot then show them in one step, marks
// in that folder tell readers which files count, and tell the next write how to end a commit that was killed:
//
//   .firesteel-<id>/_files/     the new files, each with <id> in its name
//   .firesteel-<id>/_lock       held by the writer, where the file system has locks
//   .firesteel-<id>/adding      the files with <id> in their names do not count yet
//   .firesteel-<id>/replacing   the same, but old files are going to be removed
//   .firesteel-<id>/committed   the new files count, and the old ones that it lists no longer do

#include <span>

#include "engine/files/file_system.h"

namespace firesteel::engine {

class WorkFolder {
 public:
  static constexpr std::string_view prefix = ".firesteel-";
  static constexpr std::string_view adding = "adding";
  static constexpr std::string_view replacing = "replacing";

  WorkFolder(std::string_view target, std::string_view id);
  explicit WorkFolder(std::string path) : path_(std::move(path)) {}
  static bool has_name(std::string_view name);
  static std::vector<WorkFolder> all_in(FileSystem& files, const std::string& folder);

  const std::string& path() const { return path_; }
  std::string_view id() const;
  std::string child(std::string_view name) const;
  std::string new_files() const { return child("_files"); }
  std::string lock() const { return child("_lock"); }

  void mark_committed(FileSystem& files, std::span<const FileInfo> replaced) const;
  bool is_marked(FileSystem& files) const;
  bool is_committed(FileSystem& files) const;
  // Completes the commit if it has counted, and else takes it back.
  void settle(FileSystem& files) const;

 private:
  std::string path_;
};

// What an overwrite of the folder removes: all at any depth, but for work folders.
std::vector<FileInfo> all_files(FileSystem& files, const std::string& folder);

// The files at any depth that readers see: not hidden, and not on their way in or out.
std::vector<FileInfo> committed_files(FileSystem& files, const std::string& folder);
// The same for files that `list` finds in some other way, along with marks.
std::vector<FileInfo> committed_files(FileSystem& files, const std::function<std::vector<FileInfo>()>& list);
// Adds the marks that lie in a folder, for such a `list`. It must come before the files that they are about.
void add_marks(FileSystem& files, const std::string& folder, std::vector<FileInfo>& found);
// What such a `list` passes over.
bool is_hidden_and_no_mark(std::string_view name);

}  // namespace firesteel::engine
