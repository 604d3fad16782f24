#pragma once

// Streams of bytes, from and to files.

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace firesteel::formats {

// What is wrong with a file. Whoever knows which file it is adds its name.
struct BadFile : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class ByteSource {
 public:
  virtual ~ByteSource() = default;
  // Gives zero only at the end.
  virtual size_t read(char* into, size_t most) = 0;
};

class ByteSink {
 public:
  virtual ~ByteSink() = default;
  virtual void write(std::string_view bytes) = 0;
  // Nothing is sure to be written without this.
  virtual void finish() = 0;
};

// These throw std::filesystem::filesystem_error.
std::unique_ptr<ByteSource> read_file(const std::string& path, uint64_t offset);
std::unique_ptr<ByteSink> write_file(const std::string& path);

}  // namespace firesteel::formats
