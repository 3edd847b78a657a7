#include "views/primitives.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <numeric>

#include "columns/numbers.h"
#include "views/model.h"

namespace tailrace::views {
namespace {

using columns::Cell;

/// Calls `visit` with the index and value of each number. A null, as where JSON leaves a member
/// out, is 0. Goes straight through the column, since a Cell for each would be ten times slower.
Status visit_numbers(const Cell::Elements& list, std::string_view name, const auto& visit) {
  if (list.count == 0) return {};
  const auto read = [&]<typename T>(T) {
    const T* values = list.column->GetValues<T>(1) + list.first;
    const bool has_nulls = list.column->MayHaveNulls();
    for (int64_t i = 0; i < list.count; ++i) {
      const bool is_null = has_nulls && list.column->IsNull(list.first + i);
      visit(i, is_null ? 0 : static_cast<double>(values[i]));
    }
  };
  if (list.column && columns::visit_number_type(list.column->type->id(), read)) return {};
  return unsupported("it has no numbers in ", name);
}

/// That member of each struct in a list. Its column is null if they have none.
Cell::Elements member_of(const Cell::Elements& list, std::string_view name) {
  if (!list.column || list.column->type->id() != arrow::Type::STRUCT) return {.count = list.count};
  const std::optional<int> index = columns::find_field(list.column->type->fields(), name);
  return {index ? list.column->child_data[*index].get() : nullptr, list.column->offset + list.first,
          list.count};
}

/// Fills one member of each of `items`.
template <typename Item, typename Value>
Status read_member(const Cell& primitive, std::string_view list, std::string_view name,
                   std::vector<Item>& items, Value Item::* member) {
  return visit_numbers(member_of(primitive[list].elements(), name), concat(list, '.', name),
                       [&](int64_t i, double value) {
                         if constexpr (std::is_same_v<Item, Color>) {
                           items[i].*member = to_color_level(value);
                         } else {
                           items[i].*member = static_cast<Value>(value);
                         }
                       });
}

double number(const Cell& cell) { return cell.number().value_or(0); }

Vector3 read_vector(const Cell& cell) {
  return {number(cell["x"]), number(cell["y"]), number(cell["z"])};
}

Pose read_pose(const Cell& pose) {
  const auto [x, y, z] = read_vector(pose["orientation"]);
  const double w = number(pose["orientation"]["w"]);
  const bool is_unset = x == 0 && y == 0 && z == 0 && w == 0;
  return {read_vector(pose["position"]), {x, y, z, is_unset ? 1 : w}};
}

Color read_color(const Cell& color) {
  if (color.is_null()) return {};
  const auto level = [&](std::string_view name) { return to_color_level(number(color[name])); };
  return {level("r"), level("g"), level("b"), level("a")};
}

Status read_colors(const Cell& primitive, Mesh& mesh) {
  mesh.colors.assign(mesh.positions.size(), read_color(primitive["color"]));
  const size_t count = primitive["colors"].elements().count;
  if (count == 0) return {};
  if (count != mesh.positions.size()) {
    return damaged("it has ", count_of(count, "colour"), " for ",
                   count_of(mesh.positions.size(), "point"));
  }
  TR_TRY(read_member(primitive, "colors", "r", mesh.colors, &Color::r));
  TR_TRY(read_member(primitive, "colors", "g", mesh.colors, &Color::g));
  TR_TRY(read_member(primitive, "colors", "b", mesh.colors, &Color::b));
  return read_member(primitive, "colors", "a", mesh.colors, &Color::a);
}

}  // namespace

Result<Mesh> read_triangle_list(const Cell& primitive, size_t room) {
  const size_t points = primitive["points"].elements().count;
  const Cell::Elements indices = primitive["indices"].elements();
  const size_t corners = indices.count > 0 ? indices.count : points;
  TR_TRY(check_room("it", points * Mesh::vertex_bytes + corners * sizeof(uint32_t), room));

  Mesh mesh{.pose = read_pose(primitive["pose"])};
  mesh.positions.resize(points);
  TR_TRY(read_member(primitive, "points", "x", mesh.positions, &Float3::x));
  TR_TRY(read_member(primitive, "points", "y", mesh.positions, &Float3::y));
  TR_TRY(read_member(primitive, "points", "z", mesh.positions, &Float3::z));
  TR_TRY(read_colors(primitive, mesh));
  mesh.indices.resize(corners);
  if (indices.count == 0) std::iota(mesh.indices.begin(), mesh.indices.end(), 0);
  TR_TRY(visit_numbers(indices, "indices", [&](int64_t i, double index) {
    mesh.indices[i] = index >= 0 && index < UINT32_MAX ? static_cast<uint32_t>(index) : UINT32_MAX;
  }));
  TR_TRY(complete(mesh));
  return mesh;
}

Result<Mesh> read_model(const Cell& primitive, size_t room) {
  const Bytes file = primitive["data"].bytes();
  if (file.empty()) return unsupported("it has no data, and a model's url is never fetched");
  TR_ASSIGN(Mesh mesh, import_model(file, primitive["media_type"].text(), room));
  mesh.pose = read_pose(primitive["pose"]);
  if (!primitive["scale"].is_null()) mesh.scale = read_vector(primitive["scale"]);
  if (number(primitive["override_color"]) != 0) {
    std::ranges::fill(mesh.colors, read_color(primitive["color"]));
  }
  return mesh;
}

}  // namespace tailrace::views
