#include "engine/catalog/warehouse_lock.h"

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <system_error>
#include <thread>

#include "engine/files/paths.h"
#include "formats/io/bytes.h"
#include "runtime/hash/digest.h"

namespace firesteel::engine {
namespace {

constexpr std::chrono::milliseconds patience(5);

formats::FileError lock_error(std::string_view file) {
  return {file, std::generic_category().message(errno) + ".", false};
}

}  // namespace

WarehouseLock::WarehouseLock(const std::string& file, const Cancellation& cancellation) : cancellation_(cancellation) {
  if (is_remote(file)) {
    static std::timed_mutex remote_warehouses;
    in_process_ = std::unique_lock(remote_warehouses, std::defer_lock);
    while (!in_process_.try_lock_for(patience)) cancellation.throw_if_cancelled();
    return;
  }
  descriptor_ = ::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throw lock_error(file);
}

// A forked child may have the file open too, so closing it would not be enough.
WarehouseLock::~WarehouseLock() {
  if (descriptor_ < 0) return;
  struct flock all = {.l_type = F_UNLCK, .l_whence = SEEK_SET};
  ::fcntl(descriptor_, F_OFD_SETLK, &all);
  ::close(descriptor_);
}

void WarehouseLock::share(std::string_view name) { take(name, F_RDLCK); }

void WarehouseLock::own(std::string_view name) { take(name, F_WRLCK); }

// Each name has one byte of an empty file.
void WarehouseLock::take(std::string_view name, short kind) {
  if (descriptor_ < 0) return;
  struct flock byte = {.l_type = kind, .l_whence = SEEK_SET, .l_start = runtime::crc32(name), .l_len = 1};
  while (::fcntl(descriptor_, F_OFD_SETLK, &byte) != 0) {
    if (errno != EAGAIN && errno != EACCES) throw lock_error("the lock of the warehouse");
    cancellation_.throw_if_cancelled();
    std::this_thread::sleep_for(patience);
  }
}

}  // namespace firesteel::engine
