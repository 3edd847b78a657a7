#include "store/upkeep.h"

#include <algorithm>

#include "store/compaction.h"

namespace tailrace::store {

Upkeep::Upkeep(StoreSet& stores, std::shared_ptr<Residency> residency)
    : stores_(stores),
      residency_(std::move(residency)),
      inventory_(stores.hub().subscribe(std::make_shared<Inventory>(residency_),
                                        {.delivery = Delivery::immediate})) {}

Status Upkeep::run() {
  const std::scoped_lock lock(run_mutex_);
  TR_TRY(compact_due());
  return make_room();
}

Status Upkeep::compact_due() {
  std::map<std::string, std::vector<std::vector<ChunkPtr>>> by_recording;
  std::vector<Inventory::Crowd> crowds = inventory_.lock()->take_crowds();
  for (auto& [recording, chunks] : crowds) by_recording[recording].push_back(std::move(chunks));
  for (auto& entry : by_recording) {
    const auto compact_all = [&](Editor& editor) -> Status {
      for (std::vector<ChunkPtr>& chunks : entry.second) TR_TRY(compact(editor, std::move(chunks)));
      return {};
    };
    TR_TRY(stores_.change(entry.first, compact_all));
  }
  return {};
}

Status Upkeep::make_room() {
  const size_t room = residency_->budget().room_for_data();
  bool has_collected_clears = false;
  for (;;) {
    const Inventory::Bytes held = inventory_.lock()->bytes();
    if (held.total() <= room) return {};
    // Some more than it must, so that the next rows do not start it again.
    const size_t wanted = held.total() - room + room / 32;
    // Each kind has a share that it is not collected below, so that none can starve another.
    if (held.clears > room / 8 && !has_collected_clears && (may_collect_files_ || held.live > 0)) {
      has_collected_clears = true;
      TR_TRY(collect_clears(held.clears / 2));
      continue;
    }
    Inventory::Chosen chosen;
    Spare spare = Spare::state;
    if (held.remnants > room / 4 * 3) {
      chosen = inventory_.lock()->largest_remnants();
      spare = Spare::nothing;
    } else if (held.live > room / 8) {
      chosen = inventory_.lock()->oldest(/*live=*/true, std::min(wanted, held.live - room / 16));
    } else if (may_collect_files_ && held.files > room / 8) {
      chosen = inventory_.lock()->oldest(/*live=*/false, std::min(wanted, held.files - room / 16));
    } else {
      return {};  // What is left is static, or was asked for whole.
    }
    TR_TRY(collect_chunks(chosen, spare));
  }
}

Status Upkeep::collect_chunks(const Inventory::Chosen& chosen, Spare spare) {
  for (const auto& [recording, topics] : chosen) {
    std::vector<ChunkPtr> victims;
    for (const auto& [topic, chunks] : topics)
      victims.insert(victims.end(), chunks.begin(), chunks.end());
    TR_TRY(stores_.change(recording, [&](Editor& editor) {
      std::erase_if(victims, [&](const ChunkPtr& chunk) { return !editor.contains(chunk); });
      collect(editor, victims, spare);
      return Status();
    }));
  }
  return {};
}

Status Upkeep::collect_clears(size_t bytes) {
  const auto chosen = inventory_.lock()->oldest_clears(bytes);
  for (const auto& entry : chosen) {
    const std::vector<ClearPtr>& clears = entry.second;
    TR_TRY(stores_.change(entry.first, [&](Editor& editor) {
      for (const ClearPtr& clear : clears) editor.collect(clear, clears.back()->id);
      return Status();
    }));
  }
  return {};
}

size_t Upkeep::held_bytes() const { return inventory_.lock()->bytes().total(); }

void Upkeep::report(Statistics& statistics) const {
  const auto inventory = inventory_.lock();
  statistics.collected_rows = inventory->counts().collected_rows;
  statistics.dropped_rows = inventory->counts().dropped_rows;
  statistics.compactions = inventory->counts().compactions;
  statistics.unloaded_chunks = inventory->counts().unloaded_chunks;
}

}  // namespace tailrace::store
