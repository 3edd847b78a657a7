#include "engine/time_merge.h"

#include <algorithm>

namespace tailrace::engine {

TimeRange log_times_of(const store::Chunk& chunk) {
  const auto& row = chunk.info().static_row;
  return row ? TimeRange{row->logged_at, row->logged_at} : chunk.bounds(log_time_timeline);
}

Status merge_by_time(std::vector<store::ChunkPtr> chunks, const MakeItems& make_items,
                     const RankSorter::Take& take) {
  constexpr size_t budget_bytes = size_t{32} << 20;
  const auto start_of = [](const store::ChunkPtr& chunk) { return log_times_of(*chunk).min; };
  std::ranges::stable_sort(chunks, {}, start_of);
  RankSorter sorter(budget_bytes);
  for (store::ChunkPtr& chunk : chunks) {
    TR_TRY(sorter.take_before(start_of(chunk), take));
    TR_TRY(make_items(chunk, sorter));
    chunk.reset();
  }
  return sorter.take_before(std::nullopt, take);
}

}  // namespace tailrace::engine
