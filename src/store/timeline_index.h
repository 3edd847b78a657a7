#pragma once

#include <optional>
#include <vector>

#include "store/chunk.h"

namespace tailrace::store {

/// Finds one topic's chunks by their bounds on one timeline. Chunks may overlap in any way.
class TimelineIndex {
 public:
  /// Constant time for a chunk that starts after all the others.
  void insert(ChunkPtr chunk, TimeRange bounds);

  /// By ascending start.
  std::vector<ChunkPtr> overlapping(TimeRange range) const;

  struct Recent {
    std::vector<ChunkPtr> chunks;
    std::optional<Time>
        others_reach;  ///< No earlier chunk has a later row. Nothing if none is left.
  };
  /// The last `count` of the chunks that start at or before `time`.
  Recent recent(Time time, size_t count) const;

 private:
  struct Entry {
    TimeRange bounds;
    Time reach;  ///< The greatest bounds.max up to here. It ascends, and so can be searched.
    ChunkPtr chunk;
  };

  std::vector<Entry>::const_iterator first_after(Time time) const;

  std::vector<Entry> entries_;  ///< By ascending bounds.min.
};

}  // namespace tailrace::store
