#include "engine/files/file_system.h"

#include "engine/files/local_files.h"
#include "engine/files/object_store.h"
#include "engine/files/paths.h"

namespace firesteel::engine {

std::optional<std::string> FileSystem::get(const std::string& path) {
  try {
    const std::shared_ptr<formats::InputFile> file = open(path);
    return file->read_range(0, file->size());
  } catch (const formats::FileError& failure) {
    if (!failure.is_missing()) throw;
    return std::nullopt;
  }
}

std::shared_ptr<FileSystem> file_system(std::string_view path, const plan::Settings& settings,
                                        const Cancellation& cancellation) {
  return is_remote(path) ? object_stores(settings, cancellation) : local_files(cancellation);
}

}  // namespace firesteel::engine
