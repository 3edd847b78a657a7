#include "demo/room.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>

namespace tailrace::demo {
namespace {

using Point = std::array<double, 3>;

struct Box {
  Point low;
  Point high;
  Color color;
};

// The rover's figure of eight goes round the two pillars. The walls are low, to be seen over.
constexpr auto boxes = std::to_array<Box>({
    {{-6.5, -6.5, -0.1}, {6.5, 6.5, 0}, {176, 170, 160}},
    {{-6.7, -6.5, 0}, {-6.5, 6.5, 1.1}, {224, 221, 212}},
    {{6.5, -6.5, 0}, {6.7, 6.5, 1.1}, {224, 221, 212}},
    {{-6.5, -6.7, 0}, {6.5, -6.5, 1.1}, {150, 186, 190}},
    {{-6.5, 6.5, 0}, {6.5, 6.7, 1.1}, {150, 186, 190}},
    {{1.9, 2.0, 0}, {2.5, 2.6, 2.5}, {238, 186, 64}},
    {{-2.3, -2.6, 0}, {-1.7, -2.0, 2.5}, {238, 186, 64}},
    {{-5.0, 2.5, 0}, {-3.4, 4.1, 1.2}, {190, 110, 66}},
    {{3.2, -4.8, 0}, {5.4, -3.4, 0.8}, {70, 118, 184}},
    {{4.2, -4.5, 0.8}, {5.1, -3.6, 1.6}, {200, 80, 74}},
});

struct Hit {
  double distance = 0;  ///< In lengths of the ray's direction.
  size_t axis = 0;      ///< That the face is across.
  Color color;
};

std::optional<Hit> enter(const Box& box, const Point& from, const Point& direction) {
  Hit hit{.color = box.color};
  double exit = HUGE_VAL;
  for (size_t axis = 0; axis < 3; ++axis) {
    const double to_low = (box.low[axis] - from[axis]) / direction[axis];
    const double to_high = (box.high[axis] - from[axis]) / direction[axis];
    if (std::min(to_low, to_high) > hit.distance)
      hit = {std::min(to_low, to_high), axis, box.color};
    exit = std::min(exit, std::max(to_low, to_high));
  }
  return hit.distance > 0 && hit.distance <= exit ? std::optional(hit) : std::nullopt;
}

/// Looks from a viewpoint, along directions that are given in its own frame.
class Eye {
 public:
  explicit Eye(const Viewpoint& from)
      : position_{from.position.x, from.position.y, from.position.z},
        cos_(std::cos(from.heading)),
        sin_(std::sin(from.heading)) {}

  /// Nothing where the ray leaves by the open roof. The floor is tiled.
  std::optional<Hit> look(const Point& own) const {
    const Point direction = {cos_ * own[0] - sin_ * own[1], sin_ * own[0] + cos_ * own[1], own[2]};
    std::optional<Hit> nearest;
    for (const Box& box : boxes) {
      const std::optional<Hit> hit = enter(box, position_, direction);
      if (hit && (!nearest || hit->distance < nearest->distance)) nearest = hit;
    }
    if (!nearest || nearest->axis != 2) return nearest;
    const auto tile = [&](size_t axis) {
      return std::lround(position_[axis] + nearest->distance * direction[axis]);
    };
    if ((tile(0) + tile(1)) % 2 == 0) nearest->color = {150, 145, 137};
    return nearest;
  }

 private:
  Point position_;
  double cos_;
  double sin_;
};

Float3 to_float(const Point& point) {
  return {static_cast<float>(point[0]), static_cast<float>(point[1]), static_cast<float>(point[2])};
}

/// Two triangles, anticlockwise from outside.
void add_face(const Box& box, size_t axis, bool is_high, Triangles& out) {
  const size_t first = (axis + (is_high ? 1 : 2)) % 3;
  const size_t second = 3 - axis - first;
  for (const unsigned corner : {0b00U, 0b01U, 0b11U, 0b00U, 0b11U, 0b10U}) {
    Point point = box.low;
    if (is_high) point[axis] = box.high[axis];
    if ((corner & 1) != 0) point[first] = box.high[first];
    if ((corner & 2) != 0) point[second] = box.high[second];
    out.positions.push_back(to_float(point));
    out.colors.push_back(box.color);
  }
}

}  // namespace

Triangles model_room() {
  Triangles triangles;
  for (const Box& box : boxes) {
    for (size_t face = 0; face < 6; ++face) add_face(box, face / 2, face % 2 == 1, triangles);
  }
  return triangles;
}

FloorPlan map_room() {
  constexpr double safe_distance = 0.8;
  const auto centre = [](int cell) {
    return FloorPlan::corner + (cell + 0.5) * FloorPlan::cell_size;
  };
  FloorPlan plan;
  for (int row = 0; row < FloorPlan::cells_across; ++row) {
    for (int column = 0; column < FloorPlan::cells_across; ++column) {
      const Point here = {centre(column), centre(row), 0};
      double distance = safe_distance;
      for (const Box& box : boxes) {
        const auto gap = [&](size_t axis) {
          return here[axis] - std::clamp(here[axis], box.low[axis], box.high[axis]);
        };
        if (box.high[2] > 0) distance = std::min(distance, std::hypot(gap(0), gap(1)));
      }
      plan.cells.push_back(static_cast<int8_t>(std::lround(100 * (1 - distance / safe_distance))));
    }
  }
  return plan;
}

std::vector<Float3> scan_room(const Viewpoint& lidar) {
  constexpr double degree = std::numbers::pi / 180;
  const Eye eye(lidar);
  std::vector<Float3> points;
  for (int elevation = -15; elevation <= 15; elevation += 2) {
    for (int azimuth = 0; azimuth < 360; azimuth += 2) {
      const Point ray = {std::cos(azimuth * degree), std::sin(azimuth * degree),
                         std::tan(elevation * degree)};
      if (const std::optional<Hit> hit = eye.look(ray)) {
        points.push_back(
            to_float({ray[0] * hit->distance, ray[1] * hit->distance, ray[2] * hit->distance}));
      }
    }
  }
  return points;
}

Photo photograph_room(const Viewpoint& camera) {
  constexpr std::array light_by_axis = {0.8, 0.95, 1.0};
  constexpr Hit sky{.axis = 2, .color = {206, 224, 240}};
  const Eye eye(camera);
  Photo photo;
  photo.rgb.reserve(size_t{3} * Photo::width * Photo::height);
  for (uint32_t row = 0; row < Photo::height; ++row) {
    for (uint32_t column = 0; column < Photo::width; ++column) {
      const Hit hit = eye.look({1, (Photo::width / 2.0 - column - 0.5) / Photo::focal_length,
                                (Photo::height / 2.0 - row - 0.5) / Photo::focal_length})
                          .value_or(sky);
      const double light = light_by_axis.at(hit.axis) / (1 + hit.distance / 40);
      for (const uint8_t part : {hit.color.r, hit.color.g, hit.color.b}) {
        photo.rgb.push_back(static_cast<uint8_t>(part * light));
      }
    }
  }
  return photo;
}

}  // namespace tailrace::demo
