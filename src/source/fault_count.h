#pragma once

#include <atomic>
#include <cstdint>

namespace tailrace::source {

/// Counts faults that each reading finds again, so that each is reported once. Thread-safe.
class FaultCount {
 public:
  /// How many of these `found` faults are new.
  uint64_t raise_to(uint64_t found) {
    uint64_t known = count_;
    while (known < found && !count_.compare_exchange_weak(known, found)) {
    }
    return known < found ? found - known : 0;
  }
  /// For what holds the same data as others: takes their faults as reported.
  void include(const FaultCount& other) { count_ += other.count_; }

 private:
  std::atomic<uint64_t> count_ = 0;
};

}  // namespace tailrace::source
