#pragma once

#include <cmath>

#include "tailrace/types/geometry.h"

namespace tailrace::views::scene {

/// A quarter of a turn has this in two of its quaternion's parts.
inline constexpr double half_root = 0.7071067811865476;

inline Vector3 widen(Float3 v) { return {v.x, v.y, v.z}; }
inline Float3 narrow(const Vector3& v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}
inline bool is_finite(Float3 v) {
  return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
}

inline Vector3 sum(const Vector3& a, const Vector3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vector3 difference(const Vector3& a, const Vector3& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
inline Vector3 scaled(const Vector3& v, const Vector3& by) {
  return {v.x * by.x, v.y * by.y, v.z * by.z};
}
inline double length(const Vector3& v) { return std::hypot(v.x, v.y, v.z); }

Quaternion to_unit(const Quaternion& q);

/// Where `inner` is, if it is given relative to `outer`.
Pose compose(const Pose& outer, const Pose& inner);

/// The least rotation that turns +x towards `direction`.
Quaternion aim(const Vector3& direction);

}  // namespace tailrace::views::scene
