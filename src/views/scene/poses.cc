// Poses, paths, single points, polygons and cameras.

#include "views/cells.h"
#include "views/scene/geometry.h"
#include "views/scene/parts.h"
#include "views/scene/readers.h"

namespace tailrace::views::scene {
namespace {

using columns::Cell;

/// A pose may be wrapped with a stamp or a covariance.
Pose unwrap_pose(const Cell& pose) {
  const Cell inner = pose["pose"];
  return read_pose(inner.is_null() ? pose : inner);
}

/// Moves poses that are far out, as in UTM, near the origin, where floats still tell millimetres
/// apart. Returns the placement that puts them back.
Pose move_near_origin(std::vector<Pose>& poses) {
  constexpr double far_metres = 10'000;
  const Vector3 first = poses.empty() ? Vector3() : poses.front().position;
  if (!is_finite(narrow(first)) || length(first) < far_metres) return {};
  for (Pose& pose : poses) pose.position = difference(pose.position, first);
  return {first};
}

Result<std::vector<Pose>> read_poses(const store::Latest& message, size_t room) {
  TR_TRY(check_room("it", message["poses"].elements().count * sizeof(Pose), room));
  TR_ASSIGN(const std::vector<Cell> cells, Members(message, "a list of poses").list("poses"));
  std::vector<Pose> poses(cells.size());
  std::ranges::transform(cells, poses.begin(), unwrap_pose);
  return poses;
}

Shapes draw_poses(std::vector<Pose> poses) {
  const Pose placement = move_near_origin(poses);
  Poses drawn;
  for (const Pose& pose : poses) drawn.add(pose);
  return {{std::move(drawn), placement}};
}

/// A matrix's member is in capitals, except in ROS 2.
Result<std::vector<float>> read_matrix(const store::Latest& message, std::string_view name) {
  const Cell matrix = message[name].is_null() ? message[ascii_lower(name)] : message[name];
  return read_floats(matrix.elements(), name);
}

}  // namespace

Result<Shapes> read_one_pose(const store::Latest& message, const Reading& /*reading*/) {
  return draw_poses({unwrap_pose(message["pose"])});
}

Result<Shapes> read_pose_list(const store::Latest& message, const Reading& reading) {
  TR_ASSIGN(std::vector<Pose> poses, read_poses(message, reading.room));
  return draw_poses(std::move(poses));
}

Result<Shapes> read_path(const store::Latest& message, const Reading& reading) {
  TR_ASSIGN(std::vector<Pose> poses, read_poses(message, reading.room));
  const Pose placement = move_near_origin(poses);
  Segments path{.colors = {default_green}};
  path.positions.reserve(2 * poses.size());
  for (size_t end = 1; end < poses.size(); ++end) {
    add_segment(path, narrow(poses[end - 1].position), narrow(poses[end].position));
  }
  return Shapes{{std::move(path), placement}};
}

Result<Shapes> read_point(const store::Latest& message, const Reading& /*reading*/) {
  constexpr double pixels = 10;
  std::vector<Pose> point = {{read_vector(message["point"])}};
  const Pose placement = move_near_origin(point);
  return Shapes{
      {finish({.positions = {narrow(point[0].position)}, .size = pixels, .colors = {default_pink}}),
       placement}};
}

Result<Shapes> read_polygon(const store::Latest& message, const Reading& reading) {
  TR_ASSIGN(Segments outline, read_segments(message["polygon"], LineType::loop, reading.room));
  outline.colors = {default_blue};
  return Shapes{{std::move(outline)}};
}

Result<Shapes> read_camera(const store::Latest& message, const Reading& /*reading*/) {
  const Members members(message, "a camera's calibration");
  Frustum frustum;
  TR_ASSIGN(frustum.width, members.count("width"));
  TR_ASSIGN(frustum.height, members.count("height"));
  if (frustum.width == 0 || frustum.height == 0) {
    return damaged("its image is ", frustum.width, " by ", frustum.height, " pixels");
  }
  for (const auto& [name, columns] : {std::pair<const char*, size_t>("K", 3), {"P", 4}}) {
    TR_ASSIGN(const std::vector<float> matrix, read_matrix(message, name));
    if (matrix.size() != 3 * columns || matrix[0] == 0 || matrix[columns + 1] == 0) continue;
    frustum.fx = matrix[0];
    frustum.cx = matrix[2];
    frustum.fy = matrix[columns + 1];
    frustum.cy = matrix[columns + 2];
    return Shapes{{frustum}};
  }
  return unsupported("the camera is not calibrated: neither K nor P has its focal lengths");
}

}  // namespace tailrace::views::scene
