#include "engine/files/work_folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "engine/files/in_parallel.h"
#include "engine/files/local_files.h"
#include "engine/files/paths.h"

namespace firesteel::engine {
namespace {

constexpr std::string_view committed = "committed";
// After this, the mark has an entry for each old file, and each entry ends in a NUL.
constexpr std::string_view committed_header = "firesteel commit 1\n";

using Marks = std::set<std::string, std::less<>>;

// A file that is later put under the same name is another one.
std::string entry_for(std::string_view relative, const FileInfo& file) {
  return fmt::format("{} {} {}", file.modified, file.size, relative);
}

Marks marks_of(FileSystem& files, const WorkFolder& work) {
  Marks marks;
  for (const FileInfo& entry : files.list(work.path())) {
    if (!is_hidden(name_of(entry.path))) marks.emplace(name_of(entry.path));
  }
  return marks;
}

// Tells the files that do not count because of one write.
class Uncounted {
 public:
  Uncounted(FileSystem& files, const WorkFolder& work, const Marks& marks)
      : work_(work), is_committed_(marks.contains(committed)) {
    if (!is_committed_) return;
    const std::string text = files.get(work.child(committed)).value_or(std::string(committed_header));
    if (!text.starts_with(committed_header))
      throw unsupported(fmt::format("the format of {}", qualified(work.child(committed))));
    for (size_t begin = committed_header.size(), end = 0; begin < text.size(); begin = end + 1) {
      end = std::min(text.find('\0', begin), text.size());
      replaced_.insert(text.substr(begin, end - begin));
    }
  }

  bool operator()(const FileInfo& file) const {
    const std::optional<std::string_view> relative = relative_to(parent_of(work_.path()), file.path);
    if (!relative) return false;
    return is_committed_ ? replaced_.contains(entry_for(*relative, file))
                         : name_of(file.path).find(work_.id()) != std::string_view::npos;
  }

 private:
  const WorkFolder& work_;
  bool is_committed_;
  std::unordered_set<std::string> replaced_;
};

// False if the listing is out of date.
bool keep_committed(FileSystem& files, std::vector<FileInfo>& found) {
  std::map<std::string, Marks> writes;
  std::erase_if(found, [&](const FileInfo& file) {
    const std::string_view folder = parent_of(file.path);
    if (!WorkFolder::has_name(name_of(folder))) return false;
    writes[std::string(folder)].emplace(name_of(file.path));
    return true;
  });
  for (const auto& [path, marks] : writes) {
    const WorkFolder work(path);
    const Uncounted is_uncounted(files, work, marks);
    // Old files may have gone while they were being listed.
    if (!marks.contains(WorkFolder::adding) && marks_of(files, work) != marks) return false;
    std::erase_if(found, std::cref(is_uncounted));
  }
  return true;
}

std::vector<std::string> work_folders_in(FileSystem& files, const std::string& folder) {
  if (!is_remote(folder)) return folders_named(folder, WorkFolder::prefix);
  std::vector<std::string> found;
  for (FileInfo& entry : files.list(folder)) {
    if (entry.is_folder) found.push_back(std::move(entry.path));
  }
  return found;
}

}  // namespace

WorkFolder::WorkFolder(std::string_view target, std::string_view id)
    : path_(child_of(target, fmt::format("{}{}", prefix, id))) {}

bool WorkFolder::has_name(std::string_view name) {
  return name.starts_with(prefix) && name.size() == prefix.size() + random_id_size;
}

std::vector<WorkFolder> WorkFolder::all_in(FileSystem& files, const std::string& folder) {
  std::vector<WorkFolder> found;
  for (std::string& path : work_folders_in(files, folder)) {
    if (has_name(name_of(path))) found.emplace_back(std::move(path));
  }
  return found;
}

std::string_view WorkFolder::id() const { return name_of(path_).substr(prefix.size()); }

std::string WorkFolder::child(std::string_view name) const { return child_of(path_, name); }

void WorkFolder::mark_committed(FileSystem& files, std::span<const FileInfo> replaced) const {
  std::string text(committed_header);
  for (const FileInfo& file : replaced)
    text.append(entry_for(relative_to(parent_of(path_), file.path).value(), file)).push_back('\0');
  files.put(child(committed), text);
}

bool WorkFolder::is_marked(FileSystem& files) const { return !marks_of(files, *this).empty(); }

bool WorkFolder::is_committed(FileSystem& files) const { return marks_of(files, *this).contains(committed); }

void WorkFolder::settle(FileSystem& files) const {
  const Marks marks = marks_of(files, *this);
  if (marks.empty()) return;
  const Uncounted is_uncounted(files, *this, marks);
  std::vector<FileInfo> found = all_files(files, std::string(parent_of(path_)));
  std::erase_if(found, [&](const FileInfo& file) { return !is_uncounted(file); });
  in_parallel(found.size(), files.concurrency(), [&](size_t i) { files.remove(found[i]); });
  for (const std::string_view mark : {adding, replacing, committed}) {
    if (marks.contains(mark)) files.remove({child(mark)});
  }
}

std::vector<FileInfo> all_files(FileSystem& files, const std::string& folder) {
  if (is_remote(folder)) return files.list_tree(folder, WorkFolder::has_name);
  std::vector<FileInfo> found = files_and_links(folder);
  std::erase_if(found, [&](const FileInfo& file) {
    return has_part(relative_to(folder, file.path).value(), WorkFolder::has_name);
  });
  return found;
}

std::vector<FileInfo> committed_files(FileSystem& files, const std::string& folder) {
  return committed_files(files, [&] { return files.list_tree(folder, is_hidden_and_no_mark); });
}

std::vector<FileInfo> committed_files(FileSystem& files, const std::function<std::vector<FileInfo>()>& list) {
  while (true) {
    std::vector<FileInfo> found = list();
    if (keep_committed(files, found)) return found;
  }
}

void add_marks(FileSystem& files, const std::string& folder, std::vector<FileInfo>& found) {
  for (const WorkFolder& work : WorkFolder::all_in(files, folder)) {
    for (const std::string& mark : marks_of(files, work)) found.push_back({work.child(mark)});
  }
}

bool is_hidden_and_no_mark(std::string_view name) { return is_hidden(name) && !WorkFolder::has_name(name); }

}  // namespace firesteel::engine
