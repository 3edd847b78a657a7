#include "log/background.h"

#include <pthread.h>

#include <csignal>
#include <system_error>

#include "base/errors.h"

namespace tailrace::detail {
namespace {

constexpr size_t max_waiting_tasks = 16;

}  // namespace

Result<std::thread> start_thread(const char* name, std::function<void()> body) {
  sigset_t blocked;
  sigfillset(&blocked);
  // A fault in a sink must still reach the host's crash handler.
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigdelset(&blocked, fault);
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  auto started = [&]() -> Result<std::thread> {
    try {
      return std::thread(std::move(body));
    } catch (const std::system_error& error) {
      return Status(StatusCode::io_error, concat("cannot start a thread: ", error.what()));
    }
  }();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (started.ok()) pthread_setname_np(started->native_handle(), name);
  return started;
}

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
