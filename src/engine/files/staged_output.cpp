#include "engine/files/staged_output.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cstdio>
#include <fstream>
#include <random>
#include <vector>

namespace firesteel::engine {
namespace {

namespace fs = std::filesystem;

std::string random_id() {
  std::random_device random;
  return fmt::format("{:08x}-{:04x}-4{:03x}-8{:03x}-{:08x}{:04x}", random(), random() & 0xffff, random() & 0xfff,
                     random() & 0xfff, random(), random() & 0xffff);
}

void swap_folders(const fs::path& staged, const fs::path& target) {
  if (::renameat2(AT_FDCWD, staged.c_str(), AT_FDCWD, target.c_str(), RENAME_EXCHANGE) == 0) return;
  // Network file systems cannot swap in one step.
  const fs::path old_data = staged.string() + "-" + random_id();
  fs::rename(target, old_data);
  try {
    fs::rename(staged, target);
  } catch (const fs::filesystem_error&) {
    fs::rename(old_data, target);
    throw;
  }
  fs::rename(old_data, staged);
}

}  // namespace

StagedOutput::StagedOutput(const fs::path& target, Replaces replaces)
    : target_(fs::weakly_canonical(target)),
      replaces_(replaces),
      id_(random_id()),
      staging_((replaces != Replaces::Everything && fs::exists(target_) ? target_ : target_.parent_path()) /
               (".firesteel-" + id_)) {
  fs::create_directories(staging_);
}

StagedOutput::~StagedOutput() {
  std::error_code ignored;
  fs::remove_all(staging_, ignored);
}

fs::path StagedOutput::new_file(const fs::path& folder, int64_t partition, const std::string& extension) {
  fs::create_directories(staging_ / folder);
  return staging_ / folder /
         fmt::format("part-{:05}-{}-c{:03}{}", partition, id_, file_counts_[folder][partition]++, extension);
}

void StagedOutput::commit() {
  if (replaces_ == Replaces::Partitions) {
    fs::create_directories(target_);
    return replace_partitions();
  }
  std::ofstream(staging_ / "_SUCCESS").close();
  // A new folder appears in one step. This fails if another has appeared meanwhile.
  std::error_code is_taken;
  if (!fs::exists(target_)) {
    fs::rename(staging_, target_, is_taken);
    if (!is_taken) return;
  }
  replaces_ == Replaces::Nothing ? move_files() : swap_folders(staging_, target_);
}

void StagedOutput::move_files() {
  const std::vector<fs::directory_entry> entries(fs::recursive_directory_iterator(staging_), {});
  for (const fs::directory_entry& entry : entries) {
    const fs::path destination = target_ / entry.path().lexically_relative(staging_);
    entry.is_directory() ? void(fs::create_directories(destination)) : fs::rename(entry.path(), destination);
  }
}

void StagedOutput::replace_partitions() {
  for (const auto& [folder, counts] : file_counts_) {
    fs::create_directories(target_ / folder);
    swap_folders(staging_ / folder, target_ / folder);
  }
}

}  // namespace firesteel::engine
