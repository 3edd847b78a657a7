#include "views/scene/parts.h"

#include <algorithm>
#include <bit>

#include "views/cells.h"
#include "views/mesh.h"
#include "views/model.h"
#include "views/primitives.h"
#include "views/scene/geometry.h"
#include "views/scene/packed.h"

namespace tailrace::views::scene {
namespace {

/// Keeps the items whose positions are finite. `items` may be those positions.
template <typename T>
void keep_finite(std::vector<T>& items, const std::vector<Float3>& positions) {
  size_t kept = 0;
  for (size_t i = 0; i < positions.size(); ++i) {
    if (is_finite(positions[i])) items[kept++] = items[i];
  }
  items.resize(kept);
  items.shrink_to_fit();
}

}  // namespace

Points finish(Points points) {
  if (!std::ranges::all_of(points.positions, [](Float3 p) { return is_finite(p); })) {
    if (points.values) keep_finite(points.values->values, points.positions);
    if (points.colors.size() > 1) keep_finite(points.colors, points.positions);
    keep_finite(points.positions, points.positions);
  }
  if (points.values) find_range(*points.values);
  return points;
}

std::optional<Values> coordinate(std::string_view name, const std::vector<Float3>& positions) {
  for (const auto& [axis, member] :
       {std::pair("x", &Float3::x), {"y", &Float3::y}, {"z", &Float3::z}}) {
    if (name != axis) continue;
    Values values{axis, std::vector<float>(positions.size())};
    std::ranges::transform(positions, values.values.begin(), member);
    return values;
  }
  return std::nullopt;
}

bool add_segment(Segments& segments, Float3 from, Float3 to) {
  if (!is_finite(from) || !is_finite(to)) return false;
  segments.positions.insert(segments.positions.end(), {from, to});
  return true;
}

Result<Segments> read_segments(const columns::Cell& line, LineType type, size_t room) {
  const size_t count = line["points"].elements().count;
  const size_t vertices = std::max<size_t>(count, line["indices"].elements().count);
  TR_TRY(check_room("it", 2 * vertices * (sizeof(Float3) + sizeof(Color)), room));
  TR_ASSIGN(const std::vector<Float3> points, read_points(line["points"], "points"));
  TR_ASSIGN(const std::vector<Color> colors, read_vertex_colors(line, count));
  TR_ASSIGN(std::vector<uint32_t> order, read_vertex_order(line, count));
  TR_TRY(check_indices(order, count));
  if (type == LineType::list && order.size() % 2 != 0) {
    return damaged("it lists ", count_of(order.size(), "end"), " of lines, which is an odd number");
  }
  if (type == LineType::loop && order.size() > 2) order.push_back(order.front());

  const size_t step = type == LineType::list ? 2 : 1;
  Segments segments;
  segments.positions.reserve(2 * order.size() / step);
  if (colors.size() == 1) segments.colors = colors;
  for (size_t end = 1; end < order.size(); end += step) {
    const uint32_t from = order[end - 1];
    const uint32_t to = order[end];
    if (add_segment(segments, points[from], points[to]) && colors.size() > 1) {
      segments.colors.insert(segments.colors.end(), {colors[from], colors[to]});
    }
  }
  return segments;
}

void Arrows::add(const Pose& pose, const ArrowSize& size, Color color) {
  constexpr Quaternion z_to_x = {0, half_root, 0, half_root};
  const auto add_part = [&](Solids& parts, double start, double extent, double diameter) {
    if (extent == 0) return;
    parts.add(compose(pose, {{start + extent / 2, 0, 0}, z_to_x}), {diameter, diameter, extent},
              color);
  };
  add_part(shafts_, 0, size.shaft_length, size.shaft_diameter);
  add_part(heads_, size.shaft_length, size.head_length, size.head_diameter);
}

void Arrows::move_to(Shapes& shapes, const Pose& placement) && {
  add_solids(shapes, std::move(shafts_), placement);
  add_solids(shapes, std::move(heads_), placement);
}

void add_solids(Shapes& shapes, Solids solids, const Pose& placement) {
  if (solids.positions.empty()) return;
  Shape& shape = shapes.emplace_back();
  shape.geometry = std::move(solids);
  shape.pose = placement;
}

Shape to_shape(Mesh mesh) {
  const auto differ = [](Color a, Color b) {
    return std::bit_cast<uint32_t>(a) != std::bit_cast<uint32_t>(b);
  };
  if (!mesh.colors.empty() &&
      std::ranges::adjacent_find(mesh.colors, differ) == mesh.colors.end()) {
    mesh.colors = std::vector{mesh.colors.front()};
  }
  const Pose pose = mesh.pose;
  const Vector3 scale = mesh.scale;
  return {Triangles{std::make_shared<const Mesh>(std::move(mesh))}, pose, scale};
}

Result<Shapes> import_shapes(Bytes file, std::string_view media_type, size_t room) {
  TR_ASSIGN(std::vector<Mesh> meshes, import_textured_model(file, media_type, room));
  Shapes shapes;
  for (Mesh& mesh : meshes) shapes.push_back(to_shape(std::move(mesh)));
  return shapes;
}

void turn_upright(Shape& model) {
  if (std::get<Triangles>(model.geometry).mesh->media_type.starts_with("model/gltf")) {
    model.pose.orientation = {half_root, 0, 0, half_root};
  }
}

void place(Shape& model, const Pose& pose, const Vector3& scale) {
  // The page scales first, and so along the axes that the model had before it was turned.
  const auto [x, y, z] = compose({{}, model.pose.orientation}, {{0, 1, 0}}).position;
  const bool is_on_its_side = std::abs(z) > std::abs(y);
  model.scale = scaled(model.scale, is_on_its_side ? Vector3{scale.x, scale.z, scale.y} : scale);
  model.pose = compose(pose, {scaled(model.pose.position, scale), model.pose.orientation});
}

void paint(Shape& model, Color color) { std::get<Triangles>(model.geometry).color = color; }

}  // namespace tailrace::views::scene
