#pragma once

#include <arrow/array/data.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "views/room.h"
#include "views/tiling.h"

namespace tailrace::views {

/// The buckets of one tile, while they are being filled.
template <typename Bucket>
class TileBuilder {
 public:
  explicit TileBuilder(int level) : level_(level) {}

  /// Times outside the tile wrap around.
  Bucket& at(Time time) { return slots_[(time >> level_) & (buckets_in_tile - 1)]; }

  std::vector<Bucket> finish() && {
    std::erase_if(slots_, [](const Bucket& bucket) { return bucket.times().empty(); });
    slots_.shrink_to_fit();
    return std::move(slots_);
  }

 private:
  int level_;
  std::vector<Bucket> slots_{buckets_in_tile};
};

/// What a reduction reads to fill a tile.
struct TileRows {
  cache::Scope& scope;
  cache::StoreId store;
  store::RangeQuery range;
  std::span<const store::PathStep> path;  ///< Inside the range's field.
};

/// A field reduced to buckets at every scale of time, in tiles that the resolver keeps. A tile over
/// many rows is merged from its two halves. So the first look at a range reads each row once and
/// leaves the finer tiles cached too, and a new row costs one small tile and a merge at each level.
///
/// A Bucket sums up the rows and clears of some times, whatever their order. It is empty by
/// default, and has:
///
///     function                 the name of its tiles in the cache
///     usual_bytes              what one takes, with all that it holds
///     read(rows, builder)      adds the rows, and gives what Scope::range() did
///     of_static(column, path)  the bucket of one row at time 0
///     times()                  from its first row or clear to its last
///     heap_bytes()
///     include(other), add_clear(time)
///     ends_in_tie()            whether its last row and last clear have one time
///     end_with_clear()         settles that tie against the row, which by default wins
template <typename Bucket>
class Pyramid {
 public:
  struct Tile {
    std::vector<Bucket> buckets;  ///< Those that are not empty, by ascending time.
    bool is_static = false;       ///< Its one bucket then stands for all times.
    TimeRange collected;

    size_t bytes() const {
      size_t sum = heap_bytes(buckets);
      for (const Bucket& bucket : buckets) sum += bucket.heap_bytes();
      return sum;
    }
  };
  using TilePtr = std::shared_ptr<const Tile>;

  struct Window {
    std::vector<Bucket> buckets;  ///< Those that the query's range touches.
    /// The nearest on each side, however far away. They may be coarser.
    std::optional<Bucket> before;
    std::optional<Bucket> after;
    bool is_static = false;  ///< There is then one bucket, or none if the value is cleared.
    TimeRange collected;
  };
  enum class Sides : bool { before, both };

  /// `level` is from level_for(). The scope and the query must outlive it.
  Pyramid(cache::Scope& scope, cache::StoreId store, const SeriesQuery& query, int level)
      : scope_(scope),
        store_(store),
        query_(query),
        level_(level),
        identity_(identity_of(store, query)),
        first_(TileId::holding(query.times.min, level)),
        last_(TileId::holding(query.times.max, level)),
        allowance_(query.room / share_of_cache / (buckets_in_tile * Bucket::usual_bytes) /
                   (last_.index - first_.index + 1)) {}

  /// Those that the query's range touches, in order; only one if the field is static.
  Result<std::vector<TilePtr>> tiles() const {
    std::vector<TilePtr> all;
    for (TileId id = first_; id.index <= last_.index; ++id.index) {
      TR_ASSIGN(all.emplace_back(), tile(scope_, id, allowance_));
      if (all.back()->is_static) break;
    }
    return all;
  }

  Result<Window> window(Sides sides) const {
    TR_ASSIGN(const std::vector<TilePtr> all, tiles());
    if (all.front()->is_static) {
      TR_ASSIGN(const bool shows, shows_at(scope_, store_, query_, max_time));
      return Window{.buckets = shows ? all.front()->buckets : std::vector<Bucket>(),
                    .is_static = true};
    }
    const Time in_bucket = (Time{1} << level_) - 1;
    const TimeRange touched{query_.times.min & ~in_bucket, query_.times.max | in_bucket};
    Window window;
    for (const TilePtr& each : all) {
      std::ranges::copy_if(each->buckets, std::back_inserter(window.buckets),
                           [&](const Bucket& bucket) { return touched.contains(bucket.times()); });
      window.collected.include(each->collected);
    }
    if (!window.collected.overlaps(query_.times)) window.collected = {};
    TR_ASSIGN(window.before, nearest_before(touched.min, all.front()));
    if (sides == Sides::both) {
      TR_ASSIGN(window.after, nearest_after(touched.max, all.back()));
    }
    TR_TRY(settle_ties(window));
    return window;
  }

 private:
  /// One query's tiles take at most this part of the cache. If they pushed each other out, or those
  /// of the plot's other fields, every refresh would read all rows again.
  static constexpr size_t share_of_cache = 16;

  store::RangeQuery rows_in(TimeRange times) const {
    return {query_.topic, std::get<std::string>(query_.path.front()), query_.timeline, times};
  }

  /// Makes the answer depend on the rows in `times`.
  const store::TimelineIndex& chunks_for(TimeRange times) const {
    return scope_.topic(store_, rows_in(times)).on(query_.timeline).chunks;
  }

  /// `allowance` is how many finer tiles it may leave in the cache. It changes no content.
  Result<TilePtr> tile(cache::Scope& scope, TileId id, size_t allowance) const {
    const cache::Key key{Bucket::function, concat(identity_, '@', id.level, ',', id.index)};
    return scope.resolve<Tile>(key, [&](cache::Scope& inner) {
      const store::RangeQuery rows = rows_in(id.times());
      const store::Topic& topic = inner.topic(store_, rows);
      const store::TimelineIndex& chunks = topic.on(query_.timeline).chunks;
      const bool may_split = allowance >= 2 || is_near_head(id, chunks.bounds().max);
      const bool splits =
          may_split && !topic.statics.owner(rows.field) && is_worth_splitting(chunks, id);
      return splits ? merge_halves(inner, id, chunks, allowance)
                    : read_rows(inner, id.times(), id.level);
    });
  }

  Result<Tile> merge_halves(cache::Scope& scope, TileId id, const store::TimelineIndex& chunks,
                            size_t allowance) const {
    const std::array<TileId, 2> halves = id.halves();
    if (has_chunks_in(chunks, halves[0].times()) && has_chunks_in(chunks, halves[1].times())) {
      allowance = store::excess(allowance, 2) / 2;
    }
    Tile merged;
    TileBuilder<Bucket> builder(id.level);
    for (const TileId half_id : halves) {
      TR_ASSIGN(const TilePtr half, tile(scope, half_id, allowance));
      for (const Bucket& bucket : half->buckets) builder.at(bucket.times().min).include(bucket);
      merged.collected.include(half->collected);
    }
    merged.buckets = std::move(builder).finish();
    return merged;
  }

  Result<Tile> read_rows(cache::Scope& scope, TimeRange times, int level) const {
    const TileRows rows{scope, store_, rows_in(times), std::span(query_.path).subspan(1)};
    TileBuilder<Bucket> builder(level);
    TR_ASSIGN(const store::RangeExtras extras, Bucket::read(rows, builder));
    for (const Time time : extras.clears) builder.at(time).add_clear(time);
    Tile made{std::move(builder).finish(), extras.is_static};
    if (extras.collected) made.collected = extras.collected->times;
    if (extras.static_value && extras.static_value->length > 0) {
      made.buckets = {Bucket::of_static(*extras.static_value, rows.path)};
    }
    return made;
  }

  /// One bucket for all of `times`. Where chunks' bounds are unknown, any tile loads them all, so
  /// a neighbour is best found in one step.
  Result<std::optional<Bucket>> summary_of(TimeRange times) const {
    const cache::Key key{Bucket::function, concat(identity_, '#', times.min, ',', times.max)};
    const auto sum_up = [&](cache::Scope& inner) -> Result<Tile> {
      TR_ASSIGN(const Tile parts, read_rows(inner, times, max_level));
      Tile whole{std::vector<Bucket>(1)};
      for (const Bucket& part : parts.buckets) whole.buckets.front().include(part);
      return whole;
    };
    TR_ASSIGN(const TilePtr whole, scope_.resolve<Tile>(key, sum_up));
    const Bucket& bucket = whole->buckets.front();
    return bucket.times().empty() ? std::nullopt : std::optional(bucket);
  }

  // These double their stride, so that a gap costs the logarithm of its length.

  Result<std::optional<Bucket>> nearest_before(Time limit, TilePtr searched) const {
    for (TileId id = first_;;) {
      const auto end = std::ranges::partition_point(
          searched->buckets, [&](const Bucket& bucket) { return bucket.times().max < limit; });
      if (end != searched->buckets.begin()) return std::optional(*std::prev(end));
      limit = id.times().min;
      const TimeRange bounds = chunks_for(id.times()).bounds();
      if (bounds.min >= limit) {
        chunks_for({min_time, limit});
        return std::nullopt;
      }
      if (bounds == TimeRange::all()) return summary_of({min_time, limit - 1});
      id = TileId::holding(limit - 1, std::min(id.level + 1, max_level));
      TR_ASSIGN(searched, tile(scope_, id, allowance_));
    }
  }

  Result<std::optional<Bucket>> nearest_after(Time limit, TilePtr searched) const {
    for (TileId id = last_;;) {
      const auto next = std::ranges::partition_point(
          searched->buckets, [&](const Bucket& bucket) { return bucket.times().min <= limit; });
      if (next != searched->buckets.end()) return std::optional(*next);
      limit = id.times().max;
      const TimeRange bounds = chunks_for(id.times()).bounds();
      if (bounds.max <= limit) {
        chunks_for({limit, max_time});
        return std::nullopt;
      }
      if (bounds == TimeRange::all()) return summary_of({limit + 1, max_time});
      id = TileId::holding(limit + 1, std::min(id.level + 1, max_level));
      TR_ASSIGN(searched, tile(scope_, id, allowance_));
    }
  }

  /// Only before an empty bucket, where it shows: a program may clear and log in every frame.
  Status settle_ties(Window& window) const {
    const auto settle = [&](Bucket& bucket) -> Status {
      if (!bucket.ends_in_tie()) return {};
      TR_ASSIGN(const bool shows, shows_at(scope_, store_, query_, bucket.times().max));
      if (!shows) bucket.end_with_clear();
      return {};
    };
    if (window.before) TR_TRY(settle(*window.before));
    for (auto bucket = window.buckets.begin(); bucket != window.buckets.end(); ++bucket) {
      const auto next = std::next(bucket);
      const bool is_followed = next != window.buckets.end() &&
                               (next->times().min >> level_) - 1 == bucket->times().max >> level_;
      if (!is_followed) TR_TRY(settle(*bucket));
    }
    return {};
  }

  cache::Scope& scope_;
  const cache::StoreId store_;
  const SeriesQuery& query_;
  const int level_;
  const std::string identity_;
  const TileId first_;
  const TileId last_;
  const size_t allowance_;  ///< For each of the query's tiles.
};

}  // namespace tailrace::views
