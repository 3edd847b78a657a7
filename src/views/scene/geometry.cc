#include "views/scene/geometry.h"

#include "views/transforms/affine.h"

namespace tailrace::views::scene {

Quaternion to_unit(const Quaternion& q) {
  const double norm = std::sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
  if (norm == 0) return {};
  return {q.x / norm, q.y / norm, q.z / norm, q.w / norm};
}

Pose compose(const Pose& outer, const Pose& inner) {
  return transforms::compose({outer.position, to_unit(outer.orientation)}, inner);
}

Quaternion aim(const Vector3& direction) {
  const auto& [x, y, z] = direction;
  if (x < 0 && y == 0 && z == 0) return {0, 0, 1, 0};
  return to_unit({0, -z, y, length(direction) + x});
}

}  // namespace tailrace::views::scene
