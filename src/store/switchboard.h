#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "store/mailbox.h"
#include "store/store.h"

namespace tailrace::store {

/// What a Hub stands for: its stores and its mailboxes. Thread-safe.
class Switchboard : public std::enable_shared_from_this<Switchboard> {
 public:
  /// Makes `next` the store's snapshot, and tells the subscribers. The store joins with its first
  /// event and leaves with its last. The calls for one store must not overlap.
  void publish(const std::shared_ptr<Store>& store, SnapshotPtr next, std::vector<Event> events);

  // A `group` of 0 stands for all.

  std::shared_ptr<Mailbox> subscribe(std::shared_ptr<Subscriber> subscriber,
                                     const SubscribeOptions& options, uint64_t group);
  void feed(const EventBatch& batch, uint64_t group);
  std::vector<StorePtr> stores(uint64_t group) const;
  std::vector<SubscriberStatistics> statistics(uint64_t group) const;

 private:
  std::vector<EventBatch> replay_all(uint64_t group, const std::function<void()>& meanwhile) const;
  /// Posts to the queued mailboxes, and returns the immediate ones. Needs the lock.
  std::vector<std::shared_ptr<Mailbox>> post(const BatchPtr& batch, uint64_t group);

  /// Covers a snapshot's publication and a mailbox's joining, so that each change is either in a
  /// replay or comes after it. No subscriber runs under it.
  mutable std::recursive_mutex mutex_;
  std::vector<StorePtr> stores_;
  /// Those of a group first, so that a database's own cache hears before anyone who may query it.
  std::vector<std::shared_ptr<Mailbox>> mailboxes_;
};

}  // namespace tailrace::store
