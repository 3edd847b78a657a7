#pragma once

#include <algorithm>
#include <atomic>

#include "base/time.h"

namespace tailrace::detail {

/// Numbers a writer's log calls as they happen, across threads. The number is the wall clock unless
/// that stood still or went back. So it compares with other writers' numbers, and most rows need
/// not store it: it equals their log time.
class CallOrder {
 public:
  Time next(Time now) {
    Time last = last_.load(std::memory_order_relaxed);
    Time order = 0;
    // Release, so that whoever sees a number also sees the channels and lanes registered before it.
    do {
      order = std::max(now, last + 1);
    } while (!last_.compare_exchange_weak(last, order, std::memory_order_release,
                                          std::memory_order_relaxed));
    return order;
  }

  /// No call that has returned has a greater number.
  Time last() const { return last_.load(std::memory_order_acquire); }

 private:
  alignas(64) std::atomic<Time> last_ =
      0;  ///< Each call writes it, so it has a cache line to itself.
};

}  // namespace tailrace::detail
