#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "tailrace/types/builtin.h"
#include "tailrace/types/geometry.h"

namespace tailrace {

// NOLINTBEGIN(readability-redundant-member-init): see builtin.h.

// Each of these is an entity of a 3D scene, which moves with its frame. It stays until the topic
// has another of the same `id`, or else for `lifetime_ns`, if that is not 0.

enum class LineType : uint8_t {
  strip,  ///< Joins each position to the next.
  loop,   ///< Also joins the last to the first.
  list,   ///< Joins them in pairs.
};

struct Lines {
  std::span<const Float3> positions = {};
  LineType type = LineType::strip;
  std::span<const uint32_t> indices = {};  ///< Into `positions`. By default, each in turn.
  std::span<const Color> colors = {};      ///< None, one for all, or one for each position.
  double thickness = 0.01;                 ///< In metres, unless `thickness_in_pixels`.
  bool thickness_in_pixels = false;
  Pose pose = {};
  std::string_view id = {};
  std::string_view frame_id = {};
  int64_t lifetime_ns = 0;
  std::optional<int64_t> timestamp_ns = {};
};

struct Boxes {
  std::span<const Float3> centers = {};
  std::span<const Float3> sizes = {};  ///< Whole edge lengths: one for all, or one for each box.
  std::span<const Quaternion> rotations = {};  ///< None, one for all, or one for each box.
  std::span<const Color> colors = {};          ///< None, one for all, or one for each box.
  std::string_view id = {};
  std::string_view frame_id = {};
  int64_t lifetime_ns = 0;
  std::optional<int64_t> timestamp_ns = {};
};

struct Mesh3D {
  std::span<const Float3> positions = {};
  /// Into `positions`, three for each triangle. By default, each position in turn.
  std::span<const uint32_t> indices = {};
  std::span<const Color> colors = {};  ///< None, one for all, or one for each position.
  Pose pose = {};
  std::string_view id = {};
  std::string_view frame_id = {};
  int64_t lifetime_ns = 0;
  std::optional<int64_t> timestamp_ns = {};
};

/// The bytes of a model's file, which must not refer to other files.
struct Asset3D {
  std::span<const std::byte> contents = {};
  /// "model/gltf-binary", "model/gltf+json", "model/obj" or "model/stl". By default, detected.
  std::string_view media_type = {};
  Pose pose = {};
  Vector3 scale = {1, 1, 1};
  std::optional<Color> color = {};  ///< Replaces the model's own.
  std::string_view id = {};
  std::string_view frame_id = {};
  int64_t lifetime_ns = 0;
  std::optional<int64_t> timestamp_ns = {};
};

// NOLINTEND(readability-redundant-member-init)

namespace detail {

template <typename T>
struct EntityEncoder : BuiltinEncoder<T> {
  static std::string_view key(const T& entity) { return entity.id; }
  static int64_t lifetime_ns(const T& entity) { return entity.lifetime_ns; }
};

}  // namespace detail

template <>
struct Encoder<Lines> : detail::EntityEncoder<Lines> {};
template <>
struct Encoder<Boxes> : detail::EntityEncoder<Boxes> {};
template <>
struct Encoder<Mesh3D> : detail::EntityEncoder<Mesh3D> {};
template <>
struct Encoder<Asset3D> : detail::EntityEncoder<Asset3D> {};

}  // namespace tailrace
