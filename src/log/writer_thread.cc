#include "log/writer_thread.h"

#include "base/errors.h"
#include "base/thread.h"

namespace tailrace::detail {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds doze_after{2};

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
  auto last_busy = Clock::now();
  for (auto next_flush = last_busy + flush_interval_;;) {
    const timespec deadline = to_timespec(next_flush);
    sem_clockwait(&wake_, CLOCK_MONOTONIC, &deadline);
    if (stopping_) return;
    const auto now = Clock::now();
    if (wake_pending_.exchange(false) && is_dozing()) {
      is_dozing_ = false;
      last_busy = now;
      next_flush = std::min(next_flush, now + flush_interval_);
    }
    if (now < next_flush) {
      dispatcher_.drain();
      continue;
    }
    if (dispatcher_.tick()) last_busy = now;
    // It says so one flush ahead, which takes what came from a caller that had not heard yet.
    const bool was_dozing = is_dozing();
    const bool may_doze = now - last_busy >= doze_after;
    if (may_doze != was_dozing) is_dozing_ = may_doze;
    next_flush =
        now + (was_dozing && may_doze ? std::max(flush_interval_, doze_interval) : flush_interval_);
  }
}

}  // namespace tailrace::detail
