#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace tailrace::detail {

/// Runs slow tasks in order, on a thread of its own. For one caller at a time.
class BackgroundQueue {
 public:
  BackgroundQueue() = default;
  BackgroundQueue(const BackgroundQueue&) = delete;
  BackgroundQueue& operator=(const BackgroundQueue&) = delete;
  /// Finishes the tasks.
  ~BackgroundQueue();

  /// Waits while many tasks are ahead. If no thread can be had, it runs the task itself.
  void post(std::function<void()> task);
  bool is_idle();
  void wait_until_idle();

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;  ///< The first stays while it runs.
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace tailrace::detail
