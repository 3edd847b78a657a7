#pragma once

#include <array>
#include <optional>
#include <ranges>

#include "base/bytes.h"
#include "tailrace/types/scene.h"
#include "types/foxglove.h"

// foxglove.SceneUpdate and all that it holds, including the shapes that Tailrace never writes.

namespace tailrace::foxglove {

enum class DeletionType : uint8_t {};

inline constexpr auto deletion_types = std::to_array<EnumValue>({{"MATCHING_ID", 0}, {"ALL", 1}});
inline constexpr auto line_types = std::to_array<EnumValue>({{"LINE_STRIP", LineType::strip},
                                                             {"LINE_LOOP", LineType::loop},
                                                             {"LINE_LIST", LineType::list}});

/// Our own LineType is left free for users to describe.
enum class LinePrimitiveType : uint8_t {};

}  // namespace tailrace::foxglove

namespace tailrace {

template <>
inline constexpr EnumTable enum_table<foxglove::DeletionType> =
    foxglove::nested_enum("Type", foxglove::deletion_types);
template <>
inline constexpr EnumTable enum_table<foxglove::LinePrimitiveType> =
    foxglove::nested_enum("Type", foxglove::line_types);

}  // namespace tailrace

namespace tailrace::foxglove {

struct ToFixed32 {
  Fixed32 operator()(uint32_t index) const { return Fixed32{index}; }
};
using Indices = std::ranges::transform_view<std::span<const uint32_t>, ToFixed32>;

struct ArrowPrimitive {
  Pose pose;
  double shaft_length;
  double shaft_diameter;
  double head_length;
  double head_diameter;
  Color color;
  TAILRACE_FIELDS("foxglove.ArrowPrimitive", pose, shaft_length, shaft_diameter, head_length,
                  head_diameter, color);
};

struct CubePrimitive {
  Pose pose;
  Vector3 size;
  Color color;
  TAILRACE_FIELDS("foxglove.CubePrimitive", pose, size, color);
};

struct SpherePrimitive {
  Pose pose;
  Vector3 size;
  Color color;
  TAILRACE_FIELDS("foxglove.SpherePrimitive", pose, size, color);
};

struct CylinderPrimitive {
  Pose pose;
  Vector3 size;
  double bottom_scale;
  double top_scale;
  Color color;
  TAILRACE_FIELDS("foxglove.CylinderPrimitive", pose, size, bottom_scale, top_scale, color);
};

struct LinePrimitive {
  LinePrimitiveType type;
  Pose pose;
  double thickness;
  bool scale_invariant;
  std::span<const Float3> points;
  Color color;
  std::span<const Color> colors;
  Indices indices;
  TAILRACE_FIELDS("foxglove.LinePrimitive", type, pose, thickness, scale_invariant, points, color,
                  colors, indices);
};

struct TriangleListPrimitive {
  Pose pose;
  std::span<const Float3> points;
  Color color;
  std::span<const Color> colors;
  Indices indices;
  TAILRACE_FIELDS("foxglove.TriangleListPrimitive", pose, points, color, colors, indices);
};

struct TextPrimitive {
  Pose pose;
  bool billboard;
  double font_size;
  bool scale_invariant;
  Color color;
  std::string_view text;
  TAILRACE_FIELDS("foxglove.TextPrimitive", pose, billboard, font_size, scale_invariant, color,
                  text);
};

struct ModelPrimitive {
  Pose pose;
  Vector3 scale;
  Color color;
  bool override_color;
  std::string_view url;
  std::string_view media_type;
  Bytes data;
  TAILRACE_FIELDS("foxglove.ModelPrimitive", pose, scale, color, override_color, url, media_type,
                  data);
};

/// Makes each cube as it is written, so that no list of them is built.
struct ToCube {
  CubePrimitive operator()(size_t index) const;
  const Boxes* boxes = nullptr;
};
using Cubes = std::ranges::transform_view<std::ranges::iota_view<size_t, size_t>, ToCube>;

/// A list of at most one value, which it owns.
template <typename T>
struct AtMostOne {
  const T* begin() const { return value ? &*value : nullptr; }
  const T* end() const { return value ? &*value + 1 : nullptr; }
  std::optional<T> value;
};

struct SceneEntity {
  Timestamp timestamp;
  std::string_view frame_id;
  std::string_view id;
  Duration lifetime;
  bool frame_locked;
  std::span<const KeyValuePair> metadata;
  std::span<const ArrowPrimitive> arrows;
  Cubes cubes;
  std::span<const SpherePrimitive> spheres;
  std::span<const CylinderPrimitive> cylinders;
  AtMostOne<LinePrimitive> lines;
  AtMostOne<TriangleListPrimitive> triangles;
  std::span<const TextPrimitive> texts;
  AtMostOne<ModelPrimitive> models;
  TAILRACE_FIELDS("foxglove.SceneEntity", timestamp, frame_id, id, lifetime, frame_locked, metadata,
                  arrows, cubes, spheres, cylinders, lines, triangles, texts, models);
};

struct SceneEntityDeletion {
  Timestamp timestamp;
  DeletionType type;
  std::string_view id;
  TAILRACE_FIELDS("foxglove.SceneEntityDeletion", timestamp, type, id);
};

struct SceneUpdate {
  std::span<const SceneEntityDeletion> deletions;
  std::array<SceneEntity, 1> entities;
  TAILRACE_FIELDS("foxglove.SceneUpdate", deletions, entities);
};

}  // namespace tailrace::foxglove
