#pragma once

#include <cstdint>

#include "tailrace/fields.h"

// The parts of the built-in types. They can also be members of your own structs.

namespace tailrace {

struct Vector3 {
  double x = 0;
  double y = 0;
  double z = 0;
  TAILRACE_FIELDS("foxglove.Vector3", x, y, z);
};

/// Laid out as a row of an (N, 4) array of float64.
struct Quaternion {
  double x = 0;
  double y = 0;
  double z = 0;
  double w = 1;
  TAILRACE_FIELDS("foxglove.Quaternion", x, y, z, w);
};

struct Pose {
  Vector3 position = {};
  Quaternion orientation = {};
  TAILRACE_FIELDS("foxglove.Pose", position, orientation);
};

/// A position or a size in bulk data, laid out as a row of an (N, 3) array of float32.
struct Float3 {
  float x = 0;
  float y = 0;
  float z = 0;
};

template <>
inline constexpr auto field_table<Float3> =
    FieldTable("foxglove.Point3", field("x", [](const Float3& p) -> double { return p.x; }),
               field("y", [](const Float3& p) -> double { return p.y; }),
               field("z", [](const Float3& p) -> double { return p.z; }));

/// Laid out as a row of an (N, 4) array of uint8.
struct Color {
  uint8_t r = 255;
  uint8_t g = 255;
  uint8_t b = 255;
  uint8_t a = 255;
};

template <>
inline constexpr auto field_table<Color> =
    FieldTable("foxglove.Color", field("r", [](const Color& c) { return c.r / 255.0; }),
               field("g", [](const Color& c) { return c.g / 255.0; }),
               field("b", [](const Color& c) { return c.b / 255.0; }),
               field("a", [](const Color& c) { return c.a / 255.0; }));

static_assert(sizeof(Float3) == 12 && sizeof(Color) == 4 && sizeof(Quaternion) == 32);

}  // namespace tailrace
