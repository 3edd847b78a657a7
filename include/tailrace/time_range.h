#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>

#include "tailrace/timeline.h"

namespace tailrace {

/// A point on a timeline: nanoseconds, or a count on a sequence timeline.
using Time = int64_t;

inline constexpr Time min_time = std::numeric_limits<Time>::min();
inline constexpr Time max_time = std::numeric_limits<Time>::max();

/// Times from `min` to `max`, both included. Empty by default.
struct TimeRange {
  Time min = max_time;
  Time max = min_time;

  static constexpr TimeRange all() { return {min_time, max_time}; }

  bool empty() const { return min > max; }
  bool contains(Time time) const { return min <= time && time <= max; }
  bool contains(TimeRange other) const { return min <= other.min && other.max <= max; }
  bool overlaps(TimeRange other) const { return !intersect(other).empty(); }
  TimeRange intersect(TimeRange other) const {
    return {std::max(min, other.min), std::min(max, other.max)};
  }
  void include(TimeRange other) { *this = {std::min(min, other.min), std::max(max, other.max)}; }
  void include(Time time) { include({time, time}); }
  bool operator==(const TimeRange&) const = default;
};

/// A range that holds all the times of some rows on one timeline.
struct TimelineBounds {
  std::string name;
  TimelineKind kind = TimelineKind::timestamp;
  TimeRange range;
};

}  // namespace tailrace
