#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/lru.h"
#include "cache/history.h"
#include "cache/readers.h"
#include "cache/scope.h"
#include "tailrace/hub.h"

namespace tailrace::cache {

/// A function's answer or error, with all that it depends on.
struct Entry {
  Key key;
  Result<std::shared_ptr<const void>> value = nullptr;
  std::vector<Read> reads;
  Clock clock = 0;  ///< Of the moment that it was computed at.
  size_t bytes = 0;
  bool is_cacheable = false;
};

/// A call that is being computed. The resolver's lock guards it.
struct Flight {
  const Key key;
  const Flight* const caller;
  const Flight* awaited = nullptr;  ///< The call that it has made or joined, and needs first.
  bool is_done = false;
  bool was_abandoned = false;            ///< Its caller cancelled, or its function threw.
  std::shared_ptr<const Entry> outcome;  ///< Null if it ended with nothing for others to use.
};

/// The one cache of answers. It remembers what each function read, and frees an answer as soon as
/// an event may have changed it. Callers use it through a Scope. Thread-safe.
class Resolver {
 public:
  /// `residency` has the budget that it keeps to.
  Resolver(const Hub& hub, std::shared_ptr<store::Residency> residency);

  /// Gives a value to Scope::input(), or takes it away. A change evicts what read it.
  void set_input(const std::string& name, std::optional<std::string> value);
  /// Evicts what was used least recently, until the rest fits the budget.
  void trim();

  /// By function.
  std::map<std::string, CacheStatistics> statistics() const;
  struct Load {
    uint64_t waiters = 0;         ///< Calls that wait for an equal one now.
    uint64_t reads_examined = 0;  ///< By all events so far, which is what they cost.
  };
  Load load() const;

 private:
  friend class Scope;
  class Pilot;
  using EntryPtr = std::shared_ptr<const Entry>;
  /// Declared before the lock, it frees what was evicted after the lock is given back.
  using Graveyard = std::vector<EntryPtr>;

  std::shared_ptr<const Moment> open();
  void close(const Moment& moment);
  Result<EntryPtr> resolve(const Scope& scope, const Key& key, const Scope::Compute& compute);
  Watch watch(std::vector<Read> reads, Clock clock, std::function<void()> on_change);
  void on_events(const EventBatch& batch);

  // These need the lock.

  EntryPtr find(const Key& key, Clock clock);
  /// Null if its outcome is of no use to the scope.
  Result<EntryPtr> join(std::unique_lock<std::mutex>& lock, const Scope& scope,
                        const Flight& flight);
  void keep(const std::shared_ptr<Entry>& entry, Graveyard& graveyard);
  void advance(Moment next, std::span<const Effect> effects, Graveyard& graveyard);
  /// Returns its callback, or an empty one if it has been called.
  std::function<void()> end_watch(const Entry& watch);
  void make_room(Graveyard& graveyard);
  void evict(const Key& key, Cause cause, Graveyard& graveyard);

  const std::shared_ptr<store::Residency> residency_;
  mutable std::mutex mutex_;
  std::condition_variable_any flight_ended_;
  std::shared_ptr<const Moment> now_ = std::make_shared<const Moment>();
  History history_;
  Lru<Key, EntryPtr> entries_;
  Readers readers_;
  /// A watch is an entry with no value, which calls back instead of being evicted.
  Readers watchers_;
  std::map<const Entry*, std::function<void()>> callbacks_;
  std::map<Key, std::shared_ptr<Flight>> flights_;
  store::Budget::Charge charge_{residency_->budget(), store::Use::answers};
  std::map<std::string_view, CacheStatistics> statistics_;
  uint64_t waiters_ = 0;
  uint64_t reads_examined_ = 0;
  AnySubscription subscription_;  ///< Last, so that it ends first.
};

}  // namespace tailrace::cache
