#include "engine/files/roots.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <unordered_set>

#include "engine/files/globs.h"
#include "engine/files/in_parallel.h"
#include "engine/files/paths.h"
#include "engine/files/work_folder.h"

namespace firesteel::engine {
namespace {

struct Given {
  std::string path;
  bool is_glob;
  std::vector<Root> roots;
};

// The folder above a path whose writes reach into it, as a table's do into its partitions.
std::optional<std::string> table_above(const Given& given) {
  std::string_view folder = given.path;
  while ((given.is_glob && is_glob(folder)) || parse_folder_name(name_of(folder))) folder = parent_of(folder);
  return folder == given.path ? std::nullopt : std::optional<std::string>(folder);
}

std::vector<Root> list_matches(FileSystem& files, const Given& given) {
  std::vector<FileInfo> matches;
  if (given.is_glob) {
    matches = expand_glob(files, given.path);
  } else if (std::optional<FileInfo> info = files.info(given.path)) {
    matches.push_back(std::move(*info));
  }
  std::vector<Root> roots(matches.size());
  in_parallel(matches.size(), files.concurrency(), [&](size_t i) {
    const FileInfo& match = matches[i];
    roots[i] = {match.path, match.is_folder};
    if (match.is_folder) {
      roots[i].files = committed_files(files, match.path);
    } else if (!is_hidden(name_of(match.path))) {
      roots[i].files = {match};
    }
  });
  return roots;
}

// Those of the table, and of the folders in it where globs start: a partition may be written by its own path.
void add_table_marks(FileSystem& files, const std::string& table, std::span<Given* const> all,
                     std::vector<FileInfo>& found) {
  std::set<std::string> folders = {table};
  for (const Given* given : all) {
    if (!given->is_glob) continue;
    std::string_view start = given->path;
    while (is_glob(start)) start = parent_of(start);
    folders.emplace(start);
  }
  for (const std::string& folder : folders) {
    try {
      add_marks(files, folder, found);
    } catch (const formats::FileError&) {  // NOLINT(bugprone-empty-catch): one may be allowed to read only a part.
    }
  }
}

// Those that lie in one table, or in none.
void list_together(FileSystem& files, const std::optional<std::string>& table, std::span<Given* const> all) {
  const auto list_all = [&] {
    in_parallel(all.size(), files.concurrency(), [&](size_t i) { all[i]->roots = list_matches(files, *all[i]); });
  };
  if (!table) return list_all();
  const std::vector<FileInfo> counted = committed_files(files, [&] {
    std::vector<FileInfo> found;
    add_table_marks(files, *table, all, found);
    list_all();
    for (const Given* given : all) {
      for (const Root& root : given->roots) found.insert(found.end(), root.files.begin(), root.files.end());
    }
    return found;
  });
  std::unordered_set<std::string_view> paths;
  for (const FileInfo& file : counted) paths.insert(file.path);
  for (Given* given : all) {
    for (Root& root : given->roots)
      std::erase_if(root.files, [&](const FileInfo& file) { return !paths.contains(file.path); });
  }
}

void list_given(std::span<Given> all, const plan::Settings& settings, const Cancellation& cancellation) {
  std::map<std::pair<bool, std::optional<std::string>>, std::vector<Given*>> groups;
  for (Given& given : all) groups[{is_remote(given.path), table_above(given)}].push_back(&given);
  try {
    for (const auto& [key, members] : groups)
      list_together(*file_system(members[0]->path, settings, cancellation), key.second, members);
  } catch (const formats::FileError& failure) {
    throw Error(ErrorKind::Execution, "FAILED_READ_FILE.NO_HINT", failure.what());
  }
}

}  // namespace

std::vector<Root> list_roots(std::span<const std::string> written, const plan::Settings& settings,
                             const Cancellation& cancellation) {
  std::vector<Given> all;
  for (const std::string& path : written) all.push_back({absolute_path(path), is_glob(path)});
  list_given(all, settings, cancellation);
  std::vector<Root> roots;
  for (Given& given : all) {
    if (given.roots.empty())
      throw analysis_error("PATH_NOT_FOUND", fmt::format("Path does not exist: {}.", qualified(given.path)));
    std::ranges::move(given.roots, std::back_inserter(roots));
  }
  return roots;
}

std::vector<Root> list_roots_again(std::span<const std::string> paths, const plan::Settings& settings,
                                   const Cancellation& cancellation) {
  std::vector<Given> all;
  for (const std::string& path : paths) all.push_back({path, false});
  list_given(all, settings, cancellation);
  std::vector<Root> roots;
  for (Given& given : all) std::ranges::move(given.roots, std::back_inserter(roots));
  return roots;
}

void add_marks_above(FileSystem& files, const std::string& path, std::vector<FileInfo>& found) {
  Given given{path, is_glob(path)};
  if (const auto table = table_above(given)) add_table_marks(files, *table, std::array{&given}, found);
}

}  // namespace firesteel::engine
