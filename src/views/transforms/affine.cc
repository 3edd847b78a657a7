#include "views/transforms/affine.h"

#include <algorithm>
#include <cmath>

#include "archetypes/components.h"

namespace tailrace::views::transforms {
namespace {

Vector3 operator+(const Vector3& a, const Vector3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
Vector3 operator*(const Vector3& v, double k) { return {v.x * k, v.y * k, v.z * k}; }
double dot(const Vector3& a, const Vector3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
Vector3 cross(const Vector3& a, const Vector3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

Vector3 apply_linear(const Affine& map, const Vector3& v) {
  return map.columns[0] * v.x + map.columns[1] * v.y + map.columns[2] * v.z;
}

Vector3 axis_of(const Quaternion& q) { return {q.x, q.y, q.z}; }

using archetypes::conjugate;
Quaternion operator*(const Quaternion& a, const Quaternion& b) {
  return archetypes::multiply(a, b);
}

Vector3 rotate(const Quaternion& q, const Vector3& v) {
  const Vector3 twice = cross(axis_of(q), v) * 2;
  return v + twice * q.w + cross(axis_of(q), twice);
}

}  // namespace

Affine Affine::of(const Pose& pose) {
  Affine map{.translation = pose.position};
  for (Vector3& column : map.columns) column = rotate(pose.orientation, column);
  return map;
}

Affine Affine::operator*(const Affine& first) const {
  Affine product = first;
  for (Vector3& column : product.columns) column = apply_linear(*this, column);
  product.translation = apply_linear(*this, first.translation) + translation;
  return product;
}

std::optional<Affine> Affine::inverse() const {
  const auto& [a, b, c] = columns;
  const double factor = 1 / dot(a, cross(b, c));
  const Vector3 x = cross(b, c) * factor;
  const Vector3 y = cross(c, a) * factor;
  const Vector3 z = cross(a, b) * factor;
  Affine back{{{{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}}}};
  back.translation = apply_linear(back, translation) * -1;
  return back.is_finite() ? std::optional(back) : std::nullopt;
}

bool Affine::is_finite() const {
  return std::ranges::all_of(matrix(), [](double number) { return std::isfinite(number); });
}

std::array<double, 16> Affine::matrix() const {
  const auto& [a, b, c] = columns;
  const Vector3& t = translation;
  return {a.x, a.y, a.z, 0, b.x, b.y, b.z, 0, c.x, c.y, c.z, 0, t.x, t.y, t.z, 1};
}

std::optional<Quaternion> normalized(const Quaternion& rotation) {
  const auto [x, y, z, w] = rotation;
  const double length = std::sqrt(x * x + y * y + z * z + w * w);
  if (!std::isnormal(length)) return std::nullopt;
  return Quaternion{x / length, y / length, z / length, w / length};
}

std::optional<Quaternion> rotation_about(const Vector3& axis, double angle) {
  const auto [x, y, z] = axis * (std::sin(angle / 2) / std::sqrt(dot(axis, axis)));
  return normalized({x, y, z, std::cos(angle / 2)});
}

Quaternion from_roll_pitch_yaw(const Vector3& angles) {
  const auto [roll, pitch, yaw] = angles * 0.5;
  return Quaternion{0, 0, std::sin(yaw), std::cos(yaw)} *
         Quaternion{0, std::sin(pitch), 0, std::cos(pitch)} *
         Quaternion{std::sin(roll), 0, 0, std::cos(roll)};
}

Pose compose(const Pose& outer, const Pose& inner) {
  return {outer.position + rotate(outer.orientation, inner.position),
          outer.orientation * inner.orientation};
}

Pose invert(const Pose& pose) {
  const Quaternion back = conjugate(pose.orientation);
  return {rotate(back, pose.position) * -1, back};
}

Pose interpolate(const Pose& from, const Pose& to, double fraction) {
  const Quaternion turn = conjugate(from.orientation) * to.orientation;
  // A quaternion and its negative are one rotation, reached by the two arcs of a circle.
  const Vector3 axis = axis_of(turn) * (turn.w < 0 ? -1 : 1);
  const double angle = 2 * std::atan2(std::sqrt(dot(axis, axis)), std::abs(turn.w));
  return {from.position * (1 - fraction) + to.position * fraction,
          from.orientation * rotation_about(axis, angle * fraction).value_or(Quaternion())};
}

}  // namespace tailrace::views::transforms
