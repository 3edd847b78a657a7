#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <set>

#include "tailrace/status.h"

namespace tailrace::detail {

/// Tells the user what went wrong with a recording, and counts what was lost. Thread-safe.
class ErrorLog {
 public:
  using Callback = std::function<void(const Status&)>;

  explicit ErrorLog(Callback on_error);

  /// Does nothing with a status that is ok. Returns whether it is.
  bool check(const Status& status) {
    if (!status.ok()) report(status);
    return status.ok();
  }
  void report(const Status& error);
  /// The first error since the last call.
  Status take_first();
  /// Later errors go to standard error.
  void forget_callback();

  void count_drops(uint64_t count) { dropped_ += count; }
  uint64_t dropped() const { return dropped_; }

 private:
  bool is_news(const std::string& message);

  std::atomic<uint64_t> dropped_ = 0;

  std::mutex mutex_;  ///< Not held during the callback.
  std::shared_ptr<const Callback> on_error_;
  Status first_;
  std::set<std::string> told_;  ///< Since `told_since_`.
  std::chrono::steady_clock::time_point told_since_;
};

/// Takes no lock, so a forked child may call it.
void print_error(const Status& error);

}  // namespace tailrace::detail
