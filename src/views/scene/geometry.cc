#include "views/scene/geometry.h"

#include "archetypes/components.h"

namespace tailrace::views::scene {

using archetypes::multiply;

Quaternion to_unit(const Quaternion& q) {
  const double norm = std::sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
  if (norm == 0) return {};
  return {q.x / norm, q.y / norm, q.z / norm, q.w / norm};
}

Pose compose(const Pose& outer, const Pose& inner) {
  const Quaternion turn = to_unit(outer.orientation);
  const auto& [x, y, z] = inner.position;
  const Quaternion moved = multiply(multiply(turn, {x, y, z, 0}), archetypes::conjugate(turn));
  return {sum(outer.position, {moved.x, moved.y, moved.z}), multiply(turn, inner.orientation)};
}

Quaternion aim(const Vector3& direction) {
  const auto& [x, y, z] = direction;
  if (x < 0 && y == 0 && z == 0) return {0, 0, 1, 0};
  return to_unit({0, -z, y, length(direction) + x});
}

}  // namespace tailrace::views::scene
