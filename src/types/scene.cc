#include "tailrace/types/scene.h"

#include "types/adapter.h"
#include "types/checks.h"
#include "types/file_formats.h"
#include "types/foxglove_scene.h"

namespace tailrace {

foxglove::CubePrimitive foxglove::ToCube::operator()(size_t index) const {
  const auto widen = [](Float3 v) { return Vector3{v.x, v.y, v.z}; };
  return {.pose = {widen(boxes->centers[index]), detail::one_or_each(boxes->rotations, index)},
          .size = widen(detail::one_or_each(boxes->sizes, index)),
          .color = detail::one_or_each(boxes->colors, index)};
}

namespace detail {
namespace {

using foxglove::SceneUpdate;

/// An update of one entity, as yet without shapes.
SceneUpdate update_for(const auto& entity, int64_t time_ns) {
  return {.entities = {{{.timestamp = foxglove::timestamp_of(entity, time_ns),
                         .frame_id = entity.frame_id,
                         .id = entity.id,
                         .lifetime = foxglove::to_duration(entity.lifetime_ns),
                         .frame_locked = true}}}};
}

/// One colour for all goes in a primitive's `color` instead.
std::span<const Color> vertex_colors(std::span<const Color> colors) {
  return colors.size() > 1 ? colors : std::span<const Color>();
}

std::string_view media_type_of(const Asset3D& asset) {
  return asset.media_type.empty() ? detect_model_media_type(asset.contents) : asset.media_type;
}

Status check_lifetime(int64_t lifetime_ns) {
  return lifetime_ns < 0 ? invalid_argument("lifetime_ns is negative") : Status();
}

/// For Lines and Mesh3D, whose vertices are taken `group` at a time.
Status check_vertices(const auto& shape, size_t group) {
  const size_t positions = shape.positions.size();
  const bool is_indexed = !shape.indices.empty();
  const size_t vertices = is_indexed ? shape.indices.size() : positions;
  if (vertices % group != 0) {
    return invalid_argument(is_indexed ? "indices" : "positions", " has ",
                            count_of(vertices, "value"), ", which is not a multiple of ", group);
  }
  for (size_t i = 0; i < shape.indices.size(); ++i) {
    if (shape.indices[i] >= positions) {
      return invalid_argument("indices[", i, "] is ", shape.indices[i], ", out of range for ",
                              count_of(positions, "position"));
    }
  }
  TR_TRY(check_one_or_each("colors", shape.colors.size(), positions, "position"));
  TR_TRY(check_pose(shape.pose));
  return check_lifetime(shape.lifetime_ns);
}

}  // namespace

template <>
struct Adapter<Lines> {
  static constexpr std::string_view name = "Lines";

  static Status check(const Lines& lines) {
    if (lines.type > LineType::list) return invalid_argument("type is no LineType");
    if (!(lines.thickness > 0)) {
      return invalid_argument("thickness must be positive, not ", lines.thickness);
    }
    return check_vertices(lines, lines.type == LineType::list ? 2 : 1);
  }

  static SceneUpdate to_wire(const Lines& lines, int64_t time_ns) {
    SceneUpdate update = update_for(lines, time_ns);
    update.entities[0].lines.value = {.type = static_cast<foxglove::LinePrimitiveType>(lines.type),
                                      .pose = lines.pose,
                                      .thickness = lines.thickness,
                                      .scale_invariant = lines.thickness_in_pixels,
                                      .points = lines.positions,
                                      .color = one_or_each(lines.colors, 0),
                                      .colors = vertex_colors(lines.colors),
                                      .indices = foxglove::Indices(lines.indices, {})};
    return update;
  }
};

template <>
struct Adapter<Boxes> {
  static constexpr std::string_view name = "Boxes";

  static Status check(const Boxes& boxes) {
    const size_t count = boxes.centers.size();
    if (count > 0 && boxes.sizes.empty()) return invalid_argument("sizes is empty");
    TR_TRY(check_one_or_each("sizes", boxes.sizes.size(), count, "center"));
    TR_TRY(check_one_or_each("rotations", boxes.rotations.size(), count, "center"));
    TR_TRY(check_one_or_each("colors", boxes.colors.size(), count, "center"));
    for (const Quaternion& each : boxes.rotations) TR_TRY(check_rotation("one of rotations", each));
    return check_lifetime(boxes.lifetime_ns);
  }

  static SceneUpdate to_wire(const Boxes& boxes, int64_t time_ns) {
    SceneUpdate update = update_for(boxes, time_ns);
    update.entities[0].cubes =
        foxglove::Cubes(std::views::iota(size_t{0}, boxes.centers.size()), {&boxes});
    return update;
  }
};

template <>
struct Adapter<Mesh3D> {
  static constexpr std::string_view name = "Mesh3D";

  static Status check(const Mesh3D& mesh) { return check_vertices(mesh, 3); }

  static SceneUpdate to_wire(const Mesh3D& mesh, int64_t time_ns) {
    SceneUpdate update = update_for(mesh, time_ns);
    update.entities[0].triangles.value = {.pose = mesh.pose,
                                          .points = mesh.positions,
                                          .color = one_or_each(mesh.colors, 0),
                                          .colors = vertex_colors(mesh.colors),
                                          .indices = foxglove::Indices(mesh.indices, {})};
    return update;
  }
};

template <>
struct Adapter<Asset3D> {
  static constexpr std::string_view name = "Asset3D";

  static Status check(const Asset3D& asset) {
    if (asset.contents.empty()) return invalid_argument("contents is empty");
    const std::string_view media_type = media_type_of(asset);
    if (media_type.empty()) {
      return invalid_argument("contents does not look like glTF, OBJ or STL; give its media_type");
    }
    if (std::ranges::count(model_media_types, media_type) == 0) {
      return not_one_of("media_type", media_type, model_media_types);
    }
    TR_TRY(check_pose(asset.pose));
    TR_TRY(check_finite("scale", asset.scale));
    return check_lifetime(asset.lifetime_ns);
  }

  static SceneUpdate to_wire(const Asset3D& asset, int64_t time_ns) {
    SceneUpdate update = update_for(asset, time_ns);
    update.entities[0].models.value = {.pose = asset.pose,
                                       .scale = asset.scale,
                                       .color = asset.color.value_or(Color()),
                                       .override_color = asset.color.has_value(),
                                       .media_type = media_type_of(asset),
                                       .data = asset.contents};
    return update;
  }
};

template struct BuiltinEncoder<Lines>;
template struct BuiltinEncoder<Boxes>;
template struct BuiltinEncoder<Mesh3D>;
template struct BuiltinEncoder<Asset3D>;

}  // namespace detail
}  // namespace tailrace
