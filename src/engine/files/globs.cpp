#include "engine/files/globs.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "engine/files/in_parallel.h"
#include "engine/files/paths.h"

namespace firesteel::engine {
namespace {

// The pattern once for each choice of its first group in braces. None if it has no such group.
std::vector<std::string> first_choices(const std::string& pattern) {
  std::vector<size_t> cuts;
  size_t depth = 0;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    if (c == '\\') ++i;
    if (c == '{') ++depth;
    if (depth == 1 && (c == '{' || c == ',' || c == '}')) cuts.push_back(i);
    if (c != '}' || depth == 0) continue;
    if (--depth > 0) continue;
    std::vector<std::string> choices;
    for (size_t k = 1; k < cuts.size(); ++k) {
      choices.push_back(pattern.substr(0, cuts[0]) + pattern.substr(cuts[k - 1] + 1, cuts[k] - cuts[k - 1] - 1) +
                        pattern.substr(i + 1));
    }
    return choices;
  }
  return {};
}

std::vector<std::string> without_braces(const std::string& pattern) {
  constexpr size_t most_choices = 100'000;
  std::vector<std::string> done;
  std::vector<std::string> waiting = {pattern};
  while (!waiting.empty()) {
    std::string next = std::move(waiting.back());
    waiting.pop_back();
    const std::vector<std::string> choices = first_choices(next);
    if (choices.empty()) done.push_back(std::move(next));
    waiting.insert(waiting.end(), choices.begin(), choices.end());
    if (done.size() + waiting.size() > most_choices) {
      throw Error(ErrorKind::IllegalArgument, "FIRESTEEL_LIMIT",
                  fmt::format("The braces in {} give more than {} paths.", pattern, most_choices));
    }
  }
  return done;
}

// A path that has matched the start of a pattern, and the rest of that pattern.
using Partial = std::pair<std::string, std::string>;

// Goes a level at a time, so that the requests for all folders of a level are made at once.
class Expansion {
 public:
  explicit Expansion(FileSystem& files) : files_(files) {}

  std::vector<FileInfo> of(const std::string& pattern) && {
    for (const std::string& choice : without_braces(pattern)) {
      const std::string path = absolute_path(choice);
      const std::string_view root = root_of(path);
      waiting_.emplace(root, relative_to(root, path).value());
    }
    while (!waiting_.empty()) {
      const std::vector<Partial> level(waiting_.begin(), waiting_.end());
      waiting_.clear();
      in_parallel(level.size(), files_.concurrency(), [&](size_t i) { advance(level[i].first, level[i].second); });
    }
    std::vector<FileInfo> found;
    for (auto& [path, info] : matches_) found.push_back(std::move(info));
    return found;
  }

 private:
  void advance(const std::string& start, const std::string& rest) {
    const size_t wildcard = rest.find_first_of("*?[\\");
    if (wildcard == std::string::npos) {
      if (const std::optional<FileInfo> info = files_.info(child_of(start, rest))) add(*info, "");
      return;
    }
    const size_t begin = rest.rfind('/', wildcard) + 1;
    const size_t end = std::min(rest.find('/', wildcard), rest.size());
    const std::string name = rest.substr(begin, end - begin);
    for (const FileInfo& entry : files_.list(begin == 0 ? start : child_of(start, rest.substr(0, begin - 1)))) {
      if (::fnmatch(name.c_str(), std::string(name_of(entry.path)).c_str(), FNM_PERIOD) == 0)
        add(entry, rest.substr(std::min(end + 1, rest.size())));
    }
  }

  void add(const FileInfo& entry, const std::string& rest) {
    const std::scoped_lock lock(mutex_);
    if (rest.empty()) {
      matches_.emplace(entry.path, entry);
    } else if (entry.is_folder) {
      waiting_.emplace(entry.path, rest);
    }
  }

  FileSystem& files_;
  std::mutex mutex_;
  std::set<Partial> waiting_;
  std::map<std::string, FileInfo> matches_;
};

}  // namespace

bool is_glob(std::string_view path) { return path.find_first_of("{}[]*?\\") != std::string_view::npos; }

std::vector<FileInfo> expand_glob(FileSystem& files, const std::string& pattern) {
  return Expansion(files).of(pattern);
}

}  // namespace firesteel::engine
