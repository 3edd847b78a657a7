#include "views/track_line.h"

#include <queue>

namespace tailrace::views {
namespace {

/// The points between two that are kept.
struct Span {
  double error = 0;
  size_t first = 0;
  size_t worst = 0;
  size_t last = 0;

  auto operator<=>(const Span&) const = default;
};

double elapsed(Time from, Time to) {
  return static_cast<double>(static_cast<uint64_t>(to) - static_cast<uint64_t>(from));
}

double squared_gap_before(std::span<const TrackPoint> points, size_t index) {
  if (!points[index].is_after_break) return 0;
  const Spot gap = points[index].spot - points[index - 1].spot;
  return gap.dot(gap);
}

Span measure(std::span<const TrackPoint> points, size_t first, size_t last,
             const Emphasis& emphasis) {
  const TrackPoint& start = points[first];
  const Spot chord = points[last].spot - start.spot;
  const double duration = elapsed(start.time, points[last].time);
  const double chord_squared = chord.dot(chord);
  const size_t middle = first + (last - first) / 2;
  SpotBounds bounds{start.spot, start.spot};
  bounds.include(points[last].spot);
  Span span{0, first, middle, last};
  for (size_t index = first + 1; index < last; ++index) {
    const Spot offset = points[index].spot - start.spot;
    double along = 0;
    if (duration > 0) {
      along = elapsed(start.time, points[index].time) / duration;
    } else if (chord_squared > 0) {
      along = std::clamp(offset.dot(chord) / chord_squared, 0.0, 1.0);
    }
    const Spot stray = offset - chord * along;
    const double error = std::max({stray.dot(stray), squared_gap_before(points, index),
                                   squared_gap_before(points, index + 1)});
    // Of equals, one near the middle, or a regular track would be split one point at a time.
    if (error > span.error * (index <= middle ? 0.999 : 1.001)) span.worst = index;
    span.error = std::max(span.error, error);
    if (emphasis) bounds.include(points[index].spot);
  }
  span.error = std::sqrt(span.error) * (emphasis ? emphasis(bounds) : 1);
  return span;
}

}  // namespace

TrackLine simplify(std::span<const TrackPoint> points, double tolerance, size_t most_points,
                   const Emphasis& emphasis) {
  constexpr float always = std::numeric_limits<float>::infinity();
  TrackLine line;
  if (points.empty()) return line;
  std::vector<TrackPoint> weighed(points.begin(), points.end());
  for (TrackPoint& point : weighed) point.weight = 0;
  weighed.front().weight = weighed.back().weight = always;

  std::priority_queue<Span> spans;
  const auto add = [&](size_t first, size_t last) {
    if (last - first > 1) spans.push(measure(points, first, last, emphasis));
  };
  add(0, points.size() - 1);
  // It never rises, so that the points above any weight are a line that this loop went through.
  float weight = always;
  for (size_t kept = 2; kept < most_points && !spans.empty() && spans.top().error > tolerance;
       ++kept) {
    const Span span = spans.top();
    spans.pop();
    weighed[span.worst].weight = weight = std::min(weight, static_cast<float>(span.error));
    add(span.first, span.worst);
    add(span.worst, span.last);
  }
  if (!spans.empty()) line.error = spans.top().error;
  append_heavier(weighed, 0, line.points);
  line.points.shrink_to_fit();
  return line;
}

void append_heavier(std::span<const TrackPoint> points, double tolerance,
                    std::vector<TrackPoint>& out) {
  bool has_break = false;
  double broken_less_joined = 0;
  for (size_t index = 0; index < points.size(); ++index) {
    const TrackPoint& point = points[index];
    const double step = index == 0 ? 0 : (point.spot - points[index - 1].spot).length();
    has_break |= point.is_after_break;
    broken_less_joined += point.is_after_break ? step : -step;
    if (point.weight <= tolerance) continue;
    out.push_back(point);
    out.back().is_after_break = has_break && broken_less_joined >= 0;
    has_break = false;
    broken_less_joined = 0;
  }
}

}  // namespace tailrace::views
