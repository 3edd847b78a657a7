#include "log/writer_thread.h"

#include "base/errors.h"
#include "base/thread.h"

namespace tailrace::detail {
namespace {

using Clock = std::chrono::steady_clock;

timespec to_timespec(Clock::time_point point) {
  const Time nanos = std::chrono::nanoseconds(point.time_since_epoch()).count();
  return {nanos / nanos_per_second, nanos % nanos_per_second};
}

}  // namespace

WriterThread::WriterThread(Dispatcher& dispatcher, std::chrono::milliseconds flush_interval)
    : dispatcher_(dispatcher), flush_interval_(flush_interval) {
  sem_init(&wake_, 0, 0);
}

WriterThread::~WriterThread() {
  stop();
  sem_destroy(&wake_);
}

Status WriterThread::start() {
  const std::scoped_lock lock(mutex_);
  if (was_started_ || stopping_) return {};
  TR_ASSIGN(thread_, start_thread("tailrace-writer", [this] { serve(); }));
  was_started_ = true;
  return {};
}

void WriterThread::stop() {
  std::thread stopped;  // Joined without the lock, since a sink that logs calls start().
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
    stopped.swap(thread_);
  }
  sem_post(&wake_);
  if (stopped.joinable()) stopped.join();
}

void WriterThread::serve() {
  for (auto next_flush = Clock::now() + flush_interval_;;) {
    const timespec deadline = to_timespec(next_flush);
    sem_clockwait(&wake_, CLOCK_MONOTONIC, &deadline);
    if (stopping_) return;
    wake_pending_ = false;
    if (const auto now = Clock::now(); now < next_flush) {
      dispatcher_.drain();
    } else {
      next_flush = now + flush_interval_;
      dispatcher_.flush(Flush::timed);
    }
  }
}

}  // namespace tailrace::detail
