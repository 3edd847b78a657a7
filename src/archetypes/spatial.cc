// Cameras, transforms and what a 3D scene holds.

#include <algorithm>
#include <cmath>

#include "archetypes/components.h"
#include "archetypes/conversions.h"
#include "tailrace/types.h"

namespace tailrace::archetypes {
namespace {

using columns::Cell;

std::string text_or(const Cell& cell, const std::string& otherwise) {
  return cell.bytes().empty() ? otherwise : cell.text();
}

}  // namespace

Converted to_pinhole(const Entity& entity) {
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
                           .frame_id = text_or(entity["parent_frame"], entity.frame())});
}

Converted to_transform(const Entity& entity) {
  constexpr int64_t child_from_parent = 2;
  Vector3 translation = to_vector(entity["translation"]);
  Quaternion rotation = multiply(
      multiply(from_axis_angle(entity["rotation_axis_angle"]), from_xyzw(entity["quaternion"])),
      from_matrix(entity["mat3x3"]));
  if (entity["relation"].integer() == child_from_parent) {
    const Quaternion back{-translation.x, -translation.y, -translation.z, 0};
    const Quaternion turned = multiply(multiply(conjugate(rotation), back), rotation);
    translation = {turned.x, turned.y, turned.z};
    rotation = conjugate(rotation);
  }
  return entity.as(
      Transform3D{.parent_frame_id = text_or(entity["parent_frame"], entity.parent_frame()),
                  .child_frame_id = text_or(entity["child_frame"], entity.own_frame()),
                  .translation = translation,
                  .rotation = rotation});
}

Converted to_points(const Entity& entity) {
  const std::vector<Float3> positions = to_positions(entity["positions"]);
  return entity.as(Points3D{.positions = positions,
                            .colors = to_colors(entity["colors"], positions.size()),
                            .frame_id = entity.frame()});
}

Converted to_lines(const Entity& entity) {
  const Cell strip_colors = entity["colors"];
  const bool has_many_colors = strip_colors.elements().count > 1;
  std::vector<Color> colors = to_colors(strip_colors, 0);
  std::vector<Float3> positions;
  std::vector<uint32_t> indices;
  for (int64_t number = 0; const Cell& strip : entity["strips"].items()) {
    const size_t first = positions.size();
    std::ranges::copy(to_positions(strip), std::back_inserter(positions));
    for (auto end = static_cast<uint32_t>(first + 1); end < positions.size(); ++end)
      indices.insert(indices.end(), {end - 1, end});
    if (has_many_colors)
      colors.resize(positions.size(), to_color(element_or_last(strip_colors, number)));
    ++number;
  }
  // With no indices, lone points would be joined to each other.
  if (indices.empty()) {
    positions.clear();
    colors.clear();
  }
  // A negative radius counts points of the screen.
  const double radius = number_at(entity["radii"], 0);
  return entity.as(Lines{.positions = positions,
                         .type = LineType::list,
                         .indices = indices,
                         .colors = colors,
                         .thickness = radius == 0 ? 2 : 2 * std::abs(radius),
                         .thickness_in_pixels = radius <= 0,
                         .id = entity.archetype(),
                         .frame_id = entity.frame()});
}

Converted to_boxes(const Entity& entity) {
  const Cell half_sizes = entity["half_sizes"];
  const Cell given_centers = entity["centers"];
  const Cell axis_angles = entity["rotation_axis_angles"];
  const Cell quaternions = entity["quaternions"];
  int64_t count = half_sizes.elements().count;
  for (const Cell& poses : {given_centers, axis_angles, quaternions}) {
    if (count > 0) count = std::max(count, poses.elements().count);
  }
  std::vector<Float3> centers(count);
  std::vector<Float3> sizes(count);
  std::vector<Quaternion> rotations(count);
  for (int64_t i = 0; i < count; ++i) {
    centers[i] = to_floats(element_or_last(given_centers, i));
    sizes[i] = to_floats(element_or_last(half_sizes, i), 2);
    rotations[i] = multiply(from_axis_angle(element_or_last(axis_angles, i)),
                            from_xyzw(element_or_last(quaternions, i)));
  }
  return entity.as(Boxes{.centers = centers,
                         .sizes = sizes,
                         .rotations = rotations,
                         .colors = to_colors(entity["colors"], count),
                         .id = entity.archetype(),
                         .frame_id = entity.frame()});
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
