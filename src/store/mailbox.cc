#include "store/mailbox.h"

#include <cxxabi.h>

#include <cstdio>
#include <utility>

#include "base/errors.h"
#include "base/hold_up.h"

namespace tailrace::store {
namespace {

constexpr size_t default_backlog_bytes = size_t{64} << 20;

/// What a queued batch keeps in memory that the store does not.
size_t weight_of(const EventBatch& batch) {
  size_t bytes = sizeof batch + batch.events.size() * sizeof(Event);
  for (const Event& event : batch.events) {
    // A closed store needs no room for anything else.
    if (event.kind == EventKind::chunk_removed && event.chunk && event.reason != Reason::closed)
      bytes += event.chunk.bytes();
  }
  return bytes;
}

}  // namespace

Mailbox::Mailbox(std::shared_ptr<Subscriber> subscriber, SubscribeOptions options, uint64_t group,
                 Replay replay)
    : name_(subscriber->name()),
      options_(std::move(options)),
      group_(group),
      replay_(std::move(replay)),
      subscriber_(std::move(subscriber)),
      statistics_{name_} {}

bool Mailbox::holds_up_changes() { return held_up_subscribers > 0; }

void Mailbox::pause() {
  turn_.lock();
  if (depth_++ == 0) holder_ = std::this_thread::get_id();
  if (is_immediate()) ++held_up_subscribers;
}

void Mailbox::resume() {
  if (is_immediate()) --held_up_subscribers;
  if (--depth_ == 0) holder_ = std::thread::id();
  turn_.unlock();
}

void Mailbox::start(const std::function<void()>& join) {
  pause();
  std::vector<EventBatch> content;
  if (options_.replay) {
    content = replay_(join);
  } else {
    join();
  }
  if (is_immediate()) {
    for (const EventBatch& batch : content) deliver(batch);
  } else {
    const std::scoped_lock lock(mutex_);
    thread_ = std::thread([self = shared_from_this(), content = std::move(content)]() mutable {
      self->serve(std::move(content));
    });
  }
  resume();
}

void Mailbox::post(const BatchPtr& batch) {
  const size_t weight = weight_of(*batch);
  const std::scoped_lock lock(mutex_);
  if (!subscriber_) return;
  ++posted_;
  const size_t room = options_.backlog_bytes.value_or(default_backlog_bytes);
  // One large batch, such as a drop, does not cost a subscriber that is only just behind its queue.
  if (statistics_.backlog_bytes > room && queue_.size() > 1) {
    for (const BatchPtr& missed : queue_) statistics_.missed_events += missed->events.size();
    queue_.clear();
    statistics_.backlog_bytes = 0;
    is_behind_ = true;
  }
  if (is_behind_) {
    statistics_.missed_events += batch->events.size();
  } else {
    queue_.push_back(batch);
    statistics_.backlog_bytes += weight;
  }
  changed_.notify_all();
}

void Mailbox::serve(std::vector<EventBatch> content) {
  for (EventBatch& batch : content) deliver(std::exchange(batch, {}));
  std::unique_lock lock(mutex_);
  for (uint64_t done = 1;;) {
    heard_ = done;
    changed_.notify_all();
    changed_.wait(lock, [this] { return !subscriber_ || is_behind_ || !queue_.empty(); });
    if (!subscriber_) return;
    if (is_behind_) {
      lock.unlock();
      done = catch_up();
    } else {
      const BatchPtr batch = std::move(queue_.front());
      queue_.pop_front();
      statistics_.backlog_bytes -= weight_of(*batch);
      lock.unlock();
      deliver(*batch);
      ++done;
    }
    lock.lock();
  }
}

uint64_t Mailbox::catch_up() {
  uint64_t covered = 0;
  std::vector<EventBatch> content = replay_([&] {
    const std::scoped_lock lock(mutex_);
    is_behind_ = false;
    covered = posted_;
  });
  deliver({.events = {{.kind = EventKind::reset, .reason = Reason::replayed}}});
  for (EventBatch& batch : content) deliver(std::exchange(batch, {}));
  return covered;
}

void Mailbox::deliver(const EventBatch& batch) {
  pause();
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Subscriber> subscriber = subscriber_;
  if (subscriber) statistics_.events += batch.events.size();
  lock.unlock();
  std::optional<std::string> failure;
  try {
    if (subscriber) subscriber->on_events(batch);
  } catch (const std::exception& error) {
    failure = error.what();
  } catch (const __cxxabiv1::__forced_unwind&) {
    resume();
    throw;  // The thread is being ended, as Python does at its exit.
  } catch (...) {
    failure = "an exception that is no std::exception";
  }
  if (failure) report(*failure);
  resume();
}

void Mailbox::report(const std::string& what) {
  const Status error =
      invalid_argument("the subscriber \"", printable(name_), "\" failed: ", printable(what));
  std::unique_lock lock(mutex_);
  const bool is_first = statistics_.errors++ == 0;
  lock.unlock();
  if (!options_.on_error) {
    if (is_first)
      std::ignore = std::fputs(concat("tailrace: ", error.message(), '\n').c_str(), stderr);
    return;
  }
  try {
    options_.on_error(error);
  } catch (const __cxxabiv1::__forced_unwind&) {
    resume();
    throw;         // As in deliver(), which does not get to resume.
  } catch (...) {  // NOLINT(bugprone-empty-catch): nobody is left to tell.
  }
}

void Mailbox::wait() {
  if (is_held_by_this_thread()) return;
  std::unique_lock lock(mutex_);
  if (thread_.get_id() == std::this_thread::get_id()) return;
  changed_.wait(lock, [this, wanted = posted_] {
    return !subscriber_ || is_immediate() || heard_ >= wanted;
  });
}

bool Mailbox::has_ended() const {
  const std::scoped_lock lock(mutex_);
  return !subscriber_;
}

void Mailbox::end() {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Subscriber> subscriber = std::exchange(subscriber_, nullptr);
  const std::deque<BatchPtr> discarded = std::exchange(queue_, {});
  statistics_.backlog_bytes = 0;
  std::thread thread = std::move(thread_);
  changed_.notify_all();
  lock.unlock();

  // The thread holds the mailbox, so it can safely finish by itself.
  if (thread.joinable()) {
    const bool would_wait_for_itself =
        is_held_by_this_thread() || thread.get_id() == std::this_thread::get_id();
    would_wait_for_itself ? thread.detach() : thread.join();
  }
  pause();
  resume();
}

SubscriberStatistics Mailbox::statistics() const {
  const std::scoped_lock lock(mutex_);
  return statistics_;
}

}  // namespace tailrace::store
