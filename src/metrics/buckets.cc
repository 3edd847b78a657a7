#include "metrics/buckets.h"

#include <algorithm>
#include <numeric>

namespace tailrace::metrics {
namespace {

struct Extent {
  TimeRange times;
  uint64_t rows = 0;
};

struct Chooser {
  const store::TimelineIndex& chunks;
  TimeRange window;
  std::vector<Time> edges;
  BucketSizes sizes;
  std::vector<TimeRange> buckets;

  /// Only the chunks wholly inside count: one that reaches across would be read by both halves.
  void split(TimeRange times, std::span<Extent> inside) {
    if (!times.overlaps(window)) return;
    uint64_t rows = 0;
    for (const Extent& chunk : inside) rows += chunk.rows;
    const bool is_at_edge = std::ranges::any_of(edges, [&](Time t) { return times.contains(t); });
    if (inside.size() < 2 || times.min == times.max ||
        rows <= (is_at_edge ? sizes.rows_at_edge : sizes.rows)) {
      add_unless_empty(times);
      return;
    }
    const Time middle = std::midpoint(times.min, times.max);
    for (const TimeRange half : {TimeRange{times.min, middle}, TimeRange{middle + 1, times.max}}) {
      const auto rest =
          std::ranges::partition(inside, [&](const Extent& e) { return half.contains(e.times); });
      split(half, {inside.begin(), rest.begin()});
      inside = {rest.begin(), rest.end()};
    }
  }

  void add_unless_empty(TimeRange times) {
    chunks.visit_overlapping(times.intersect(window), [&](const auto&) {
      buckets.push_back(times);
      return false;
    });
  }
};

}  // namespace

std::vector<TimeRange> choose_buckets(const store::TimelineIndex& chunks, TimeRange window,
                                      std::span<const Time> edges, BucketSizes sizes) {
  std::vector<Extent> all;
  chunks.visit_overlapping(TimeRange::all(), [&](const auto& entry) {
    all.push_back({entry.bounds, entry.value->info().row_count});
    return true;
  });
  Chooser chooser{chunks, window, {edges.begin(), edges.end()}, sizes};
  chooser.edges.push_back(chunks.bounds().max);
  chooser.split(TimeRange::all(), all);
  return std::move(chooser.buckets);
}

}  // namespace tailrace::metrics
