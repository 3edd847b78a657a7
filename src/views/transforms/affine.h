#pragma once

#include <array>
#include <optional>

#include "tailrace/types/geometry.h"

namespace tailrace::views::transforms {

/// A linear map, and then a shift. The identity by default.
struct Affine {
  std::array<Vector3, 3> columns = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Vector3 translation;

  /// Its orientation must be of unit length.
  static Affine of(const Pose& pose);

  /// Applies `first`, and then this.
  Affine operator*(const Affine& first) const;
  /// Nothing if it flattens space.
  std::optional<Affine> inverse() const;
  bool is_finite() const;
  /// 4 by 4, column after column.
  std::array<double, 16> matrix() const;
};

/// Nothing if it is zero or not finite.
std::optional<Quaternion> normalized(const Quaternion& rotation);
/// Anticlockwise, in radians. Nothing if the axis is zero, or a number is not finite.
std::optional<Quaternion> rotation_about(const Vector3& axis, double angle);
/// About the fixed x, y and z axes, in that order.
Quaternion from_roll_pitch_yaw(const Vector3& angles);

// These take orientations of unit length.

/// Applies `inner`, and then `outer`.
Pose compose(const Pose& outer, const Pose& inner);
Pose invert(const Pose& pose);
/// Along a straight line and the shorter arc, both at a constant speed.
Pose interpolate(const Pose& from, const Pose& to, double fraction);

}  // namespace tailrace::views::transforms
