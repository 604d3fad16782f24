#include "formats/io/bytes.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

namespace firesteel::formats {
namespace {

class File final : public ByteSource, public ByteSink {
 public:
  File(std::string path, int flags, uint64_t offset)
      : path_(std::move(path)),
        offset_(static_cast<off_t>(offset)),
        descriptor_(static_cast<int>(checked([&] { return ::open(path_.c_str(), flags | O_CLOEXEC, 0666); }))) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() override {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  size_t read(char* into, size_t most) override {
    const size_t size = checked([&] { return ::pread(descriptor_, into, most, offset_); });
    offset_ += static_cast<off_t>(size);
    return size;
  }

  void write(std::string_view bytes) override {
    while (!bytes.empty())
      bytes.remove_prefix(checked([&] { return ::write(descriptor_, bytes.data(), bytes.size()); }));
  }

  // A network file system may report a full disk only now.
  void finish() override {
    if (::close(std::exchange(descriptor_, -1)) != 0) throw failure();
  }

 private:
  std::filesystem::filesystem_error failure() const { return {"", path_, {errno, std::generic_category()}}; }

  size_t checked(const auto& system_call) const {
    const auto result = TEMP_FAILURE_RETRY(system_call());
    if (result < 0) throw failure();
    return result;
  }

  std::filesystem::path path_;
  off_t offset_;
  int descriptor_;
};

}  // namespace

std::unique_ptr<ByteSource> read_file(const std::string& path, uint64_t offset) {
  return std::make_unique<File>(path, O_RDONLY, offset);
}

std::unique_ptr<ByteSink> write_file(const std::string& path) {
  return std::make_unique<File>(path, O_WRONLY | O_CREAT | O_EXCL, 0);
}

}  // namespace firesteel::formats
