#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "store/editor.h"
#include "store/store.h"
#include "tailrace/hub.h"

namespace tailrace::store {

/// The stores of one database, one for each recording, as members of a hub. Changes take turns, and
/// no query waits for one. Thread-safe.
class StoreSet {
 public:
  explicit StoreSet(const Hub& hub = Hub());
  StoreSet(const StoreSet&) = delete;
  StoreSet& operator=(const StoreSet&) = delete;
  ~StoreSet() { std::ignore = close(); }

  /// Limited to these stores.
  const Hub& hub() const { return hub_; }
  /// By the recording's id.
  std::vector<SnapshotPtr> snapshots() const;

  // A change returns once every immediate subscriber has heard of it. It fails, and then changes
  // nothing, after close() and on a thread that holds up such a subscriber.

  /// Creates the recording's store if need be.
  Status apply(const Update& update);
  /// Publishes what `edit` does to an existing store, as one batch, unless it fails.
  Status change(const std::string& recording_id, const std::function<Status(Editor&)>& edit);
  Status close();

  /// Fails where a change from this thread would.
  static Status check_may_change();

 private:
  Status commit(const std::shared_ptr<Store>& store, const std::function<Status(Editor&)>& edit);

  const uint64_t group_ = next_serial();
  const Hub hub_;
  std::mutex change_mutex_;
  std::map<std::string, std::shared_ptr<Store>> stores_;
  bool is_closed_ = false;
};

}  // namespace tailrace::store
