#include "engine/temp_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "common/error.h"

namespace firesteel::engine {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "firesteel-";
// Made only once the folder is locked.
constexpr const char* mark = ".remove-when-unlocked";

// Its maker holds the lock until its process ends. Gives no descriptor for a link, or a folder of another user.
workers::FileDescriptor try_lock(const fs::path& folder) {
  workers::FileDescriptor opened(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status{};
  const bool is_ours = ::fstat(opened.number(), &status) == 0 && status.st_uid == ::geteuid();
  return is_ours && ::flock(opened.number(), LOCK_EX | LOCK_NB) == 0 ? std::move(opened) : workers::FileDescriptor();
}

void remove_abandoned(const fs::path& parent) {
  std::error_code ignored;
  for (fs::directory_iterator entry(parent, ignored); entry != fs::directory_iterator(); entry.increment(ignored)) {
    const fs::path& folder = entry->path();
    if (folder.filename().string().starts_with(prefix) && fs::exists(folder / mark, ignored) &&
        try_lock(folder).number() >= 0)
      fs::remove_all(folder, ignored);
  }
}

}  // namespace

TempFolder::TempFolder(const std::string& parents) {
  const fs::path parent =
      fs::absolute(parents.empty() ? fs::temp_directory_path() : fs::path(parents.substr(0, parents.find(','))));
  std::error_code failure;
  fs::create_directories(parent, failure);
  remove_abandoned(parent);
  path_ = parent / (std::string(prefix) + "XXXXXX");
  if (::mkdtemp(path_.data()) == nullptr) {
    throw Error(ErrorKind::Execution, "",
                fmt::format("Cannot make a temporary folder in {}: {}. Choose another with spark.local.dir.",
                            parent.string(), std::generic_category().message(errno)));
  }
  lock_ = try_lock(path_);
  if (lock_.number() >= 0) std::ofstream(fs::path(path_) / mark).close();
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace firesteel::engine
