#include "engine/udf/pieces.h"

#include <algorithm>

namespace firesteel::engine {

std::vector<Piece> cut(const Piece& whole, size_t target, size_t unit) {
  std::vector<Piece> pieces = {{whole.partition, whole.first, whole.index}};
  const auto add = [&](size_t rows) -> Piece& {
    const Piece& last = pieces.back();
    if (last.rows >= target) pieces.push_back({last.partition, last.first + last.rows, last.index + last.rows});
    pieces.back().rows += rows;
    return pieces.back();
  };
  for (const size_t size : whole.group_sizes) add(size).group_sizes.push_back(size);
  if (!whole.group_sizes.empty()) return pieces;
  const size_t step = unit >= target ? unit : (target + unit - 1) / unit * unit;
  for (size_t left = whole.rows; left > 0; left -= std::min(left, step)) add(std::min(left, step));
  return pieces;
}

void Admission::admit(size_t piece, const Cancellation& cancellation, const std::function<void()>& take_worker) {
  using namespace std::chrono_literals;
  constexpr auto doubling_time = 300ms;
  std::unique_lock lock(mutex_);
  const auto start = std::chrono::steady_clock::now();
  const auto allowed = [&] {
    return tasks_ << std::min<int64_t>((std::chrono::steady_clock::now() - start) / doubling_time, 16);
  };
  while (piece >= left_ + allowed()) {
    if (has_idle_worker_()) return take_worker();  // Under the lock, or several pieces would count on one worker.
    cancellation.throw_if_cancelled();
    has_left_.wait_for(lock, 20ms);
  }
  lock.unlock();
  take_worker();
}

void Admission::leave() {
  const std::scoped_lock lock(mutex_);
  ++left_;
  has_left_.notify_all();
}

}  // namespace firesteel::engine
