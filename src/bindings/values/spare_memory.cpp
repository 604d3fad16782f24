#include <Python.h>
#include <malloc.h>

#include <array>
#include <mutex>

#include "bindings/values/values.h"

namespace firesteel::values {
namespace {

constexpr size_t arena_size = size_t{1} << 20;
constexpr int most_spare_bytes = 16 << 20;

// The arenas of CPython's allocator for small objects.
class SpareArenas {
 public:
  SpareArenas() { PyObject_GetArenaAllocator(&system_); }

  void* take(size_t size) {
    const std::scoped_lock lock(mutex_);
    return count_ > 0 && size == arena_size ? arenas_.at(--count_) : system_.alloc(system_.ctx, size);
  }

  void give_back(void* arena, size_t size) {
    const std::scoped_lock lock(mutex_);
    if (size != arena_size || count_ == arenas_.size()) return system_.free(system_.ctx, arena, size);
    arenas_.at(count_++) = arena;
  }

 private:
  PyObjectArenaAllocator system_{};
  std::mutex mutex_;
  std::array<void*, most_spare_bytes / arena_size> arenas_{};
  size_t count_ = 0;
};

}  // namespace

void keep_spare_memory() {
  static SpareArenas spare;
  PyObjectArenaAllocator allocator{nullptr, [](void* /*context*/, size_t size) { return spare.take(size); },
                                   [](void* /*context*/, void* arena, size_t size) { spare.give_back(arena, size); }};
  PyObject_SetArenaAllocator(&allocator);
  mallopt(M_MMAP_THRESHOLD, most_spare_bytes);
  mallopt(M_TRIM_THRESHOLD, 2 * most_spare_bytes);
}

}  // namespace firesteel::values
