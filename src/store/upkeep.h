#pragma once

#include <mutex>

#include "store/collection.h"
#include "store/inventory.h"
#include "store/store_set.h"

namespace tailrace::store {

/// Compacts a set's small live chunks, and collects its oldest data when the budget has no room for
/// it. It learns what there is as any subscriber does. Thread-safe.
class Upkeep {
 public:
  /// Before the stores have any data.
  Upkeep(StoreSet& stores, std::shared_ptr<Residency> residency);

  /// Lets it collect the index of rows in files too, once that alone is too large. For sources that
  /// have no end.
  void let_collect_files() { may_collect_files_ = true; }

  /// Does what is due. Call it after adding data, on the same thread, so that a source cannot
  /// outrun it.
  Status run();

  /// The memory of the chunks and clears that the stores have. The budget's figure also has those
  /// that were removed, and that a query or a subscriber still holds.
  size_t held_bytes() const;
  /// Fills in its counts.
  void report(Statistics& statistics) const;

 private:
  Status compact_due();
  Status make_room();
  Status collect_chunks(const Inventory::Chosen& chosen, Spare spare);
  Status collect_clears(size_t bytes);

  StoreSet& stores_;
  const std::shared_ptr<Residency> residency_;
  std::atomic<bool> may_collect_files_ = false;
  std::mutex run_mutex_;
  Subscription<Inventory> inventory_;
};

}  // namespace tailrace::store
