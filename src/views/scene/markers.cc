// visualization_msgs/Marker, as RViz draws it.

#include <algorithm>
#include <bit>

#include "views/cells.h"
#include "views/primitives.h"
#include "views/robot/model_files.h"
#include "views/scene/geometry.h"
#include "views/scene/parts.h"
#include "views/scene/readers.h"
#include "views/texture.h"

namespace tailrace::views::scene {
namespace {

using columns::Cell;

enum class MarkerType : uint8_t {
  arrow,
  cube,
  sphere,
  cylinder,
  line_strip,
  line_list,
  cube_list,
  sphere_list,
  points,
  text,
  mesh_resource,
  triangle_list,
  arrow_strip,
};

/// Names a file that comes in the marker itself.
constexpr std::string_view embedded = "embedded://";

class MarkerReader {
 public:
  MarkerReader(const Cell& marker, const Reading& reading)
      : marker_(marker),
        reading_(reading),
        pose_(read_pose(marker["pose"])),
        scale_(read_vector(marker["scale"])),
        color_(read_color(marker["color"])),
        count_(marker["points"].elements().count) {}

  Result<Shapes> read(MarkerType type) const {
    switch (type) {
      case MarkerType::arrow: return count_ == 0 ? posed_arrow() : arrows_between_points(2);
      case MarkerType::cube: return one(Solid::box, scale_);
      case MarkerType::sphere: return one(Solid::sphere, scale_);
      case MarkerType::cylinder: return one(Solid::cylinder, scale_);
      case MarkerType::line_strip: return lines(LineType::strip);
      case MarkerType::line_list: return lines(LineType::list);
      case MarkerType::cube_list: return many(Solid::box);
      case MarkerType::sphere_list: return many(Solid::sphere);
      case MarkerType::points: return points();
      case MarkerType::text: return placed(Text{marker_["text"].text(), scale_.z, false, color_});
      case MarkerType::mesh_resource: return model();
      case MarkerType::triangle_list: return triangles();
      case MarkerType::arrow_strip: return arrows_between_points(count_);
    }
    return Shapes();
  }

 private:
  Shapes placed(auto geometry) const {
    Shapes shapes;
    shapes.push_back({std::move(geometry), pose_});
    return shapes;
  }

  /// RViz long ignored the alpha of each point's colour, so many writers leave it at 0.
  void mend_alpha(std::vector<Color>& colors) const {
    if (std::ranges::any_of(colors, [](Color color) { return color.a != 0; })) return;
    for (Color& color : colors) color.a = color_.a;
  }

  /// One for all, or one for each of `count`.
  Result<std::vector<Color>> colors(size_t count) const {
    TR_ASSIGN(std::vector<Color> all, read_vertex_colors(marker_, count));
    mend_alpha(all);
    return all;
  }

  Result<std::vector<Float3>> positions(size_t bytes_for_each) const {
    TR_TRY(check_room("it", count_ * bytes_for_each, reading_.room));
    return read_points(marker_["points"], "points");
  }

  Result<Shapes> one(Solid solid, const Vector3& size) const {
    if (!is_finite(narrow(size))) return damaged("its scale is not finite");
    Solids solids{solid};
    solids.add({}, size, color_);
    return placed(std::move(solids));
  }

  /// Its scale is that of its shaft, and its head is twice as wide.
  Result<Shapes> posed_arrow() const {
    return one(Solid::arrow, {scale_.x, 2 * scale_.y, 2 * scale_.z});
  }

  Result<Shapes> arrows_between_points(size_t ends) const {
    constexpr double usual_head_share = 0.23;
    if (count_ == 1) return damaged("it has 1 point, but an arrow needs 2");
    TR_ASSIGN(const std::vector<Float3> all, positions(2 * Solids::instance_bytes));
    Arrows arrows;
    for (size_t end = 1; end < ends; ++end) {
      const Vector3 start = widen(all[end - 1]);
      const Vector3 along = difference(widen(all[end]), start);
      const double whole = length(along);
      const double head = scale_.z > 0 ? std::min(scale_.z, whole) : usual_head_share * whole;
      arrows.add({start, aim(along)}, {whole - head, scale_.x, head, scale_.y}, color_);
    }
    Shapes shapes;
    std::move(arrows).move_to(shapes, pose_);
    return shapes;
  }

  Result<Shapes> lines(LineType type) const {
    TR_ASSIGN(Segments segments, read_segments(marker_, type, reading_.room));
    mend_alpha(segments.colors);
    segments.width = scale_.x;
    segments.width_in_pixels = false;
    return placed(std::move(segments));
  }

  Result<Shapes> many(Solid solid) const {
    TR_ASSIGN(const std::vector<Float3> centers, positions(Solids::instance_bytes));
    TR_ASSIGN(const std::vector<Color> each, colors(count_));
    Solids solids{solid};
    for (size_t i = 0; i < count_; ++i) {
      solids.add({widen(centers[i])}, scale_, each[std::min(i, each.size() - 1)]);
    }
    return placed(std::move(solids));
  }

  Result<Shapes> points() const {
    Points cloud{.size = scale_.x, .size_in_pixels = false};
    TR_ASSIGN(cloud.positions, positions(sizeof(Float3) + sizeof(Color)));
    TR_ASSIGN(cloud.colors, colors(count_));
    return placed(finish(std::move(cloud)));
  }

  Result<Shapes> triangles() const {
    Mesh mesh{.pose = pose_, .scale = scale_};
    TR_ASSIGN(mesh.positions, positions(Mesh::vertex_bytes + sizeof(uint32_t)));
    TR_ASSIGN(mesh.indices, read_vertex_order(marker_, count_));
    const size_t given = marker_["colors"].elements().count;
    if (given > 0 && given * 3 == count_) {
      TR_ASSIGN(const std::vector<Color> of_faces, colors(given));
      for (const Color color : of_faces) mesh.colors.insert(mesh.colors.end(), 3, color);
    } else {
      TR_ASSIGN(mesh.colors, colors(count_));
    }
    TR_TRY(complete(mesh));
    if (marker_["texture_resource"].text().starts_with(embedded)) TR_TRY(add_texture(mesh));
    return Shapes{to_shape(std::move(mesh))};
  }

  Status add_texture(Mesh& mesh) const {
    const std::vector<Cell> uvs = marker_["uv_coordinates"].items();
    if (uvs.size() != count_) {
      return damaged("it has ", uvs.size(), " uv_coordinates for ", count_of(count_, "point"));
    }
    TR_ASSIGN(mesh.texture, decode_texture(marker_["texture"]["data"].bytes(), reading_.room));
    for (const Cell& uv : uvs) {
      mesh.uvs.push_back(
          {static_cast<float>(number(uv["u"])), static_cast<float>(number(uv["v"]))});
    }
    return {};
  }

  Result<Shapes> model_parts() const {
    const std::string address = marker_["mesh_resource"].text();
    const Bytes file = marker_["mesh_file"]["data"].bytes();
    if (file.empty()) {
      if (address.starts_with(embedded)) return damaged("its mesh_file has no data");
      return robot::read_model_file(reading_.scope, address, reading_.room);
    }
    const std::string name = ascii_lower(marker_["mesh_file"]["filename"].text());
    const std::string media_type = "model/" + name.substr(name.find_last_of('.') + 1);
    TR_ASSIGN(Shapes parts, import_shapes(file, media_type, reading_.room));
    std::ranges::for_each(parts, turn_upright);
    return parts;
  }

  Result<Shapes> model() const {
    TR_ASSIGN(Shapes parts, model_parts());
    const bool has_color = std::bit_cast<uint32_t>(color_) != 0;
    for (Shape& part : parts) {
      place(part, pose_, scale_);
      if (has_color && !is_set(marker_["mesh_use_embedded_materials"])) paint(part, color_);
    }
    return parts;
  }

  const Cell marker_;
  const Reading& reading_;
  const Pose pose_;
  const Vector3 scale_;
  const Color color_;
  const size_t count_;  ///< Of its points.
};

}  // namespace

Result<Shapes> read_marker(const Cell& marker, const Reading& reading) {
  const int64_t type = marker["type"].integer().value_or(0);
  if (type < 0 || type > static_cast<int64_t>(MarkerType::arrow_strip)) {
    return unsupported("no type of marker has the number ", type);
  }
  return MarkerReader(marker, reading).read(static_cast<MarkerType>(type));
}

}  // namespace tailrace::views::scene
