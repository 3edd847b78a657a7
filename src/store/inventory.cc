#include "store/inventory.h"

#include <algorithm>

#include "store/compaction.h"
#include "store/handles.h"

namespace tailrace::store {
namespace {

constexpr size_t chunks_in_a_crowd = 16;
/// Older small chunks have had their chances, and would make each try take longer.
constexpr size_t most_candidates = 8 * chunks_in_a_crowd;

/// Roughly the clear, and its entries in the indexes.
size_t bytes_of(const Clear& clear) { return 256 + clear.topic.size() + 160 * clear.times.size(); }

}  // namespace

size_t& Inventory::counter_of(const Chunk& chunk) {
  if (chunk.is_static()) return bytes_.statics;
  if (chunk.info().is_remnant) return bytes_.remnants;
  return chunk.is_live() ? bytes_.live : bytes_.files;
}

void Inventory::add(Recording& recording, const ChunkPtr& chunk, Reason reason) {
  counter_of(*chunk) += chunk->bytes();
  if (chunk->is_static()) return;
  if (chunk->info().is_remnant) {
    recording.remnants[chunk->topic()].insert(chunk);
    return;
  }
  (chunk->is_live() ? recording.live : recording.files).insert(chunk);
  if (!is_worth_compacting(*chunk)) return;
  Small& small = recording.small[chunk->info().channel.get()];
  small.chunks.insert(chunk);
  if (small.chunks.size() > most_candidates) small.chunks.erase(small.chunks.begin());
  if (reason == Reason::logged && ++small.gained >= chunks_in_a_crowd) {
    recording.crowded.insert(chunk->info().channel.get());
  }
}

void Inventory::remove(Recording& recording, const ChunkPtr& chunk, Reason reason) {
  counter_of(*chunk) -= chunk->bytes();
  if (reason == Reason::collected) counts_.collected_rows += chunk->info().row_count;
  if (reason == Reason::dropped) counts_.dropped_rows += chunk->info().row_count;
  (chunk->is_live() ? recording.live : recording.files).erase(chunk);
  if (chunk->info().is_remnant) recording.remnants[chunk->topic()].erase(chunk);
  const auto small = recording.small.find(chunk->info().channel.get());
  if (small != recording.small.end()) small->second.chunks.erase(chunk);
}

void Inventory::on_events(const EventBatch& batch) {
  Recording& recording = recordings_[batch.recording.id];
  bool compacts = false;
  for (const Event& event : batch.events) {
    const ChunkPtr& chunk = detail::Handles::unwrap(event.chunk);
    compacts |= event.reason == Reason::compacted;
    if (event.kind == EventKind::chunk_added) add(recording, chunk, event.reason);
    if (event.kind == EventKind::chunk_removed) remove(recording, chunk, event.reason);
    if (event.kind == EventKind::chunk_unloaded) ++counts_.unloaded_chunks;
    if (event.kind == EventKind::clear_added) {
      bytes_.clears += bytes_of(*event.clear);
      if (!event.clear->times.empty()) recording.clears.emplace(event.clear->id, event.clear);
    }
    if (event.kind == EventKind::clear_removed) {
      bytes_.clears -= bytes_of(*event.clear);
      recording.clears.erase(event.clear->id);
    }
  }
  if (compacts) ++counts_.compactions;
  clears_charge_.set(bytes_.clears);
  if (batch.events.back().kind == EventKind::recording_removed)
    recordings_.erase(batch.recording.id);
}

Inventory::Chosen Inventory::oldest(bool live, size_t bytes) const {
  struct Cursor {
    const std::string* recording;
    Chunks::const_iterator next;
    Chunks::const_iterator end;
  };
  std::vector<Cursor> cursors;
  for (const auto& [id, recording] : recordings_) {
    const Chunks& chunks = live ? recording.live : recording.files;
    if (!chunks.empty()) cursors.push_back({&id, chunks.begin(), chunks.end()});
  }
  Chosen chosen;
  for (size_t found = 0; found < bytes && !cursors.empty();) {
    const auto first =
        std::ranges::min_element(cursors, ByArrival(), [](const Cursor& c) { return *c.next; });
    const ChunkPtr& chunk = *first->next++;
    chosen[*first->recording][chunk->topic()].push_back(chunk);
    found += chunk->bytes();
    if (first->next == first->end) cursors.erase(first);
  }
  for (auto& [id, topics] : chosen) {
    const auto& remnants = recordings_.at(id).remnants;
    for (auto& [topic, chunks] : topics) {
      const auto found = remnants.find(topic);
      if (found != remnants.end())
        chunks.insert(chunks.end(), found->second.begin(), found->second.end());
    }
  }
  return chosen;
}

Inventory::Chosen Inventory::largest_remnants() const {
  Chosen chosen;
  size_t most = 0;
  for (const auto& [id, recording] : recordings_) {
    for (const auto& [topic, chunks] : recording.remnants) {
      size_t bytes = 0;
      for (const ChunkPtr& chunk : chunks) bytes += chunk->bytes();
      if (bytes <= most) continue;
      most = bytes;
      chosen = {{id, {{topic, {chunks.begin(), chunks.end()}}}}};
    }
  }
  return chosen;
}

std::map<std::string, std::vector<ClearPtr>> Inventory::oldest_clears(size_t bytes) const {
  // Two recordings' ids cannot be compared, so each gives the same share.
  const double share =
      static_cast<double>(bytes) / static_cast<double>(std::max<size_t>(bytes_.clears, 1));
  std::map<std::string, std::vector<ClearPtr>> chosen;
  for (const auto& [id, recording] : recordings_) {
    const auto count = static_cast<size_t>(share * static_cast<double>(recording.clears.size()));
    for (const auto& [row_id, clear] : recording.clears) {
      if (chosen[id].size() > count) break;
      chosen[id].push_back(clear);
    }
  }
  return chosen;
}

std::vector<Inventory::Crowd> Inventory::take_crowds() {
  std::vector<Crowd> crowds;
  for (auto& [id, recording] : recordings_) {
    for (const Channel* channel : std::exchange(recording.crowded, {})) {
      Small& small = recording.small[channel];
      small.gained = 0;
      crowds.push_back({id, {small.chunks.begin(), small.chunks.end()}});
    }
  }
  return crowds;
}

}  // namespace tailrace::store
