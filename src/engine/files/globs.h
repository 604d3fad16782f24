#pragma once

#include "engine/files/file_system.h"

namespace firesteel::engine {

bool is_glob(std::string_view path);
// The files and folders that a pattern of *, ?, [a-z] and {a,b} matches, by their paths. The pattern is absolute.
std::vector<FileInfo> expand_glob(FileSystem& files, const std::string& pattern);

}  // namespace firesteel::engine
