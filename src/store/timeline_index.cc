#include "store/timeline_index.h"

#include <algorithm>

namespace tailrace::store {

std::vector<TimelineIndex::Entry>::const_iterator TimelineIndex::first_after(Time time) const {
  return std::ranges::upper_bound(entries_, time, {}, [](const Entry& e) { return e.bounds.min; });
}

void TimelineIndex::insert(ChunkPtr chunk, TimeRange bounds) {
  auto entry = entries_.insert(first_after(bounds.min), {bounds, bounds.max, std::move(chunk)});
  if (entry != entries_.begin()) entry->reach = std::max(bounds.max, std::prev(entry)->reach);
  for (++entry; entry != entries_.end() && entry->reach < bounds.max; ++entry) {
    entry->reach = bounds.max;
  }
}

std::vector<ChunkPtr> TimelineIndex::overlapping(TimeRange range) const {
  std::vector<ChunkPtr> chunks;
  const auto end = first_after(range.max);
  for (auto entry = std::ranges::lower_bound(entries_, range.min, {}, &Entry::reach); entry < end;
       ++entry) {
    if (entry->bounds.overlaps(range)) chunks.push_back(entry->chunk);
  }
  return chunks;
}

TimelineIndex::Recent TimelineIndex::recent(Time time, size_t count) const {
  Recent recent;
  auto entry = first_after(time);
  while (entry != entries_.begin() && recent.chunks.size() < count) {
    recent.chunks.push_back((--entry)->chunk);
  }
  if (entry != entries_.begin()) recent.others_reach = std::prev(entry)->reach;
  return recent;
}

}  // namespace tailrace::store
