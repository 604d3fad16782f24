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

}  // namespace firesteel::engine
