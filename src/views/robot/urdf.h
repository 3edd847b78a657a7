#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tailrace/status.h"
#include "tailrace/types/geometry.h"

/// What a URDF says of how a robot looks and moves. Lengths are in metres, angles in radians.
namespace tailrace::views::robot {

struct Primitive {
  enum class Kind : uint8_t { box, cylinder, sphere };

  Kind kind = Kind::box;
  Vector3 size;  ///< Whole extents. A cylinder runs along z.
};

struct MeshFile {
  std::string address;
  Vector3 scale = {1, 1, 1};
};

struct Visual {
  Pose origin;
  std::variant<Primitive, MeshFile> geometry;
  std::optional<Color> color;
};

struct Link {
  std::string name;
  std::vector<Visual> visuals;
  Status fault;  ///< Of one of its visuals.
};

enum class Motion : uint8_t { none, turns, slides };

/// A joint's position as a function of another's.
struct Mimic {
  std::string joint;  ///< One that mimics no other.
  double multiplier = 1;
  double offset = 0;
};

struct Joint {
  std::string name;
  std::string parent;
  std::string child;
  Motion motion = Motion::none;  ///< Also of a floating or planar joint, which no one number moves.
  Pose origin;
  Vector3 axis = {1, 0, 0};  ///< Of unit length.
  std::optional<Mimic> mimic;
  Status fault;

  /// Of the child link in the parent link.
  Pose pose_at(double position) const;
};

struct Robot {
  std::vector<Link> links;  ///< By name.
  std::vector<Joint> joints;

  size_t held_bytes() const;
};

/// A fault in one visual or joint is that link's or joint's alone.
Result<Robot> parse_urdf(std::string_view text);

}  // namespace tailrace::views::robot
