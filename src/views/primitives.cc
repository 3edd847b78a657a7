#include "views/primitives.h"

#include <numeric>

#include "views/cells.h"
#include "views/model.h"

namespace tailrace::views {

using columns::Cell;

Result<std::vector<Color>> read_vertex_colors(const Cell& primitive, size_t points) {
  const size_t count = primitive["colors"].elements().count;
  if (count == 0) return std::vector{read_color(primitive["color"])};
  if (count == points) return read_colors(primitive["colors"], "colors");
  return damaged("it has ", count_of(count, "colour"), " for ", count_of(points, "point"));
}

Result<std::vector<uint32_t>> read_vertex_order(const Cell& primitive, size_t points) {
  const Cell::Elements given = primitive["indices"].elements();
  if (given.count > 0) return read_indices(given, "indices");
  std::vector<uint32_t> in_turn(points);
  std::iota(in_turn.begin(), in_turn.end(), 0);
  return in_turn;
}

Result<Mesh> read_triangle_list(const Cell& primitive, size_t room) {
  const size_t points = primitive["points"].elements().count;
  const size_t indices = primitive["indices"].elements().count;
  const size_t corners = indices > 0 ? indices : points;
  TR_TRY(check_room("it", points * Mesh::vertex_bytes + corners * sizeof(uint32_t), room));

  Mesh mesh{.pose = read_pose(primitive["pose"])};
  TR_ASSIGN(mesh.positions, read_points(primitive["points"], "points"));
  TR_ASSIGN(mesh.colors, read_vertex_colors(primitive, points));
  mesh.colors.resize(points, Color(mesh.colors.front()));
  TR_ASSIGN(mesh.indices, read_vertex_order(primitive, points));
  TR_TRY(complete(mesh));
  return mesh;
}

Result<Bytes> model_file(const Cell& primitive) {
  const Bytes file = primitive["data"].bytes();
  if (file.empty()) return unsupported("it has no data, and a model's url is never fetched");
  return file;
}

Result<Mesh> read_model(const Cell& primitive, size_t room) {
  TR_ASSIGN(const Bytes file, model_file(primitive));
  TR_ASSIGN(Mesh mesh, import_model(file, primitive["media_type"].text(), room));
  mesh.pose = read_pose(primitive["pose"]);
  if (!primitive["scale"].is_null()) mesh.scale = read_vector(primitive["scale"]);
  if (is_set(primitive["override_color"])) {
    std::ranges::fill(mesh.colors, read_color(primitive["color"]));
  }
  return mesh;
}

}  // namespace tailrace::views
