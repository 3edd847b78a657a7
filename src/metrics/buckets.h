#pragma once

#include <span>
#include <vector>

#include "store/snapshot.h"

namespace tailrace::metrics {

struct BucketSizes {
  uint64_t rows = 200'000;  ///< About what a late row costs.
  /// Where each refresh has to compute: at the newest row, and at the ends of a range that moves.
  uint64_t rows_at_edge = 4'096;
};

/// Splits log time into ascending buckets, and gives those that may have rows in `window`. Each is
/// a power of two long and starts at a multiple of that, so most stay the same as data comes.
std::vector<TimeRange> choose_buckets(const store::TimelineIndex& chunks, TimeRange window,
                                      std::span<const Time> edges, BucketSizes sizes);

}  // namespace tailrace::metrics
