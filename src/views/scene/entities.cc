// The primitives of a foxglove.SceneEntity.

#include <numbers>

#include "views/cells.h"
#include "views/primitives.h"
#include "views/scene/geometry.h"
#include "views/scene/parts.h"
#include "views/scene/readers.h"

namespace tailrace::views::scene {
namespace {

using columns::Cell;

/// A unit cylinder whose ends are scaled by `bottom` and `top`.
Result<Mesh> tapered_cylinder(double bottom, double top, Color color) {
  constexpr uint32_t sides = 32;
  Mesh mesh;
  // The ends have rings of their own, so that their edges stay sharp.
  for (const auto& [scale, z] :
       {std::pair(0.0, -0.5), {bottom, -0.5}, {bottom, -0.5}, {top, 0.5}, {top, 0.5}, {0.0, 0.5}}) {
    for (uint32_t side = 0; side < sides; ++side) {
      const double angle = 2 * std::numbers::pi * side / sides;
      mesh.positions.push_back(
          narrow({scale / 2 * std::cos(angle), scale / 2 * std::sin(angle), z}));
    }
  }
  for (const uint32_t ring : {0 * sides, 2 * sides, 4 * sides}) {
    for (uint32_t side = 0; side < sides; ++side) {
      const uint32_t here = ring + side;
      const uint32_t next = ring + (side + 1) % sides;
      mesh.indices.insert(mesh.indices.end(),
                          {here, next, next + sides, here, next + sides, here + sides});
    }
  }
  mesh.colors = {color};
  TR_TRY(complete(mesh));
  return mesh;
}

LineType line_type(const Cell& type) {
  const std::string name = type.text();
  if (name == "LINE_LOOP" || name == "1") return LineType::loop;
  return name == "LINE_LIST" || name == "2" ? LineType::list : LineType::strip;
}

class EntityReader {
 public:
  explicit EntityReader(const Reading& reading) : scope_(reading.scope), room_(reading.room) {}

  Result<Shapes> read(const Cell& entity) && {
    using Adder = Status (EntityReader::*)(const Cell&);
    constexpr auto lists = std::to_array<std::pair<std::string_view, Adder>>({
        {"arrows", &EntityReader::add_arrow},
        {"cubes", &EntityReader::add_cube},
        {"spheres", &EntityReader::add_sphere},
        {"cylinders", &EntityReader::add_cylinder},
        {"lines", &EntityReader::add_line},
        {"triangles", &EntityReader::add_triangles},
        {"texts", &EntityReader::add_text},
        {"models", &EntityReader::add_model},
    });
    for (const auto& [name, add] : lists) {
      for (size_t index = 0; const Cell& primitive : entity[name].items()) {
        TR_TRY(scope_.check_running());
        const Status added = (this->*add)(primitive);
        if (!added.ok()) return within(concat(name, '[', index, ']'), added);
        ++index;
      }
    }
    std::move(arrows_).move_to(shapes_);
    for (Solids* solids : {&boxes_, &spheres_, &cylinders_, &cones_}) {
      add_solids(shapes_, std::move(*solids));
    }
    return std::move(shapes_);
  }

 private:
  Status take_room(size_t bytes) {
    TR_TRY(check_room("it", bytes, room_));
    room_ -= bytes;
    return {};
  }

  Status add_mesh(Shape shape) {
    TR_TRY(take_room(sizeof shape + std::get<Triangles>(shape.geometry).mesh->held_bytes()));
    shapes_.push_back(std::move(shape));
    return {};
  }

  Status add_arrow(const Cell& arrow) {
    arrows_.add(read_pose(arrow["pose"]),
                {number(arrow["shaft_length"]), number(arrow["shaft_diameter"]),
                 number(arrow["head_length"]), number(arrow["head_diameter"])},
                read_color(arrow["color"]));
    return take_room(2 * Solids::instance_bytes);
  }

  Status add_solid(Solids& solids, const Cell& solid) {
    solids.add(read_pose(solid["pose"]), read_vector(solid["size"]), read_color(solid["color"]));
    return take_room(Solids::instance_bytes);
  }
  Status add_cube(const Cell& cube) { return add_solid(boxes_, cube); }
  Status add_sphere(const Cell& sphere) { return add_solid(spheres_, sphere); }

  Status add_cylinder(const Cell& cylinder) {
    const double bottom = number(cylinder["bottom_scale"]);
    const double top = number(cylinder["top_scale"]);
    // Two zeros are what a writer leaves that does not set them.
    if (bottom == top && (top == 0 || top == 1)) return add_solid(cylinders_, cylinder);
    if (bottom == 1 && top == 0) return add_solid(cones_, cylinder);
    if (!std::isfinite(bottom + top)) return damaged("the scale of one of its ends is not finite");
    TR_ASSIGN(Mesh mesh, tapered_cylinder(bottom, top, read_color(cylinder["color"])));
    mesh.pose = read_pose(cylinder["pose"]);
    mesh.scale = read_vector(cylinder["size"]);
    return add_mesh(to_shape(std::move(mesh)));
  }

  Status add_line(const Cell& line) {
    TR_ASSIGN(Segments segments, read_segments(line, line_type(line["type"]), room_));
    segments.width = number(line["thickness"]);
    segments.width_in_pixels = is_set(line["scale_invariant"]);
    TR_TRY(take_room(sizeof(Shape) + heap_bytes(segments.positions, segments.colors)));
    shapes_.push_back({std::move(segments), read_pose(line["pose"])});
    return {};
  }

  Status add_triangles(const Cell& triangles) {
    TR_ASSIGN(Mesh mesh, read_triangle_list(triangles, room_));
    return add_mesh(to_shape(std::move(mesh)));
  }

  Status add_text(const Cell& text) {
    shapes_.push_back({Text{text["text"].text(), number(text["font_size"]),
                            is_set(text["scale_invariant"]), read_color(text["color"])},
                       read_pose(text["pose"])});
    return take_room(sizeof(Shape) + text["text"].bytes().size());
  }

  Status add_model(const Cell& model) {
    TR_ASSIGN(const Bytes file, model_file(model));
    TR_ASSIGN(Shapes parts, import_shapes(file, model["media_type"].text(), room_));
    const Cell scale = model["scale"];
    for (Shape& part : parts) {
      turn_upright(part);
      place(part, read_pose(model["pose"]),
            scale.is_null() ? Vector3{1, 1, 1} : read_vector(scale));
      if (is_set(model["override_color"])) paint(part, read_color(model["color"]));
      TR_TRY(add_mesh(std::move(part)));
    }
    return {};
  }

  const cache::Scope& scope_;
  size_t room_;
  Shapes shapes_;
  Arrows arrows_;
  Solids boxes_{Solid::box};
  Solids spheres_{Solid::sphere};
  Solids cylinders_{Solid::cylinder};
  Solids cones_{Solid::cone};
};

}  // namespace

Result<Shapes> read_scene_entity(const Cell& entity, const Reading& reading) {
  return EntityReader(reading).read(entity);
}

}  // namespace tailrace::views::scene
