#include "log/background.h"

#include "base/thread.h"

namespace tailrace::detail {
namespace {

constexpr size_t max_waiting_tasks = 16;

}  // namespace

BackgroundQueue::~BackgroundQueue() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void BackgroundQueue::post(std::function<void()> task) {
  if (!thread_.joinable()) {
    Result<std::thread> started = start_thread("tailrace-files", [this] { serve(); });
    if (!started.ok()) {
      task();
      return;
    }
    thread_ = *std::move(started);
  }
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return tasks_.size() < max_waiting_tasks; });
  tasks_.push_back(std::move(task));
  changed_.notify_all();
}

bool BackgroundQueue::is_idle() {
  const std::scoped_lock lock(mutex_);
  return tasks_.empty();
}

void BackgroundQueue::wait_until_idle() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return tasks_.empty(); });
}

void BackgroundQueue::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    std::function<void()> task = std::move(tasks_.front());
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
    tasks_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace tailrace::detail
