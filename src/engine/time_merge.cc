#include "engine/time_merge.h"

#include <algorithm>
#include <atomic>
#include <unordered_set>

#include "engine/read_ahead.h"
#include "source/message_chunk.h"

namespace tailrace::engine {
namespace {

Time start_of(const store::ChunkPtr& chunk) { return log_times_of(*chunk).min; }

const source::Block& block_of(const store::ChunkPtr& chunk) {
  return static_cast<const source::MessageChunk&>(*chunk).block();
}

/// Sorts the chunks by their first log time, and returns the first of each block of messages.
std::vector<store::ChunkPtr> first_of_each_block(std::vector<store::ChunkPtr>& chunks) {
  std::ranges::stable_sort(chunks, {}, start_of);
  std::vector<store::ChunkPtr> firsts;
  std::unordered_set<const source::Block*> seen;
  for (const store::ChunkPtr& chunk : chunks) {
    const auto* messages = dynamic_cast<const source::MessageChunk*>(chunk.get());
    if (messages != nullptr && seen.insert(&messages->block()).second) firsts.push_back(chunk);
  }
  return firsts;
}

}  // namespace

TimeRange log_times_of(const store::Chunk& chunk) {
  const auto& row = chunk.info().static_row;
  return row ? TimeRange{row->logged_at, row->logged_at} : chunk.bounds(log_time_timeline);
}

Status merge_by_time(std::vector<store::ChunkPtr> chunks, const MakeItems& make_items,
                     const RankSorter::Take& take) {
  constexpr size_t budget_bytes = size_t{32} << 20;
  std::vector<store::ChunkPtr> firsts = first_of_each_block(chunks);
  std::atomic<bool> cache_has_room = true;
  const auto size_of = [&](size_t index) { return block_of(firsts[index]).loaded_size(); };
  // Each is loaded for whoever is about to ask for it. A failure is left for them to meet.
  ReadAhead<void> ahead(firsts.size(), size_of, [&](size_t index) {
    if (!cache_has_room) return;
    const source::Block& block = block_of(firsts[index]);
    std::ignore = block.load(store::Keep::yes);
    // Or else each block would be loaded twice.
    if (!block.is_loaded()) cache_has_room = false;
  });
  RankSorter sorter(budget_bytes);
  auto next_first = firsts.begin();
  for (store::ChunkPtr& chunk : chunks) {
    TR_TRY(sorter.take_before(start_of(chunk), take));
    if (next_first != firsts.end() && *next_first == chunk) {
      ahead.next();
      (next_first++)->reset();
    }
    TR_TRY(make_items(chunk, sorter));
    chunk.reset();
  }
  return sorter.take_before(std::nullopt, take);
}

}  // namespace tailrace::engine
