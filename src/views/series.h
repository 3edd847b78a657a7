#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cache/scope.h"
#include "store/field_path.h"

namespace tailrace::views {

struct SeriesQuery {
  std::string topic;
  store::FieldPath path;  ///< Starts with a top-level field's name.
  std::string timeline;
  TimeRange times;
  int64_t buckets = 1;  ///< How many pixels wide the plot is.
};

struct Point {
  Time time = 0;
  std::optional<double> value;  ///< Nothing where a clear breaks the line.

  bool operator==(const Point&) const = default;
};

struct Series {
  std::vector<Point> points;
  TimeRange collected;  ///< Where rows are missing, because they were collected. Empty if nowhere.

  bool operator==(const Series&) const = default;
};

inline constexpr int64_t max_buckets = 8192;

/// A numeric field's points by ascending time, thinned to the first, lowest, highest and last of
/// each bucket, which draw the same pixels as all of them would. A bucket is a pixel wide at most.
/// A neighbouring point on each side may come too, so that the line reaches the plot's edges.
/// Values that are null or not finite are left out. A static value spans the range.
Result<Series> series(cache::Scope& scope, cache::StoreId store, const SeriesQuery& query);

}  // namespace tailrace::views
