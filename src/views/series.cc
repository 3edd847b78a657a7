#include "views/series.h"

#include <algorithm>
#include <cmath>

#include "views/pyramid.h"

namespace tailrace::views {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

struct Sample {
  Time time = 0;
  double value = 0;

  /// The value settles a tie, so that a plot does not depend on how its rows are chunked.
  auto operator<=>(const Sample&) const = default;
  std::pair<double, Time> by_value() const { return {value, time}; }
};

/// A Pyramid's bucket of numbers.
struct Envelope {
  static constexpr std::string_view function = "series tile";
  static constexpr size_t usual_bytes = 104;

  // Any sample replaces these.
  Sample first{max_time, infinity};
  Sample lowest{0, infinity};
  Sample highest{0, -infinity};
  Sample last{min_time, -infinity};
  // Only the first break and the last decide whether a line leads into the bucket, and out of it.
  TimeRange clears;
  TimeRange not_finite;
  bool ends_with_clear = false;

  static Result<store::RangeExtras> read(const TileRows& rows, TileBuilder<Envelope>& builder) {
    return rows.scope.range(rows.store, rows.range, [&](const store::Slice& slice) {
      const store::NumberReader numbers(*slice.column, rows.path);
      for (auto [place, end] = slice.places; place < end; ++place) {
        const Time time = slice.order.times()[place];
        if (const auto value = numbers.at(slice.order.row(place))) {
          builder.at(time).add({time, *value});
        }
      }
      return Status();
    });
  }

  static Envelope of_static(const arrow::ArrayData& column, std::span<const store::PathStep> path) {
    Envelope envelope;
    if (const auto value = store::NumberReader(column, path).at(0)) envelope.add({0, *value});
    return envelope;
  }

  bool has_samples() const { return first.time <= last.time; }
  TimeRange breaks() const {
    TimeRange all = clears;
    all.include(not_finite);
    return all;
  }
  TimeRange times() const {
    TimeRange all = breaks();
    all.include({first.time, last.time});
    return all;
  }
  static size_t heap_bytes() { return 0; }

  void add(Sample sample) {
    if (std::isfinite(sample.value)) {
      widen(sample, sample, sample, sample);
    } else {
      not_finite.include(sample.time);
    }
  }
  void add_clear(Time time) { clears.include(time); }
  void include(const Envelope& other) {
    if (other.has_samples()) widen(other.first, other.lowest, other.highest, other.last);
    clears.include(other.clears);
    not_finite.include(other.not_finite);
  }
  void widen(Sample early, Sample low, Sample high, Sample late) {
    if (early < first) first = early;
    if (low.by_value() < lowest.by_value()) lowest = low;
    if (high.by_value() > highest.by_value()) highest = high;
    if (late > last) last = late;
  }

  bool ends_in_tie() const { return has_samples() && !clears.empty() && clears.max == last.time; }
  void end_with_clear() { ends_with_clear = true; }
};

static_assert(sizeof(Envelope) == Envelope::usual_bytes);

/// Adds the envelope's samples, and these breaks among them, each before the samples of its time.
void append_points(const Envelope& envelope, TimeRange breaks, std::vector<Point>& points) {
  const auto start = std::ssize(points);
  if (envelope.has_samples()) {
    const auto& [early, late] = envelope.lowest.time <= envelope.highest.time
                                    ? std::tie(envelope.lowest, envelope.highest)
                                    : std::tie(envelope.highest, envelope.lowest);
    for (const Sample& sample : {envelope.first, early, late, envelope.last}) {
      const Point point{sample.time, sample.value};
      if (points.empty() || points.back() != point) points.push_back(point);
    }
  }
  const auto insert_break = [&](Time time) {
    points.insert(
        std::ranges::lower_bound(points.begin() + start, points.end(), time, {}, &Point::time),
        {time, std::nullopt});
  };
  if (breaks.min <= breaks.max) insert_break(breaks.min);
  if (breaks.min < breaks.max) insert_break(breaks.max);
  if (envelope.ends_with_clear) points.push_back({envelope.last.time, std::nullopt});
}

std::vector<Point> points_of(const Envelope& envelope) {
  std::vector<Point> points;
  append_points(envelope, envelope.breaks(), points);
  return points;
}

/// Leaves one point beyond each end.
void trim(std::vector<Point>& points, TimeRange times) {
  const auto after = std::ranges::upper_bound(points, times.max, {}, &Point::time);
  if (after != points.end()) points.erase(after + 1, points.end());
  const auto first = std::ranges::lower_bound(points, times.min, {}, &Point::time);
  if (first != points.begin()) points.erase(points.begin(), first - 1);
}

Series constant(const std::vector<Envelope>& value, TimeRange times) {
  Series series{.is_static = true};
  if (!value.empty() && value.front().has_samples()) {
    series.points = {{times.min, value.front().first.value},
                     {times.max, value.front().first.value}};
  }
  return series;
}

}  // namespace

Result<Series> series(cache::Scope& scope, cache::StoreId store, const SeriesQuery& query) {
  TR_ASSIGN(const int level, level_for(query));
  TR_ASSIGN(const auto tiles, Pyramid<Envelope>(scope, store, query, level).tiles());
  if (tiles.front()->is_static) return constant(tiles.front()->buckets, query.times);
  Series series;
  for (const auto& tile : tiles) {
    for (const Envelope& envelope : tile->buckets) {
      const TimeRange clears = envelope.clears;
      append_points(envelope, {clears.min, std::min(clears.min, clears.max)}, series.points);
    }
    series.collected.include(tile->collected);
  }
  trim(series.points, query.times);
  if (!series.collected.overlaps(query.times)) series.collected = {};
  return series;
}

Result<Series> line(cache::Scope& scope, cache::StoreId store, const SeriesQuery& query) {
  using Envelopes = Pyramid<Envelope>;
  TR_ASSIGN(const int level, level_for(query));
  TR_ASSIGN(const Envelopes::Window window,
            Envelopes(scope, store, query, level).window(Envelopes::Sides::both));
  if (window.is_static) return constant(window.buckets, query.times);
  std::vector<Point> points;
  if (window.before) points.push_back(points_of(*window.before).back());
  for (const Envelope& envelope : window.buckets) {
    append_points(envelope, envelope.breaks(), points);
  }
  if (window.after) points.push_back(points_of(*window.after).front());
  trim(points, query.times);
  const auto both_break = [](const Point& a, const Point& b) { return !a.value && !b.value; };
  points.erase(std::ranges::unique(points, both_break).begin(), points.end());
  return Series{std::move(points), window.collected};
}

}  // namespace tailrace::views
