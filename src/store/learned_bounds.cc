#include "store/learned_bounds.h"

#include <algorithm>

namespace tailrace::store {

LearnedBounds::Ends* LearnedBounds::find(const Chunk& chunk, std::string_view timeline) {
  const auto* learned = dynamic_cast<const LearnedBounds*>(&chunk);
  const size_t index = std::ranges::find(built_in_timelines, timeline) - built_in_timelines.begin();
  return learned && index < built_in_timelines.size() ? &learned->ends_.at(index) : nullptr;
}

void LearnedBounds::note(const Chunk& chunk, std::string_view timeline, const TimeOrder& order) {
  // Rows that a damaged file withheld may be back at the next load.
  if (order.chunk_rows() != chunk.info().row_count) return;
  Ends* ends = find(chunk, timeline);
  if (ends == nullptr) return;
  const TimeRange bounds = order.bounds();
  ends->min = bounds.min;
  ends->max = bounds.max;
}

TimeRange LearnedBounds::of(const Chunk& chunk, std::string_view timeline) {
  const TimeRange declared = chunk.bounds(timeline);
  const Ends* ends = declared == TimeRange::all() ? find(chunk, timeline) : nullptr;
  return ends ? TimeRange{ends->min, ends->max} : declared;
}

}  // namespace tailrace::store
