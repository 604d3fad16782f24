#include "engine/cached_rows.h"

#include <chrono>

namespace firesteel::plan {

PlanPtr CachedRows::pending() const {
  const std::scoped_lock lock(mutex_);
  return plan_;
}

CachedRows::ContentsPtr CachedRows::contents() const {
  const std::scoped_lock lock(mutex_);
  return contents_;
}

CachedRows::ContentsPtr CachedRows::fill(const std::function<Contents()>& compute, const Cancellation& cancellation) {
  std::unique_lock turn(computing_, std::defer_lock);
  while (!turn.try_lock_for(std::chrono::milliseconds(20))) cancellation.throw_if_cancelled();
  if (ContentsPtr known = contents()) return known;
  auto computed = std::make_shared<const Contents>(compute());
  PlanPtr done;  // is freed outside the lock
  const std::scoped_lock lock(mutex_);
  done.swap(plan_);
  return contents_ = std::move(computed);
}

}  // namespace firesteel::plan
