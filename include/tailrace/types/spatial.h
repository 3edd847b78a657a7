#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "tailrace/types/builtin.h"
#include "tailrace/types/geometry.h"

namespace tailrace {

// NOLINTBEGIN(readability-redundant-member-init): see builtin.h.

/// Where the child frame is in the parent frame.
struct Transform3D {
  std::string_view parent_frame_id = {};
  std::string_view child_frame_id = {};
  Vector3 translation = {};
  Quaternion rotation = {};
  std::optional<int64_t> timestamp_ns = {};
};

struct Points3D {
  std::span<const Float3> positions = {};
  std::span<const Color> colors = {};  ///< None, one for all, or one for each position.
  Pose pose = {};
  std::string_view frame_id = {};
  std::optional<int64_t> timestamp_ns = {};
};

struct GpsFix {
  double latitude = 0;   ///< In degrees, or NaN without a fix.
  double longitude = 0;  ///< In degrees, or NaN without a fix.
  double altitude = 0;   ///< In metres.
  /// None, or 3 by 3 in square metres: east, north, up.
  std::span<const double> position_covariance = {};
  std::optional<double> heading = {};    ///< In radians, clockwise from north.
  std::optional<Vector3> velocity = {};  ///< In metres a second: east, north, up.
  std::optional<Color> color = {};
  std::string_view frame_id = {};
  std::optional<int64_t> timestamp_ns = {};
};

// NOLINTEND(readability-redundant-member-init)

template <>
struct Encoder<Transform3D> : detail::BuiltinEncoder<Transform3D> {
  static std::string_view key(const Transform3D& transform) { return transform.child_frame_id; }
};
template <>
struct Encoder<Points3D> : detail::BuiltinEncoder<Points3D> {};
template <>
struct Encoder<GpsFix> : detail::BuiltinEncoder<GpsFix> {};

}  // namespace tailrace
