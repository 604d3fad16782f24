#include "engine/files/staged_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <future>

#include "engine/files/in_parallel.h"
#include "engine/files/paths.h"

namespace firesteel::engine {
namespace {

using formats::FileError;
using namespace std::chrono_literals;

constexpr std::string_view success = "_SUCCESS";

FileInfo as_folder(std::string path) { return {.path = std::move(path), .is_folder = true}; }

// What is left does no harm, as readers pass over it.
void if_possible(const std::function<void()>& tidy) {
  try {
    tidy();
  } catch (const FileError&) {  // NOLINT(bugprone-empty-catch)
  }
}

// Only a write to the folder itself may act on marks, since they make it remove files.
void clear_local_leftovers(FileSystem& files, const std::string& folder, bool is_target,
                           const Cancellation& cancellation) {
  for (const WorkFolder& work : WorkFolder::all_in(files, folder)) {
    if_possible([&] {
      const Descriptor abandoned = try_lock_file(work.lock());
      if (!abandoned) return;
      if (work.is_marked(files)) {
        if (!is_target) return;
        const Descriptor lock = lock_for_commit(folder, cancellation);
        work.settle(files);
      }
      files.remove(as_folder(work.path()));
    });
  }
}

// A store has no locks, so only its age shows that a write has died.
void clear_remote_leftovers(FileSystem& files, const std::string& target) {
  const auto is_recent = [](const FileInfo& file) {
    return std::chrono::seconds(std::time(nullptr) - file.modified) < 24h;
  };
  for (const WorkFolder& work : WorkFolder::all_in(files, target)) {
    const auto all = [](std::string_view) { return false; };
    if (std::ranges::any_of(files.list_tree(work.path(), all), is_recent) && !work.is_committed(files)) continue;
    work.settle(files);
    files.remove(as_folder(work.path()));
  }
}

}  // namespace

class StagedOutput::CountingSink final : public formats::ByteSink {
 public:
  CountingSink(std::unique_ptr<formats::ByteSink> file, uint64_t& size) : file_(std::move(file)), size_(size) {}

  void write(std::string_view bytes) override {
    size_ += bytes.size();
    file_->write(bytes);
  }
  void finish() override { file_->finish(); }

 private:
  std::unique_ptr<formats::ByteSink> file_;
  uint64_t& size_;
};

StagedOutput::StagedOutput(const std::string& target, Replaces replaces, const plan::Settings& settings,
                           const Cancellation& cancellation)
    : target_(is_remote(target) ? target : without_links(target)),
      replaces_(replaces),
      cancellation_(cancellation),
      files_(file_system(target, settings, cancellation)),
      steady_files_(file_system(target, settings, giving_up_)),
      work_(target_, random_id()) {
  const std::optional<FileInfo> existing = files_->info(target_);
  const bool is_folder = existing && existing->is_folder;
  if (existing && !is_folder && replaces != Replaces::Everything)
    throw FileError(qualified(target_), "It is a file, not a folder", false);
  if (is_remote(target_)) {
    if (is_folder) if_possible([&] { clear_remote_leftovers(*files_, target_); });
    if (existing && !is_folder) replaced_file_ = existing;
    // This early, so that a listing of many pages finds it.
    files_->put(work_.child(mark()), "");
    return;
  }
  const std::string parent(parent_of(target_));
  if_possible([&] { clear_local_leftovers(*files_, parent, false, cancellation); });
  if_possible([&] { clear_local_leftovers(*files_, target_, true, cancellation); });
  open_local_folder(is_folder ? target_ : parent);
  // To be swapped for the target, the files must lie outside it. A mount point has no room there.
  if (is_folder && replaces == Replaces::Everything) try_to_work_in(parent);
}

StagedOutput::~StagedOutput() {
  try {
    // A store that does not answer must not hold up Ctrl-C.
    std::future<void> cleaning =
        std::async(is_remote(target_) ? std::launch::async : std::launch::deferred, [&] { clean_up(); });
    while (cleaning.wait_for(1s) == std::future_status::timeout) {
      if (cancellation_.is_cancelled()) giving_up_.cancel();
    }
    cleaning.get();
  } catch (...) {  // NOLINT(bugprone-empty-catch): readers pass over what is left, and a later write removes it.
  }
}

void StagedOutput::clean_up() {
  if (!is_settled_) {
    const Descriptor lock = is_remote(target_) ? Descriptor() : lock_for_commit(target_, giving_up_);
    work_.settle(*steady_files_);
  }
  steady_files_->remove(as_folder(work_.path()));
}

std::string_view StagedOutput::mark() const {
  return replaces_ == Replaces::Nothing ? WorkFolder::adding : WorkFolder::replacing;
}

// Until it is locked, another write may take the folder for a leftover.
void StagedOutput::open_local_folder(const std::string& in) {
  while (!lock_) {
    work_ = WorkFolder(in, random_id());
    files_->make_folder(work_.path());
    try {
      lock_ = try_lock_file(work_.lock());
    } catch (const FileError&) {
      files_->remove(as_folder(work_.path()));
      throw;
    }
  }
}

bool StagedOutput::try_to_work_in(const std::string& folder) {
  WorkFolder moved(folder, work_.id());
  if (moved.path() != work_.path() && !try_rename(work_.path(), moved.path())) return false;
  work_ = std::move(moved);
  return true;
}

std::unique_ptr<formats::ByteSink> StagedOutput::create_part(const std::string& folder, int64_t partition,
                                                             const std::string& extension) {
  std::unique_lock lock(mutex_);
  const int count = part_counts_[{folder, partition}]++;
  lock.unlock();
  const std::string name = fmt::format("part-{:05}-{}-c{:03}{}", partition, work_.id(), count, extension);
  return create(folder.empty() ? name : child_of(folder, name));
}

std::unique_ptr<formats::ByteSink> StagedOutput::create(const std::string& relative) {
  std::unique_ptr<formats::ByteSink> file = files_->create(child_of(work_.new_files(), relative));
  const size_t slash = relative.rfind('/');
  const std::scoped_lock lock(mutex_);
  folders_.insert(relative.substr(0, slash == std::string::npos ? 0 : slash));
  return std::make_unique<CountingSink>(std::move(file), sizes_[relative]);
}

void StagedOutput::commit() {
  cancellation_.throw_if_cancelled();
  if (is_remote(target_)) return commit_file_by_file();
  files_->make_folder(work_.new_files());
  if (replaces_ != Replaces::Partitions) files_->create(child_of(work_.new_files(), success))->finish();
  // This fails if another write has made the target meanwhile.
  if (!files_->info(target_) && is_complete() && try_rename(work_.new_files(), target_)) return;
  const Descriptor lock = lock_for_commit(target_, cancellation_);
  if (!is_complete()) throw FileError(qualified(target_), "It was replaced or removed during the write", false);
  if (swap_in()) return;
  if (!try_to_work_in(target_)) throw FileError(qualified(target_), "The new files cannot be moved into it", false);
  commit_file_by_file();
}

// An overwrite may have carried off the work folder.
bool StagedOutput::is_complete() const {
  return std::ranges::all_of(
      sizes_, [&](const auto& file) { return files_->info(child_of(work_.new_files(), file.first)).has_value(); });
}

bool StagedOutput::swap_in() {
  if (replaces_ == Replaces::Everything) return try_swap(work_.new_files(), target_);
  if (replaces_ == Replaces::Nothing || folders_.size() != 1) return false;
  const std::string partition = child_of(target_, *folders_.begin());
  const Descriptor lock = lock_for_commit(partition, cancellation_);
  return try_swap(child_of(work_.new_files(), *folders_.begin()), partition);
}

void StagedOutput::commit_file_by_file() {
  FileSystem& files = *steady_files_;
  const std::vector<FileInfo> replaced = replaced_files();
  const std::vector<WorkFolder> others = replaces_ == Replaces::Everything && is_remote(target_)
                                             ? WorkFolder::all_in(*files_, target_)
                                             : std::vector<WorkFolder>();
  is_settled_ = false;
  files.put(work_.child(mark()), "");
  move_new_files();
  if (!replaced.empty()) work_.mark_committed(files, replaced);
  try {
    remove_replaced(replaced);
  } catch (const FileError& cause) {
    throw FileError(qualified(target_),
                    "The new files are in place, but other programs still see old ones: " + cause.reason(), false);
  }
  files.remove({work_.child(mark())});
  is_settled_ = true;
  if (replaced_file_) files.remove(*replaced_file_);
  // Their files are gone with the other old ones.
  for (const WorkFolder& other : others) {
    if (other.path() != work_.path()) if_possible([&] { files.remove(as_folder(other.path())); });
  }
  if (replaces_ == Replaces::Partitions) return;
  const std::string done = child_of(target_, success);
  is_remote(target_) ? files.put(done, "") : files.move({child_of(work_.new_files(), success)}, done);
}

void StagedOutput::move_new_files() {
  const std::vector<std::pair<std::string, uint64_t>> added(sizes_.begin(), sizes_.end());
  in_parallel(added.size(), files_->concurrency(), [&](size_t i) {
    const auto& [relative, size] = added[i];
    cancellation_.throw_if_cancelled();
    steady_files_->move({.path = child_of(work_.new_files(), relative), .size = size}, child_of(target_, relative));
  });
}

// Listed before any new file is moved, so that two overwrites cannot remove each other's files.
std::vector<FileInfo> StagedOutput::replaced_files() const {
  std::vector<std::string> folders;
  if (replaces_ == Replaces::Everything) folders.push_back(target_);
  if (replaces_ == Replaces::Partitions) {
    for (const std::string& folder : folders_) folders.push_back(child_of(target_, folder));
  }
  std::vector<std::vector<FileInfo>> lists(folders.size());
  in_parallel(folders.size(), files_->concurrency(), [&](size_t i) { lists[i] = all_files(*files_, folders[i]); });
  std::vector<FileInfo> replaced;
  for (const std::vector<FileInfo>& list : lists) {
    std::ranges::copy_if(list, std::back_inserter(replaced), [&](const FileInfo& file) {
      return !sizes_.contains(std::string(relative_to(target_, file.path).value()));
    });
  }
  return replaced;
}

void StagedOutput::remove_replaced(const std::vector<FileInfo>& replaced) {
  std::map<std::string, FileInfo> parts;
  for (const FileInfo& file : replaced) {
    FileInfo part = outermost_without_new_files(file);
    parts.try_emplace(part.path, std::move(part));
  }
  std::vector<FileInfo> old;
  for (auto& [path, part] : parts) old.push_back(std::move(part));
  in_parallel(old.size(), files_->concurrency(), [&](size_t i) {
    // Moving is much quicker than deleting, and until it is done other programs see both old and new.
    is_remote(target_) ? steady_files_->remove(old[i])
                       : steady_files_->move(old[i], work_.child(fmt::format("_{}", i)));
  });
}

FileInfo StagedOutput::outermost_without_new_files(const FileInfo& file) const {
  const std::string_view relative = relative_to(target_, file.path).value();
  for (size_t slash = relative.find('/'); slash != std::string_view::npos; slash = relative.find('/', slash + 1)) {
    const std::string folder(relative.substr(0, slash + 1));
    const auto next = sizes_.lower_bound(folder);
    if (next == sizes_.end() || !next->first.starts_with(folder))
      return as_folder(child_of(target_, relative.substr(0, slash)));
  }
  return file;
}

// On a store, a write that has failed leaves a folder with nothing in it that counts.
bool is_taken(FileSystem& files, const std::string& path) {
  const std::optional<FileInfo> existing = files.info(path);
  if (!existing || !existing->is_folder || !is_remote(path)) return existing.has_value();
  return !committed_files(files, path).empty() || files.info(child_of(path, success));
}

}  // namespace firesteel::engine
