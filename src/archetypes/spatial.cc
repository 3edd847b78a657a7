// Cameras, meshes and models.

#include <cmath>

#include "archetypes/components.h"
#include "archetypes/conversions.h"
#include "tailrace/types.h"

namespace tailrace::archetypes {

using columns::Cell;

Converted to_pinhole(const Entity& entity) {
  const std::string parent = entity["parent_frame"].text();
  const Cell matrix = entity["image_from_camera"];
  const double cx = number_at(matrix, 6);
  const double cy = number_at(matrix, 7);
  const auto extent = [&](int64_t axis, double centre) {
    const double pixels = element_or_last(entity["resolution"], axis).number().value_or(2 * centre);
    return pixels >= 0 && pixels < UINT32_MAX ? static_cast<uint32_t>(std::llround(pixels)) : 0;
  };
  return entity.as(Pinhole{.width = extent(0, cx),
                           .height = extent(1, cy),
                           .fx = number_at(matrix, 0),
                           .fy = number_at(matrix, 4),
                           .cx = cx,
                           .cy = cy,
                           .frame_id = parent.empty() ? entity.frame() : parent});
}

Converted to_mesh(const Entity& entity) {
  const std::vector<Float3> positions = to_positions(entity["vertex_positions"]);
  std::vector<uint32_t> indices;
  for (const Cell& triangle : entity["triangle_indices"].items()) {
    for (int64_t corner = 0; corner < 3; ++corner) {
      indices.push_back(
          static_cast<uint32_t>(element_or_last(triangle, corner).integer().value_or(UINT32_MAX)));
    }
  }
  std::vector<Color> colors = to_colors(entity["vertex_colors"], positions.size());
  if (colors.empty()) colors = to_colors(entity["albedo_factor"], positions.size());
  return entity.as(Mesh3D{.positions = positions,
                          .indices = indices,
                          .colors = colors,
                          .id = entity.archetype(),
                          .frame_id = entity.frame()});
}

Converted to_asset(const Entity& entity) {
  const Cell albedo = entity["albedo_factor"];
  return entity.as(
      Asset3D{.contents = entity["blob"].bytes(),
              .media_type = entity["media_type"].text(),
              .color = albedo.is_null() ? std::nullopt : std::optional(to_color(albedo)),
              .id = entity.archetype(),
              .frame_id = entity.frame()});
}

}  // namespace tailrace::archetypes
