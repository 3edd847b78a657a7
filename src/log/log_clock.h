#pragma once

#include "base/time.h"

namespace tailrace::detail {

/// Tells the time as a recording's messages do, which may be a simulation's.
class LogClock {
 public:
  /// Takes note of a message that has a time.
  void observe(Time log_time, Time order, bool has_own_time) {
    is_simulated_ = has_own_time;
    log_time_ = log_time;
    order_ = order;
  }

  /// For judging an age. A simulation is taken to have gone on in real time.
  Time now() const {
    if (!is_simulated_) return wall_clock();
    return saturating_subtract(log_time_, std::min<Time>(order_ - wall_clock(), 0));
  }
  /// For a record of our own, which must not stretch the span that a player shows.
  Time stamp() const { return is_simulated_ ? log_time_ : wall_clock(); }

 private:
  bool is_simulated_ = false;
  Time log_time_ = 0;
  Time order_ = 0;
};

}  // namespace tailrace::detail
