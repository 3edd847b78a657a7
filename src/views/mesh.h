#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tailrace/status.h"
#include "tailrace/types/geometry.h"
#include "views/pixels.h"
#include "views/room.h"

namespace tailrace::views {

struct Bounds {
  Float3 least;
  Float3 greatest;
};

/// Triangles, as a renderer takes them.
struct Mesh {
  /// What a vertex takes in the lists below, for sizing them before they are made.
  static constexpr size_t vertex_bytes = 2 * sizeof(Float3) + sizeof(Color);

  std::vector<Float3> positions;
  std::vector<Float3> normals;    ///< One for each position: of unit length, or else zero.
  std::vector<Color> colors;      ///< One for each position, in sRGB.
  std::vector<uint32_t> indices;  ///< Three for each triangle. Each names a position.
  std::optional<Bounds> bounds;   ///< Of the finite positions, before `scale` and `pose`.
  Pose pose;
  Vector3 scale = {1, 1, 1};
  std::string media_type;  ///< Of the model that it came from, if one.
  /// In the texture, from its top left: one for each position, or none if there is no texture.
  std::vector<std::array<float, 2>> uvs;
  Pixels texture;  ///< 8-bit RGBA, by which `colors` are multiplied.

  size_t held_bytes() const {
    return heap_bytes(positions, normals, colors, indices, media_type, uvs, texture.data);
  }
};

/// Fails unless each names one of that many points.
Status check_indices(std::span<const uint32_t> indices, size_t points);

/// Checks the indices, finds the bounds, and gives each vertex that has no usable normal that of
/// its triangles, weighted by their areas.
Status complete(Mesh& mesh);

/// From 0 to 1.
inline uint8_t to_color_level(double fraction) {
  constexpr double rounding = 0.5;
  return fraction > 0 ? static_cast<uint8_t>(std::min(fraction, 1.0) * 255 + rounding) : 0;
}

}  // namespace tailrace::views
