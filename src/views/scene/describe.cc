#include "views/scene/describe.h"

namespace tailrace::views::scene {
namespace {

Bytes bytes_in(const auto& list) { return std::as_bytes(std::span(list)); }

/// Of items that are each some floats.
template <typename T>
void write_floats(ShapeWriter& out, std::string_view name, const std::vector<T>& rows) {
  out.array(name, ElementType::float32, {rows.size(), sizeof(T) / sizeof(float)}, bytes_in(rows));
}

void write_colors(ShapeWriter& out, std::span<const Color> colors) {
  out.array("colors", ElementType::uint8, {colors.size(), 4}, bytes_in(colors));
}

void write_values(ShapeWriter& out, const Values& values, std::initializer_list<uint64_t> extents) {
  out.text("field", values.field);
  out.number("min", values.least);
  out.number("max", values.greatest);
  out.array("values", ElementType::float32, extents, bytes_in(values.values));
}

void write(ShapeWriter& out, const Points& points) {
  out.text("kind", "points");
  write_floats(out, "positions", points.positions);
  out.number("size", points.size);
  out.flag("size_in_pixels", points.size_in_pixels);
  out.texts("fields", points.fields);
  if (points.values) {
    write_values(out, *points.values, {points.positions.size()});
  } else {
    write_colors(out, points.colors);
  }
}

void write(ShapeWriter& out, const Segments& segments) {
  out.text("kind", "lines");
  write_floats(out, "positions", segments.positions);
  write_colors(out, segments.colors);
  out.number("width", segments.width);
  out.flag("width_in_pixels", segments.width_in_pixels);
}

void write(ShapeWriter& out, const Solids& solids) {
  constexpr std::array names = {"box", "sphere", "cylinder", "cone", "arrow"};
  out.text("kind", "solids");
  out.text("solid", names.at(static_cast<size_t>(solids.solid)));
  out.flag("wireframe", solids.is_wireframe);
  write_floats(out, "positions", solids.positions);
  write_floats(out, "orientations", solids.orientations);
  write_floats(out, "sizes", solids.sizes);
  write_colors(out, solids.colors);
}

void write(ShapeWriter& out, const Poses& poses) {
  out.text("kind", "poses");
  write_floats(out, "positions", poses.positions);
  write_floats(out, "orientations", poses.orientations);
}

void write(ShapeWriter& out, const Triangles& triangles) {
  const Mesh& mesh = *triangles.mesh;
  out.text("kind", "mesh");
  write_floats(out, "positions", mesh.positions);
  write_floats(out, "normals", mesh.normals);
  out.array("indices", ElementType::uint32, {mesh.indices.size() / 3, 3}, bytes_in(mesh.indices));
  if (triangles.color) {
    write_colors(out, {&*triangles.color, 1});
    return;
  }
  write_colors(out, mesh.colors);
  if (mesh.uvs.empty()) return;
  write_floats(out, "uvs", mesh.uvs);
  out.array("texture", ElementType::uint8, {mesh.texture.height, mesh.texture.width, 4},
            mesh.texture.data);
}

void write(ShapeWriter& out, const Text& text) {
  const auto level = [](uint8_t value) -> double { return value; };
  const auto [r, g, b, a] = text.color;
  out.text("kind", "text");
  out.text("text", text.text);
  out.number("size", text.size);
  out.flag("size_in_pixels", text.size_in_pixels);
  out.numbers("color", {level(r), level(g), level(b), level(a)});
}

void write(ShapeWriter& out, const Grid& grid) {
  out.text("kind", "grid");
  out.numbers("cell_size", {grid.cell_size[0], grid.cell_size[1]});
  out.texts("fields", grid.fields);
  if (grid.values) {
    write_values(out, *grid.values, {grid.rows, grid.columns});
  } else if (grid.colors.empty()) {
    out.array("occupancy", ElementType::int8, {grid.rows, grid.columns}, bytes_in(grid.occupancy));
  } else {
    out.array("colors", ElementType::uint8, {grid.rows, grid.columns, 4}, bytes_in(grid.colors));
  }
}

void write(ShapeWriter& out, const Frustum& frustum) {
  out.text("kind", "frustum");
  out.number("width", frustum.width);
  out.number("height", frustum.height);
  out.number("fx", frustum.fx);
  out.number("fy", frustum.fy);
  out.number("cx", frustum.cx);
  out.number("cy", frustum.cy);
}

}  // namespace

void describe(const Shape& shape, ShapeWriter& out) {
  std::visit([&](const auto& geometry) { write(out, geometry); }, shape.geometry);
  const auto& [position, turn] = shape.pose;
  out.numbers("scale", {shape.scale.x, shape.scale.y, shape.scale.z});
  out.numbers("orientation", {turn.x, turn.y, turn.z, turn.w});
  out.numbers("position", {position.x, position.y, position.z});
}

}  // namespace tailrace::views::scene
