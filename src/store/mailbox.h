#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "tailrace/hub.h"

namespace tailrace::store {

using BatchPtr = std::shared_ptr<const EventBatch>;

/// Brings batches to one subscriber, one at a time. Thread-safe.
class Mailbox : public std::enable_shared_from_this<Mailbox> {
 public:
  /// Gives the present content as batches. At the moment that those are of, it calls its argument.
  using Replay = std::function<std::vector<EventBatch>(const std::function<void()>&)>;

  /// It hears of the stores of `group`, or of all if that is 0.
  Mailbox(std::shared_ptr<Subscriber> subscriber, SubscribeOptions options, uint64_t group,
          Replay replay);

  bool hears(uint64_t group) const { return group_ == 0 || group_ == group; }
  uint64_t group() const { return group_; }
  bool is_immediate() const { return options_.delivery == Delivery::immediate; }
  bool has_ended() const;

  /// Calls `join`, from which on batches are posted or delivered, with the replay before them.
  void start(const std::function<void()>& join);
  /// Queues the batch. It neither waits nor calls the subscriber.
  void post(const BatchPtr& batch);
  /// Calls the subscriber now.
  void deliver(const EventBatch& batch);

  // As AnySubscription's.
  void wait();
  void end();
  void pause();
  void resume();
  SubscriberStatistics statistics() const;

  /// Whether a change from this thread could wait for itself: it runs an immediate subscriber, or
  /// has paused one.
  static bool holds_up_changes();

 private:
  /// The thread of a queued subscriber, which starts with `content`.
  void serve(std::vector<EventBatch> content);
  /// Delivers a reset and the present content. Returns how many posted batches that stands for.
  uint64_t catch_up();
  void report(const std::string& what);
  bool is_held_by_this_thread() const { return holder_ == std::this_thread::get_id(); }

  const std::string name_;
  const SubscribeOptions options_;
  const uint64_t group_;
  const Replay replay_;

  std::recursive_mutex turn_;  ///< Held while the subscriber runs or is paused.
  std::atomic<std::thread::id> holder_;
  int depth_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<Subscriber> subscriber_;  ///< Null once it has ended.
  std::deque<BatchPtr> queue_;
  bool is_behind_ = false;  ///< The queue overflowed, and takes nothing until the next replay.
  uint64_t posted_ = 1;     ///< Batches so far. The first stands for what it starts with.
  uint64_t heard_ = 0;      ///< How many of those the subscriber is done with.
  SubscriberStatistics statistics_;
  std::thread thread_;
};

}  // namespace tailrace::store
