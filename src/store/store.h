#pragma once

#include <memory>
#include <mutex>

#include "store/snapshot.h"

namespace tailrace::store {

/// One recording's newest snapshot. Thread-safe.
class Store {
 public:
  /// `group` stands for the set of stores that it belongs to.
  Store(std::string recording_id, uint64_t group)
      : group_(group),
        current_(std::make_shared<const Snapshot>(id_, RecordingInfo{std::move(recording_id)})) {}

  uint64_t id() const { return id_; }
  uint64_t group() const { return group_; }

  SnapshotPtr snapshot() const {
    const std::scoped_lock lock(mutex_);
    return current_;
  }
  /// Returns the one before, so that the caller chooses where it is freed.
  SnapshotPtr exchange(SnapshotPtr next) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(current_, std::move(next));
  }

 private:
  const uint64_t id_ = next_serial();
  const uint64_t group_;
  mutable std::mutex mutex_;
  SnapshotPtr current_;
};

using StorePtr = std::shared_ptr<const Store>;

/// The snapshot's content as events with the reason `replayed`.
EventBatch replay(const StorePtr& store, const Snapshot& snapshot);

}  // namespace tailrace::store
