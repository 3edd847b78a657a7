#pragma once

#include <semaphore.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "log/dispatcher.h"

namespace tailrace::detail {

/// Runs the dispatcher: a flush on each interval, and a drain when asked to. When there has long
/// been nothing to do, it dozes, and flushes only once a second. Thread-safe.
class WriterThread {
 public:
  WriterThread(Dispatcher& dispatcher, std::chrono::milliseconds flush_interval);
  WriterThread(const WriterThread&) = delete;
  WriterThread& operator=(const WriterThread&) = delete;
  ~WriterThread();

  /// Does nothing if it has been started, or stopped.
  Status start();
  bool was_started() const { return was_started_; }
  void stop();

  bool is_dozing() const { return is_dozing_.load(std::memory_order_relaxed); }
  /// For whoever gives it something to flush.
  void end_doze() {
    if (is_dozing()) wake();
  }
  void wake() {
    // A wake-up that is missed costs no more than a flush interval.
    if (!wake_pending_.load(std::memory_order_relaxed) && !wake_pending_.exchange(true)) {
      sem_post(&wake_);
    }
  }

 private:
  void serve();

  Dispatcher& dispatcher_;
  const std::chrono::milliseconds flush_interval_;

  std::atomic<bool> is_dozing_ = false;

  alignas(
      cache_line) sem_t wake_{};  ///< Unlike a condition variable, it is signalled without a lock.
  std::atomic<bool> wake_pending_ = false;
  std::atomic<bool> was_started_ = false;
  std::atomic<bool> stopping_ = false;

  std::mutex mutex_;
  std::thread thread_;
};

}  // namespace tailrace::detail
