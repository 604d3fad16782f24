#pragma once

// The elements of an RDD, as the engine sees them: in blocks of bytes that only Python can read.

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "workers/process.h"

namespace firesteel::engine::rdd {

using Blocks = std::vector<std::string>;
// Gives the next blocks of a partition, or nothing at its end.
using Stream = std::function<std::optional<Blocks>()>;

// About so many bytes travel at a time.
inline constexpr size_t message_size = size_t{256} << 10;

size_t size_of(const Blocks& blocks);

// Where the blocks of a context go: into memory while there is some left, and then into files.
struct Space {
  std::atomic<int64_t> free_memory;
  std::string folder;
};

// Keeps blocks for as long as it lives. Threads may share it.
class BlockStore {
 public:
  struct Extent {
    uint64_t offset;
    size_t size;
  };
  using Stored = std::variant<std::shared_ptr<const Blocks>, Extent>;

  explicit BlockStore(std::shared_ptr<Space> space) : space_(std::move(space)) {}
  BlockStore(const BlockStore&) = delete;
  BlockStore& operator=(const BlockStore&) = delete;
  ~BlockStore() { space_->free_memory += memory_; }

  Stored put(Blocks blocks);
  Blocks get(const Stored& stored) const;

 private:
  Extent spill(const Blocks& blocks);

  std::shared_ptr<Space> space_;
  std::atomic<int64_t> memory_ = 0;
  std::once_flag opening_;
  workers::FileDescriptor file_;
  std::atomic<uint64_t> file_size_ = 0;
};

// The blocks of a whole partition.
struct Kept {
  std::shared_ptr<BlockStore> store;
  std::vector<BlockStore::Stored> parts;

  void add_all(const Stream& stream);
};

using KeptPtr = std::shared_ptr<const Kept>;

// Gives a stream's blocks one at a time.
class BlockReader {
 public:
  explicit BlockReader(Stream stream) : stream_(std::move(stream)) {}
  std::optional<std::string> next();

 private:
  Stream stream_;
  std::optional<Blocks> blocks_ = Blocks();
  size_t used_ = 0;
};

std::vector<KeptPtr> shared(std::vector<Kept> partitions);
Stream stream_of(KeptPtr kept);
// Opens each stream only when the one before it has ended.
Stream concatenated(size_t count, std::function<Stream(size_t)> open);

}  // namespace firesteel::engine::rdd
