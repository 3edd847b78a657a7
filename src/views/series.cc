#include "views/series.h"

#include <arrow/array/data.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace tailrace::views {
namespace {

// Time is cut into tiles of 2^9 buckets, at each level a bucket being 2^level long. Tiles do not
// move with the view, so panning reuses them, and new rows change only the tiles at the head.
constexpr int tile_bits = 9;
constexpr int max_level = 63 - tile_bits;

/// A tile over more whole chunks than this is merged from the two below it. Then a new row costs
/// one small tile and a merge at each level above, however long the recording is.
constexpr ptrdiff_t chunks_worth_splitting_at_head = 16;
/// The past seldom changes, and that many small tiles of it would push each other out of the cache.
constexpr ptrdiff_t chunks_worth_splitting_in_past = 512;

struct Sample {
  Time time = 0;
  double value = 0;

  /// The value settles a tie, so that a plot does not depend on how its rows are chunked.
  auto operator<=>(const Sample&) const = default;
};

struct Bucket {
  Sample first;
  Sample lowest;
  Sample highest;
  Sample last;

  void include(const Bucket& other) {
    const auto by_value = [](const Sample& sample) { return std::pair(sample.value, sample.time); };
    if (other.first < first) first = other.first;
    if (by_value(other.lowest) < by_value(lowest)) lowest = other.lowest;
    if (by_value(other.highest) > by_value(highest)) highest = other.highest;
    if (other.last > last) last = other.last;
  }
};

struct Tile {
  std::vector<Bucket> buckets;  ///< Those that are not empty, by ascending time.
  std::vector<Time> clears;
  std::optional<double> static_value;
  TimeRange collected;

  size_t bytes() const {
    return buckets.capacity() * sizeof(Bucket) + clears.capacity() * sizeof(Time);
  }
};

struct TileId {
  int level = 0;
  int64_t index = 0;

  TimeRange times() const {
    const int shift = level + tile_bits;
    const Time start = index << shift;
    return {start, start + static_cast<Time>((uint64_t{1} << shift) - 1)};
  }
};

class TileBuilder {
 public:
  explicit TileBuilder(int level) : level_(level) {}

  void add(const Bucket& bucket) {
    auto& slot = slots_[(bucket.first.time >> level_) & (std::ssize(slots_) - 1)];
    if (slot) {
      slot->include(bucket);
    } else {
      slot = bucket;
    }
  }

  std::vector<Bucket> buckets() const {
    std::vector<Bucket> filled;
    for (const auto& slot : slots_) {
      if (slot) filled.push_back(*slot);
    }
    filled.shrink_to_fit();
    return filled;
  }

 private:
  int level_;
  std::vector<std::optional<Bucket>> slots_{size_t{1} << tile_bits};
};

class Tiler {
 public:
  Tiler(cache::StoreId store, const SeriesQuery& query, const std::string& field)
      : store_(store),
        query_(query),
        field_(field),
        identity_(cache::spell(store, query.topic, query.timeline)) {
    for (const store::PathStep& step : query.path) {
      std::visit([&](const auto& part) { identity_ += cache::spell(step.index(), part); }, step);
    }
  }

  Result<std::shared_ptr<const Tile>> tile(cache::Scope& scope, TileId id) const {
    return scope.resolve<Tile>({"series tile", concat(identity_, '@', id.level, ',', id.index)},
                               [&](cache::Scope& inner) { return compute(inner, id); });
  }

 private:
  store::RangeQuery rows_of(TileId id) const {
    return {query_.topic, field_, query_.timeline, id.times()};
  }

  Result<Tile> compute(cache::Scope& scope, TileId id) const {
    const store::Topic& topic = scope.topic(store_, rows_of(id));
    const store::TimelineIndex& chunks = topic.on(query_.timeline).chunks;
    const ptrdiff_t chunks_worth_splitting = id.times().max >= chunks.bounds().max
                                                 ? chunks_worth_splitting_at_head
                                                 : chunks_worth_splitting_in_past;
    ptrdiff_t whole_chunks = 0;
    chunks.visit_overlapping(id.times(), [&](const auto& chunk) {
      if (id.times().contains(chunk.bounds)) ++whole_chunks;
      return whole_chunks <= chunks_worth_splitting;
    });
    const bool split = id.level > 0 && whole_chunks > chunks_worth_splitting &&
                       topic.statics.owner(field_) == nullptr;
    return split ? merge_halves(scope, id) : read_rows(scope, id);
  }

  Result<Tile> merge_halves(cache::Scope& scope, TileId id) const {
    Tile merged;
    TileBuilder builder(id.level);
    for (const int64_t index : {2 * id.index, 2 * id.index + 1}) {
      TR_ASSIGN(const auto half, tile(scope, {id.level - 1, index}));
      for (const Bucket& bucket : half->buckets) builder.add(bucket);
      merged.clears.insert(merged.clears.end(), half->clears.begin(), half->clears.end());
      merged.collected.include(half->collected);
    }
    merged.buckets = builder.buckets();
    thin_clears(merged, id);
    return merged;
  }

  Result<Tile> read_rows(cache::Scope& scope, TileId id) const {
    const auto path = std::span(query_.path).subspan(1);
    TileBuilder builder(id.level);
    const auto visit = [&](const store::Slice& slice) {
      const store::NumberReader numbers(*slice.column, path);
      for (auto [place, end] = slice.places; place < end; ++place) {
        const std::optional<double> value = numbers.at(slice.order.row(place));
        if (!value || !std::isfinite(*value)) continue;
        const Sample sample{slice.order.times()[place], *value};
        builder.add({sample, sample, sample, sample});
      }
      return Status();
    };
    TR_ASSIGN(store::RangeExtras extras, scope.range(store_, rows_of(id), visit));
    Tile tile{builder.buckets(), std::move(extras.clears)};
    if (extras.collected) tile.collected = extras.collected->times;
    if (extras.static_value && extras.static_value->length > 0) {
      tile.static_value = store::NumberReader(*extras.static_value, path).at(0);
    }
    thin_clears(tile, id);
    return tile;
  }

  static void thin_clears(Tile& tile, TileId id) {
    const auto repeats =
        std::ranges::unique(tile.clears, {}, [&](Time time) { return time >> id.level; });
    tile.clears.erase(repeats.begin(), repeats.end());
  }

  const cache::StoreId store_;
  const SeriesQuery& query_;
  const std::string& field_;
  std::string identity_;
};

void append_points(const Tile& tile, std::vector<Point>& points) {
  const auto tile_start = std::ssize(points);
  for (const Time time : tile.clears) points.push_back({time, std::nullopt});
  const auto clears_end = std::ssize(points);
  for (const Bucket& bucket : tile.buckets) {
    const bool rises = bucket.lowest.time <= bucket.highest.time;
    for (const Sample& sample : {bucket.first, rises ? bucket.lowest : bucket.highest,
                                 rises ? bucket.highest : bucket.lowest, bucket.last}) {
      const Point point{sample.time, sample.value};
      if (points.empty() || points.back() != point) points.push_back(point);
    }
  }
  std::ranges::inplace_merge(points.begin() + tile_start, points.begin() + clears_end, points.end(),
                             {}, &Point::time);
}

void trim(std::vector<Point>& points, TimeRange times) {
  const auto after = std::ranges::upper_bound(points, times.max, {}, &Point::time);
  if (after != points.end()) points.erase(after + 1, points.end());
  const auto first = std::ranges::lower_bound(points, times.min, {}, &Point::time);
  if (first != points.begin()) points.erase(points.begin(), first - 1);
}

}  // namespace

Result<Series> series(cache::Scope& scope, cache::StoreId store, const SeriesQuery& query) {
  const auto* field = query.path.empty() ? nullptr : std::get_if<std::string>(&query.path.front());
  if (field == nullptr) return invalid_argument("the path must start with a field's name");
  if (query.times.empty()) return invalid_argument("the start is after the end");
  if (query.buckets < 1 || query.buckets > max_buckets) {
    return invalid_argument("buckets must be from 1 to ", max_buckets);
  }
  const uint64_t span = static_cast<uint64_t>(query.times.max) - query.times.min;
  const int level = std::min<int>(std::bit_width(span / query.buckets / 2), max_level);

  const Tiler tiler(store, query, *field);
  Series series;
  const int shift = level + tile_bits;
  for (int64_t index = query.times.min >> shift; index <= query.times.max >> shift; ++index) {
    TR_ASSIGN(const auto tile, tiler.tile(scope, {level, index}));
    if (const auto value = tile->static_value) {
      return Series{{{query.times.min, value}, {query.times.max, value}}};
    }
    append_points(*tile, series.points);
    series.collected.include(tile->collected);
  }
  trim(series.points, query.times);
  if (!series.collected.overlaps(query.times)) series.collected = {};
  return series;
}

}  // namespace tailrace::views
