#pragma once

// Bytes, from and to files.

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "common/error.h"

namespace firesteel::formats {

// What is wrong with a file. Whoever knows which file it is adds its name.
struct BadFile : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// What a file system would not do.
class FileError : public Error {
 public:
  FileError(std::string_view path, std::string_view reason, bool is_missing);

  // Without the path, and ending in a full stop.
  const std::string& reason() const { return reason_; }
  bool is_missing() const { return is_missing_; }

 private:
  std::string reason_;
  bool is_missing_;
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

// An open file. Threads may share it.
class InputFile {
 public:
  virtual ~InputFile() = default;

  virtual uint64_t size() const = 0;
  // Changes when the contents do.
  virtual std::string version() const = 0;
  // Fails unless all of the range is there.
  virtual void read(char* into, size_t size, uint64_t offset) = 0;

  std::string read_range(uint64_t offset, size_t size);
};

}  // namespace firesteel::formats
