#pragma once

#include <array>

#include "cache/scope.h"
#include "views/series_query.h"

/// Where the tiles of a Pyramid lie, and which of them are worth making.
namespace tailrace::views {

inline constexpr int tile_bits = 9;
inline constexpr size_t buckets_in_tile = size_t{1} << tile_bits;
inline constexpr int max_level = 63 - tile_bits;

/// A run of buckets that are each 2^level long. Tiles do not move with the view, so panning reuses
/// them, and new rows change only the tiles that they fall in.
struct TileId {
  int level = 0;
  int64_t index = 0;

  static TileId holding(Time time, int level) { return {level, time >> (level + tile_bits)}; }

  TimeRange times() const {
    const int shift = level + tile_bits;
    const Time start = index << shift;
    return {start, start + static_cast<Time>((uint64_t{1} << shift) - 1)};
  }
  std::array<TileId, 2> halves() const {
    return {{{level - 1, 2 * index}, {level - 1, 2 * index + 1}}};
  }
};

/// The level whose buckets are from half a pixel to a pixel wide. Fails if the query is wrong.
Result<int> level_for(const SeriesQuery& query);

/// Tells the query's field and timeline from all others.
std::string identity_of(cache::StoreId store, const SeriesQuery& query);

/// Whether the tile is better merged from its halves than read from its rows.
bool is_worth_splitting(const store::TimelineIndex& chunks, TileId id);

/// Whether the tile reaches the newest row's time, `head`, or ends just before.
/// Such tiles are always split, which takes two a level and at times four: the head changes all the
/// time, and a tile's last rows mostly come together with some that are past it.
bool is_near_head(TileId id, Time head);

bool has_chunks_in(const store::TimelineIndex& chunks, TimeRange times);

/// Whether latest-at gives the query's field a row at `time`. Unlike a range, it knows whether a
/// clear came before or after a row of the same time, and that a static clear hides a static row.
Result<bool> shows_at(cache::Scope& scope, cache::StoreId store, const SeriesQuery& query,
                      Time time);

}  // namespace tailrace::views
