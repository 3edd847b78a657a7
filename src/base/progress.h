#pragma once

#include <atomic>
#include <cstdint>

namespace tailrace {

/// How far long work has come, for another thread to show.
struct Progress {
  /// `what` is a literal, such as "Reading".
  void begin(const char* what, uint64_t amount = 0) {
    done = 0;
    total = amount;
    activity = what;
  }

  std::atomic<const char*> activity = "";
  std::atomic<uint64_t> done = 0;
  std::atomic<uint64_t> total = 0;
};

}  // namespace tailrace
