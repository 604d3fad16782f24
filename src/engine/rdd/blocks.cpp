#include "engine/rdd/blocks.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <iterator>
#include <system_error>

namespace firesteel::engine::rdd {
namespace {

Error disk_error(const std::string& folder) {
  return {ErrorKind::Execution, "",
          fmt::format("Cannot keep the data of an RDD in {}: {}.", folder, std::generic_category().message(errno))};
}

// It has no name, so it goes when it is closed, however the process ends.
workers::FileDescriptor open_nameless_file(const std::string& folder) {
  std::string path = folder + "/blocks-XXXXXX";
  workers::FileDescriptor file(::mkostemp(path.data(), O_CLOEXEC));
  if (file.number() < 0) throw disk_error(folder);
  ::unlink(path.c_str());
  return file;
}

// `move` is pread or pwrite, which may do only a part.
template <class Move>
bool move_all(Move move, const workers::FileDescriptor& file, std::string& bytes, uint64_t offset) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = move(file.number(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    done += static_cast<size_t>(count);
  }
  return true;
}

}  // namespace

size_t size_of(const Blocks& blocks) {
  size_t size = 0;
  for (const std::string& block : blocks) size += sizeof(std::string) + block.size();
  return size;
}

BlockStore::Stored BlockStore::put(Blocks blocks) {
  const auto size = static_cast<int64_t>(size_of(blocks));
  if (space_->free_memory.fetch_sub(size) >= size) {
    memory_ += size;
    return std::make_shared<const Blocks>(std::move(blocks));
  }
  space_->free_memory += size;
  return spill(blocks);
}

BlockStore::Extent BlockStore::spill(const Blocks& blocks) {
  std::call_once(opening_, [this] { file_ = open_nameless_file(space_->folder); });
  std::string bytes;
  bytes.reserve(size_of(blocks));
  for (const std::string& block : blocks) {
    const size_t size = block.size();
    bytes.append(reinterpret_cast<const char*>(&size), sizeof size).append(block);
  }
  const Extent extent{file_size_.fetch_add(bytes.size()), bytes.size()};
  if (!move_all(::pwrite, file_, bytes, extent.offset)) throw disk_error(space_->folder);
  return extent;
}

Blocks BlockStore::get(const Stored& stored) const {
  const auto* extent = std::get_if<Extent>(&stored);
  if (extent == nullptr) return *std::get<0>(stored);
  std::string bytes(extent->size, '\0');
  if (!move_all(::pread, file_, bytes, extent->offset)) throw disk_error(space_->folder);
  Blocks blocks;
  for (size_t at = 0, size = 0; at < bytes.size(); at += sizeof size + size) {
    std::memcpy(&size, &bytes[at], sizeof size);
    blocks.push_back(bytes.substr(at + sizeof size, size));
  }
  return blocks;
}

void Kept::add_all(const Stream& stream) {
  while (std::optional<Blocks> blocks = stream()) parts.push_back(store->put(std::move(*blocks)));
}

std::optional<std::string> BlockReader::next() {
  while (blocks_ && used_ == blocks_->size()) {
    blocks_ = stream_();
    used_ = 0;
  }
  return blocks_ ? std::optional(std::move((*blocks_)[used_++])) : std::nullopt;
}

std::vector<KeptPtr> shared(std::vector<Kept> partitions) {
  std::vector<KeptPtr> pointers;
  pointers.reserve(partitions.size());
  for (Kept& partition : partitions) pointers.push_back(std::make_shared<const Kept>(std::move(partition)));
  return pointers;
}

Stream stream_of(KeptPtr kept) {
  return [kept = std::move(kept), next = size_t{0}]() mutable -> std::optional<Blocks> {
    if (next == kept->parts.size()) return std::nullopt;
    Blocks blocks;
    for (size_t size = 0; size < message_size && next < kept->parts.size(); ++next) {
      Blocks more = kept->store->get(kept->parts[next]);
      size += size_of(more);
      std::ranges::move(more, std::back_inserter(blocks));
    }
    return blocks;
  };
}

Stream concatenated(size_t count, std::function<Stream(size_t)> open) {
  return [count, open = std::move(open), next = size_t{0}, current = Stream()]() mutable -> std::optional<Blocks> {
    while (current || next < count) {
      if (!current) current = open(next++);
      if (std::optional<Blocks> blocks = current()) return blocks;
      current = nullptr;
    }
    return std::nullopt;
  };
}

}  // namespace firesteel::engine::rdd
