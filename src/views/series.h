#pragma once

#include <optional>
#include <vector>

#include "cache/scope.h"
#include "views/series_query.h"

namespace tailrace::views {

struct Point {
  Time time = 0;
  std::optional<double> value;  ///< Nothing where the line breaks.

  bool operator==(const Point&) const = default;
};

struct Series {
  std::vector<Point> points;
  TimeRange collected;  ///< Where rows are missing, because they were collected. Empty if nowhere.
  bool is_static = false;

  bool operator==(const Series&) const = default;
};

/// A numeric field's points by ascending time, thinned to the first, lowest, highest and last of
/// each bucket, which draw the same pixels as all of them would. A bucket is a pixel wide at most.
/// A neighbouring point on each side may come too, and clears break the line.
/// Values that are null or not finite are left out. A static value spans the range.
Result<Series> series(cache::Scope& scope, cache::StoreId store, const SeriesQuery& query);

/// What a plot draws. As series(), but values that are not finite break the line too, and the
/// nearest point beyond each end comes however far away it is, unless a break is nearer.
Result<Series> line(cache::Scope& scope, cache::StoreId store, const SeriesQuery& query);

}  // namespace tailrace::views
