#include "views/tiling.h"

#include <algorithm>
#include <bit>

namespace tailrace::views {
namespace {

/// Reading this many takes about a millisecond, and a tile costs a few bytes for each of them.
constexpr uint64_t rows_worth_splitting = 16'384;
/// Loading a chunk costs something, however few rows it has.
constexpr uint64_t least_rows_of_chunk = 1024;
/// Both halves would read the chunks that reach beyond a tile, so those must not be most of it.
constexpr uint64_t most_crossing_for_each_inside = 4;

uint64_t weight_of(const store::Chunk& chunk) {
  return std::max(chunk.info().row_count, least_rows_of_chunk);
}

uint64_t weight_crossing(const store::TimelineIndex& chunks, TimeRange times) {
  uint64_t weight = 0;
  chunks.visit_overlapping({times.min, times.min}, [&](const auto& chunk) {
    if (chunk.bounds.min < times.min) weight += weight_of(*chunk.value);
    return true;
  });
  chunks.visit_overlapping({times.max, times.max}, [&](const auto& chunk) {
    if (chunk.bounds.min >= times.min && chunk.bounds.max > times.max) {
      weight += weight_of(*chunk.value);
    }
    return true;
  });
  return weight;
}

struct Showing {
  bool shows = false;

  static size_t bytes() { return 0; }
};

}  // namespace

Result<int> level_for(const SeriesQuery& query) {
  if (query.path.empty() || !std::holds_alternative<std::string>(query.path.front())) {
    return invalid_argument("the path must start with a field's name");
  }
  if (query.times.empty()) return invalid_argument("the start is after the end");
  if (query.buckets < 1 || query.buckets > max_buckets) {
    return invalid_argument("buckets must be from 1 to ", max_buckets);
  }
  const uint64_t span = static_cast<uint64_t>(query.times.max) - query.times.min;
  return std::min<int>(std::bit_width(span / query.buckets / 2), max_level);
}

std::string identity_of(cache::StoreId store, const SeriesQuery& query) {
  std::string identity = cache::spell(store, query.topic, query.timeline);
  for (const store::PathStep& step : query.path) {
    std::visit([&](const auto& part) { identity += cache::spell(step.index(), part); }, step);
  }
  return identity;
}

bool is_worth_splitting(const store::TimelineIndex& chunks, TileId id) {
  if (id.level == 0) return false;
  const TimeRange times = id.times();
  const uint64_t enough = std::max(rows_worth_splitting,
                                   weight_crossing(chunks, times) / most_crossing_for_each_inside);
  uint64_t inside = 0;
  chunks.visit_overlapping(times, [&](const auto& chunk) {
    if (times.contains(chunk.bounds)) inside += weight_of(*chunk.value);
    return inside <= enough;
  });
  return inside > enough;
}

bool is_near_head(TileId id, Time head) {
  const auto [first, last] = id.times();
  return saturating_subtract(head, last) <= saturating_subtract(last, first) / 4;
}

bool has_chunks_in(const store::TimelineIndex& chunks, TimeRange times) {
  bool has_some = false;
  chunks.visit_overlapping(times, [&](const auto& /*chunk*/) {
    has_some = true;
    return false;
  });
  return has_some;
}

Result<bool> shows_at(cache::Scope& scope, cache::StoreId store, const SeriesQuery& query,
                      Time time) {
  const auto& field = std::get<std::string>(query.path.front());
  const cache::Key key{"series clear",
                       cache::spell(store, query.topic, query.timeline, field, time)};
  const auto showing = scope.resolve<Showing>(key, [&](cache::Scope& inner) -> Result<Showing> {
    TR_ASSIGN(const auto latest,
              inner.latest_at(store, {query.topic, query.timeline, time, {&field, 1}}));
    return Showing{latest.has_value()};
  });
  // The plot hatches that span as gone, and draws what is left in it.
  if (showing.status().code() == StatusCode::collected) return true;
  TR_TRY(showing.status());
  return (*showing)->shows;
}

}  // namespace tailrace::views
