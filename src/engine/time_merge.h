#pragma once

#include <functional>
#include <vector>

#include "engine/rank_sorter.h"
#include "store/chunk.h"

namespace tailrace::engine {

/// Holds the log time of each of the chunk's rows. A static row has one too.
TimeRange log_times_of(const store::Chunk& chunk);

/// Of the chunks that are not static.
template <typename ChunkPtr>
TimeRange log_times_of(const std::vector<ChunkPtr>& chunks) {
  TimeRange times;
  for (const ChunkPtr& chunk : chunks) {
    if (!chunk->is_static()) times.include(log_times_of(*chunk));
  }
  return times;
}

/// Adds an item to the sorter for each row of the chunk that is wanted, with its rank on log_time.
using MakeItems = std::function<Status(const store::ChunkPtr&, RankSorter&)>;

/// Gives `take` the items of all the chunks by ascending rank. Each chunk is asked once, as late as
/// its bounds allow, and memory is bounded however many of them overlap. Other threads load the
/// blocks that are about to be needed.
Status merge_by_time(std::vector<store::ChunkPtr> chunks, const MakeItems& make_items,
                     const RankSorter::Take& take);

}  // namespace tailrace::engine
