#pragma once

#include <functional>
#include <future>

#include "common/cancellation.h"

namespace firesteel::engine {

// Calls `work` with each index below `count`, on up to so many threads. After a failure no more calls begin, and the
// first failure is thrown once all have ended.
void in_parallel(size_t count, size_t threads, const std::function<void(size_t index)>& work);

template <class Result>
Result wait_for(std::future<Result>& result, const Cancellation& cancellation) {
  constexpr std::chrono::milliseconds patience(20);
  while (result.wait_for(patience) != std::future_status::ready) cancellation.throw_if_cancelled();
  return result.get();
}

}  // namespace firesteel::engine
