#pragma once

#include <atomic>
#include <optional>

#include "base/prefetch.h"
#include "base/time.h"

namespace tailrace::detail {

/// Tells the time as a recording's messages do, which may be a simulation's.
class LogClock {
 public:
  // For any thread. Relaxed, since the time is all that they pass on.

  void set(std::optional<Time> time) {
    set_.store(time.value_or(unset), std::memory_order_relaxed);
  }
  std::optional<Time> as_set() const {
    const Time time = set_.load(std::memory_order_relaxed);
    return time == unset ? std::nullopt : std::optional(time);
  }

  // For the dispatcher. Unless the clock is set, they go by the last message that has a time.

  void observe(Time log_time, Time order, bool has_own_time) {
    last_ = {log_time, order, has_own_time};
  }
  bool has_observed() const { return last_.order != 0; }

  /// For judging an age. A simulation is taken to have gone on in real time.
  Time now() const {
    if (as_set() || !last_.has_own_time) return stamp();
    return saturating_subtract(last_.log_time, std::min<Time>(last_.order - wall_clock(), 0));
  }
  /// For a record of our own, which must not stretch the span that a player shows.
  Time stamp() const {
    return as_set().value_or(last_.has_own_time ? last_.log_time : wall_clock());
  }

 private:
  static constexpr Time unset = -1;

  struct Observation {
    Time log_time = 0;
    Time order = 0;
    bool has_own_time = false;
  };

  alignas(cache_line) std::atomic<Time> set_ = unset;
  alignas(cache_line) Observation last_;
};

}  // namespace tailrace::detail
