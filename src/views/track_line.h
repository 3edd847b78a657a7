#pragma once

#include <functional>
#include <span>
#include <vector>

#include "tailrace/time_range.h"
#include "views/globe.h"

namespace tailrace::views {

struct TrackPoint {
  Time time = 0;
  Spot spot;
  /// A line that may stray by this many metres can do without it. Set by simplify().
  float weight = 0;
  bool is_after_break = false;  ///< No line leads to it.

  bool operator==(const TrackPoint&) const = default;
};

struct TrackLine {
  std::vector<TrackPoint> points;  ///< By ascending time.
  double error = 0;                ///< How far it strays from what it was made of, at most.
};

/// How much an error within these bounds counts, from 0 to 1.
using Emphasis = std::function<double(const SpotBounds&)>;

/// Keeps the ends, and then always the point that is furthest off, until none is off by more than
/// `tolerance` or there are `most_points`. A point is off by its distance from where the line is
/// at its time, so a time can be read off the line as truly as a place. The ends of a break are
/// off by its length.
TrackLine simplify(std::span<const TrackPoint> points, double tolerance, size_t most_points,
                   const Emphasis& emphasis = {});

/// Adds to `out` the ends, and the points that weigh more than `tolerance`. Where it leaves out
/// the ends of breaks, the line is broken if it mostly was.
void append_heavier(std::span<const TrackPoint> points, double tolerance,
                    std::vector<TrackPoint>& out);

}  // namespace tailrace::views
