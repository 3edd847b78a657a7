// The spatial archetypes of a Rerun entity. They are read straight from their components, since our
// own types, into which src/archetypes converts, cannot hold radii, labels, normals or textures.

#include <arrow/type.h>

#include <algorithm>

#include "archetypes/components.h"
#include "archetypes/entity.h"
#include "views/cells.h"
#include "views/scene/geometry.h"
#include "views/scene/parts.h"
#include "views/scene/readers.h"
#include "views/texture.h"

namespace tailrace::views::scene {
namespace {

using archetypes::element_or_last;
using archetypes::Entity;
using archetypes::multiply;
using archetypes::number_at;
using archetypes::to_color;
using archetypes::to_colors;
using archetypes::to_positions;
using archetypes::to_vector;
using columns::Cell;

int64_t count_in(const Cell& list) { return list.elements().count; }

Color color_at(const Entity& entity, int64_t index) {
  const Cell color = element_or_last(entity["colors"], index);
  return color.is_null() ? default_blue : to_color(color);
}

/// Twice a radius. A negative one counts points of the screen.
struct Width {
  Width(double radius, double usual_pixels)
      : value(radius == 0 ? usual_pixels : 2 * std::abs(radius)), is_in_pixels(radius <= 0) {}

  double value;
  bool is_in_pixels;
};

Quaternion rotation_at(const Entity& entity, int64_t index) {
  return multiply(
      archetypes::from_axis_angle(element_or_last(entity["rotation_axis_angles"], index)),
      archetypes::from_xyzw(element_or_last(entity["quaternions"], index)));
}

/// An entity's InstancePoses3D.
class Instances {
 public:
  explicit Instances(const store::Latest& state) : poses_(state, "InstancePoses3D") {}

  /// At least one.
  int64_t count() const {
    return std::max({int64_t{1}, count_in(poses_["translations"]), count_in(poses_["scales"]),
                     count_in(poses_["rotation_axis_angles"]), count_in(poses_["quaternions"]),
                     count_in(poses_["mat3x3"])});
  }
  Pose pose(int64_t index) const {
    return {to_vector(element_or_last(poses_["translations"], index)),
            multiply(rotation_at(poses_, index),
                     archetypes::from_matrix(element_or_last(poses_["mat3x3"], index)))};
  }
  Vector3 scale(int64_t index) const {
    const Cell given = element_or_last(poses_["scales"], index);
    return given.is_null() ? Vector3{1, 1, 1} : to_vector(given);
  }

  /// Moves shapes to the first pose.
  Shapes once(Shapes shapes) const {
    for (Shape& shape : shapes) place(shape, pose(0), scale(0));
    return shapes;
  }

  Result<Shapes> at_each(const Shapes& meshes, size_t room) const {
    uint64_t bytes = 0;
    for (const Shape& mesh : meshes) {
      bytes += sizeof mesh + std::get<Triangles>(mesh.geometry).mesh->held_bytes();
    }
    const int64_t copies = count();
    TR_TRY(check_room("it", saturating_product({bytes, static_cast<uint64_t>(copies)}), room));
    Shapes shapes;
    for (int64_t i = 0; i < copies; ++i) {
      for (const Shape& mesh : meshes) place(shapes.emplace_back(mesh), pose(i), scale(i));
    }
    return shapes;
  }

 private:
  const Entity poses_;
};

/// As Rerun, it shows many labels only if asked to.
void add_labels(const Entity& entity, std::span<const Float3> places, Shapes& shapes) {
  constexpr size_t few = 30;
  constexpr size_t most = 1000;
  constexpr double pixels = 13;
  const Cell labels = entity["labels"];
  const size_t count = std::min({places.size(), most, static_cast<size_t>(count_in(labels))});
  const Cell shown = element_or_last(entity["show_labels"], 0);
  if (shown.is_null() ? count > few : !is_set(shown)) return;
  for (int64_t i = 0; std::cmp_less(i, count); ++i) {
    if (!is_finite(places[i])) continue;
    shapes.push_back({Text{element_or_last(labels, i).text(), pixels, true, color_at(entity, i)},
                      {widen(places[i])}});
  }
}

Result<Shapes> read_points3d(const store::Latest& state, const Reading& reading) {
  const Entity entity(state, "Points3D");
  TR_TRY(check_room("it", count_in(entity["positions"]) * (sizeof(Float3) + sizeof(Color)),
                    reading.room));
  const Width width(number_at(entity["radii"], 0), 3);
  Points points{
      to_positions(entity["positions"]), width.value, width.is_in_pixels, {"x", "y", "z"}};
  if (reading.color_by.empty())
    points.colors = to_colors(entity["colors"], points.positions.size());
  if (points.colors.empty()) {
    points.values = coordinate(reading.color_by.empty() ? "z" : reading.color_by, points.positions);
    if (!points.values) return unknown_name("field", reading.color_by, points.fields);
  }
  Shapes shapes(1);
  add_labels(entity, points.positions, shapes);
  shapes.front().geometry = finish(std::move(points));
  return Instances(state).once(std::move(shapes));
}

/// A shape for each run of strips that are equally wide.
Result<Shapes> read_strips(const store::Latest& state, const Reading& reading) {
  const Entity entity(state, "LineStrips3D");
  const std::vector<Cell> strips = entity["strips"].items();
  uint64_t ends = 0;
  for (const Cell& strip : strips) ends += 2 * count_in(strip);
  TR_TRY(check_room("it", ends * (sizeof(Float3) + sizeof(Color)), reading.room));
  const Cell radii = entity["radii"];
  const bool has_many_colors = count_in(entity["colors"]) > 1;
  Shapes shapes;
  std::vector<Float3> middles;
  for (int64_t i = 0; i < std::ssize(strips); ++i) {
    if (i == 0 || number_at(radii, i) != number_at(radii, i - 1)) {
      const Width width(number_at(radii, i), 2);
      shapes.push_back({Segments{.width = width.value, .width_in_pixels = width.is_in_pixels}});
    }
    auto& segments = std::get<Segments>(shapes.back().geometry);
    const std::vector<Float3> points = to_positions(strips[i]);
    for (size_t end = 1; end < points.size(); ++end) {
      add_segment(segments, points[end - 1], points[end]);
    }
    segments.colors.resize(has_many_colors ? segments.positions.size() : 1, color_at(entity, i));
    middles.push_back(points.empty() ? Float3{NAN} : points[points.size() / 2]);
  }
  add_labels(entity, middles, shapes);
  return Instances(state).once(std::move(shapes));
}

Result<Shapes> read_solids(const store::Latest& state, const Entity& entity, Solid solid,
                           size_t room) {
  constexpr int64_t solid_fill = 3;
  const Instances instances(state);
  const Cell half_sizes = entity["half_sizes"];
  const Cell centers = entity["centers"];
  const int64_t count =
      std::max({count_in(half_sizes), count_in(centers), count_in(entity["quaternions"]),
                count_in(entity["rotation_axis_angles"]), instances.count()});
  TR_TRY(check_room("it", count * Solids::instance_bytes, room));
  Solids solids{solid, element_or_last(entity["fill_mode"], 0).integer() != solid_fill};
  for (int64_t i = 0; i < count; ++i) {
    const Vector3 scale = instances.scale(i);
    const Vector3 half = scaled(to_vector(element_or_last(half_sizes, i)), scale);
    const Pose own{scaled(to_vector(element_or_last(centers, i)), scale), rotation_at(entity, i)};
    solids.add(compose(instances.pose(i), own), sum(half, half), color_at(entity, i));
  }
  Shapes shapes(1);
  add_labels(entity, solids.positions, shapes);
  shapes.front().geometry = std::move(solids);
  return shapes;
}

Result<Shapes> read_boxes(const store::Latest& state, const Reading& reading) {
  return read_solids(state, {state, "Boxes3D"}, Solid::box, reading.room);
}

Result<Shapes> read_ellipsoids(const store::Latest& state, const Reading& reading) {
  return read_solids(state, {state, "Ellipsoids3D"}, Solid::sphere, reading.room);
}

Result<Shapes> read_arrows(const store::Latest& state, const Reading& reading) {
  constexpr double usual_head_share = 0.1;
  const Entity entity(state, "Arrows3D");
  TR_TRY(check_room("it", count_in(entity["vectors"]) * Solids::instance_bytes, reading.room));
  const Cell origins = entity["origins"];
  const Cell radii = entity["radii"];
  Solids arrows{Solid::arrow};
  std::vector<Float3> tips;
  for (int64_t i = 0; const Float3 vector : to_positions(entity["vectors"])) {
    const Vector3 origin = to_vector(element_or_last(origins, i));
    const double whole = length(widen(vector));
    // The radius is the shaft's, and the head is twice as wide.
    const double radius = number_at(radii, i);
    const double head = radius > 0 ? 4 * radius : usual_head_share * whole;
    arrows.add({origin, aim(widen(vector))}, {whole, head, head}, color_at(entity, i++));
    tips.push_back(narrow(sum(origin, widen(vector))));
  }
  Shapes shapes;
  add_solids(shapes, std::move(arrows));
  add_labels(entity, tips, shapes);
  return Instances(state).once(std::move(shapes));
}

Status add_texture(const Entity& entity, size_t room, Mesh& mesh) {
  const Cell format = element_or_last(entity["albedo_texture_format"], 0);
  const Cell uvs = entity["vertex_texcoords"];
  if (format.is_null() || std::cmp_not_equal(count_in(uvs), mesh.positions.size())) return {};
  RawImage image{.width = static_cast<uint32_t>(format["width"].integer().value_or(0)),
                 .height = static_cast<uint32_t>(format["height"].integer().value_or(0)),
                 .data = element_or_last(entity["albedo_texture_buffer"], 0).bytes()};
  TR_ASSIGN(image.encoding, archetypes::encoding_of(format, false));
  TR_ASSIGN(Pixels picture, decode_raw(image, room));
  TR_ASSIGN(mesh.texture, to_texture(std::move(picture), room));
  mesh.uvs.reserve(mesh.positions.size());
  for (const Float3 uv : to_positions(uvs)) mesh.uvs.push_back({uv.x, uv.y});
  return {};
}

Color tinted(Color color, Color tint) {
  const auto level = [](int a, int b) { return static_cast<uint8_t>((a * b + 127) / UINT8_MAX); };
  return {level(color.r, tint.r), level(color.g, tint.g), level(color.b, tint.b),
          level(color.a, tint.a)};
}

Result<Shapes> read_mesh3d(const store::Latest& state, const Reading& reading) {
  const Entity entity(state, "Mesh3D");
  const size_t count = count_in(entity["vertex_positions"]);
  const auto [triangles, first, faces] = entity["triangle_indices"].elements();
  TR_TRY(check_room("it", count * Mesh::vertex_bytes + faces * 3 * sizeof(uint32_t), reading.room));
  Mesh mesh{to_positions(entity["vertex_positions"]), to_positions(entity["vertex_normals"]),
            to_colors(entity["vertex_colors"], count)};
  mesh.indices.reserve(faces > 0 ? 3 * faces : count);
  for (int64_t face = 0; face < faces; ++face) {
    const Cell corners(*triangles, first + face);
    for (int64_t corner = 0; corner < 3; ++corner) {
      mesh.indices.push_back(
          static_cast<uint32_t>(element_or_last(corners, corner).integer().value_or(UINT32_MAX)));
    }
  }
  for (uint32_t i = 0; faces == 0 && i < count; ++i) mesh.indices.push_back(i);
  if (mesh.colors.empty()) mesh.colors.emplace_back();
  const Color albedo = to_color(element_or_last(entity["albedo_factor"], 0));
  for (Color& color : mesh.colors) color = tinted(color, albedo);
  TR_TRY(complete(mesh));
  TR_TRY(add_texture(entity, reading.room, mesh));
  return Instances(state).at_each({to_shape(std::move(mesh))}, reading.room);
}

/// It stays in its file's axes, as in Rerun, where the entity's transform is what turns it.
Result<Shapes> read_asset(const store::Latest& state, const Reading& reading) {
  const Entity entity(state, "Asset3D");
  TR_ASSIGN(Shapes parts,
            import_shapes(entity["blob"].bytes(), entity["media_type"].text(), reading.room));
  if (const Cell albedo = entity["albedo_factor"]; !albedo.is_null()) {
    for (Shape& part : parts) paint(part, to_color(albedo));
  }
  return Instances(state).at_each(parts, reading.room);
}

/// Turns the optical axes to where `camera_xyz` says that right and down are.
Quaternion optical_axes(const Cell& camera_xyz) {
  enum Direction : uint8_t { up = 1, down, right, left };
  const auto towards = [&](Direction positive, Direction negative) {
    const auto along = [&](int64_t axis) -> double {
      const auto direction = element_or_last(camera_xyz, axis).integer();
      return direction == negative ? -1 : static_cast<int>(direction == positive);
    };
    return Vector3{along(0), along(1), along(2)};
  };
  if (count_in(camera_xyz) != 3) return {};
  Quaternion turn = aim(towards(right, left));
  for (int quarter = 0; quarter < 4; ++quarter) {
    const Vector3 y = compose({{}, turn}, {{0, 1, 0}}).position;
    if (length(difference(y, towards(down, up))) < 1) break;
    turn = multiply(turn, {half_root, 0, 0, half_root});
  }
  return turn;
}

Result<Shapes> read_pinhole(const store::Latest& state, const Reading& reading) {
  TR_ASSIGN(const store::Latest calibration, archetypes::convert(state, Kind::camera));
  TR_ASSIGN(Shapes shapes, read_camera(calibration, reading));
  shapes.front().pose.orientation = optical_axes(state["Pinhole:camera_xyz"]);
  return shapes;
}

struct Archetype {
  std::string_view name;
  std::string_view member;  ///< Without which there is nothing to draw.
  MessageReader* read;
};

constexpr auto drawn_archetypes = std::to_array<Archetype>({
    {"Arrows3D", "vectors", read_arrows},
    {"Asset3D", "blob", read_asset},
    {"Boxes3D", "half_sizes", read_boxes},
    {"Ellipsoids3D", "half_sizes", read_ellipsoids},
    {"LineStrips3D", "strips", read_strips},
    {"Mesh3D", "vertex_positions", read_mesh3d},
    {"Pinhole", "image_from_camera", read_pinhole},
    {"Points3D", "positions", read_points3d},
});

/// The fields that its item is made of, so that it outlasts changes to the rest, such as the
/// entity's transform. None if the entity has never had the archetype.
std::vector<std::string> fields_for(const Archetype& archetype, const Fields& all) {
  std::vector<std::string> names;
  bool is_there = false;
  for (const auto& field : all) {
    const std::string_view owner =
        std::string_view(field->name()).substr(0, field->name().find(':'));
    is_there |= owner == archetype.name;
    if (owner == archetype.name || owner == "InstancePoses3D" || owner == "CoordinateFrame") {
      names.push_back(field->name());
    }
  }
  return is_there ? names : std::vector<std::string>();
}

KeptItem read_item(const Archetype& archetype, const store::Latest& state, const Reading& reading) {
  constexpr std::string_view path_mark = "tf#";
  const Entity entity(state, archetype.name);
  const Cell essential = entity[archetype.member];
  if (count_in(essential) == 0 && essential.bytes().empty()) return {};
  std::string frame = entity["parent_frame"].text();
  if (frame.empty()) frame = entity.frame();
  if (frame.starts_with(path_mark)) frame.erase(0, path_mark.size());
  return {{.id = std::string(archetype.name),
           .time = state.time,
           .frame_id = std::move(frame),
           .drawing = share_unless_failed(
               reading.scope, to_drawing(archetype.read(state, reading), reading.room))}};
}

}  // namespace

Result<Items> rerun_items(cache::Scope& scope, const SceneQuery& query) {
  TR_ASSIGN(const Fields all, scope.fields(query.store, query.topic));
  Items items;
  bool is_spatial = false;
  size_t room = query.room;
  for (const Archetype& archetype : drawn_archetypes) {
    const std::vector<std::string> fields = fields_for(archetype, all);
    if (fields.empty()) continue;
    is_spatial = true;
    const std::string color_by = archetype.read == read_points3d ? query.color_by : "";
    TR_ASSIGN(const auto kept,
              scope.resolve_latest<KeptItem>(
                  {"scene_archetype", cache::spell(archetype.name, color_by)}, query.store,
                  {query.topic, query.timeline, query.at, fields},
                  [&](cache::Scope& inner, const store::Latest& state) -> Result<KeptItem> {
                    return read_item(archetype, state, {inner, room, color_by});
                  }));
    if (!kept || !kept->has_drawing()) continue;
    room -= std::min(room, kept->bytes());
    items.push_back(kept->item);
  }
  if (!is_spatial) return unsupported("the entity has no archetype that is drawn in 3D");
  return items;
}

}  // namespace tailrace::views::scene
