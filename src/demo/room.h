#pragma once

#include <vector>

#include "tailrace/types.h"

/// The room that the rover drives in, and what its sensors see of it. Lengths are in metres.
namespace tailrace::demo {

/// Where a sensor is. It is level, and looks along `heading`.
struct Viewpoint {
  Vector3 position;
  double heading = 0;
};

struct Triangles {
  std::vector<Float3> positions;
  std::vector<Color> colors;
};

/// The floor, the walls and the furniture.
Triangles model_room();

/// What stands on the floor, as ROS's occupancy grids have it: rows along y of columns along x.
struct FloorPlan {
  static constexpr int cells_across = 130;
  static constexpr double cell_size = 0.1;
  static constexpr double corner = -cells_across * cell_size / 2;  ///< Its least x, and least y.

  std::vector<int8_t> cells;  ///< From 100 in an obstacle to 0 at a safe distance.
};

FloorPlan map_room();

/// A lidar's points all around, with x ahead and z up.
std::vector<Float3> scan_room(const Viewpoint& lidar);

struct Photo {
  static constexpr uint32_t width = 256;
  static constexpr uint32_t height = 160;
  static constexpr double focal_length = 150;  ///< In pixels.

  std::vector<uint8_t> rgb;
};

Photo photograph_room(const Viewpoint& camera);

}  // namespace tailrace::demo
