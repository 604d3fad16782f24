#pragma once

#include <span>

#include "engine/files/file_system.h"

namespace firesteel::engine {

// A file or folder that a reader was given, or that its glob matched.
struct Root {
  std::string path;
  bool is_folder;
  std::vector<FileInfo> files;  // the file, or those at any depth that readers see; in any order
};

// Takes paths as users write them, and refuses one that matches nothing.
std::vector<Root> list_roots(std::span<const std::string> written, const plan::Settings& settings,
                             const Cancellation& cancellation);
// Takes the paths of roots, which are no globs whatever they hold, and passes over those that are gone.
std::vector<Root> list_roots_again(std::span<const std::string> paths, const plan::Settings& settings,
                                   const Cancellation& cancellation);

// For committed_files: adds the marks of the writes that reach into an absolute path or glob from a folder above it.
void add_marks_above(FileSystem& files, const std::string& path, std::vector<FileInfo>& found);

}  // namespace firesteel::engine
