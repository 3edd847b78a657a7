#include "views/robot/links.h"

#include <algorithm>
#include <bit>

#include "views/robot/description.h"
#include "views/robot/model_files.h"
#include "views/scene/parts.h"
#include "views/scene/readers.h"

namespace tailrace::views::robot {
namespace {

constexpr Color default_grey = {170, 174, 182};

scene::Shape draw_primitive(const Primitive& primitive, const Visual& visual) {
  constexpr std::array solids_by_kind = {scene::Solid::box, scene::Solid::cylinder,
                                         scene::Solid::sphere};
  scene::Solids solids{solids_by_kind.at(static_cast<size_t>(primitive.kind))};
  solids.add(visual.origin, primitive.size, visual.color.value_or(default_grey));
  return {std::move(solids)};
}

bool has_own_colors(const scene::Shape& part) {
  const Mesh& mesh = *std::get<scene::Triangles>(part.geometry).mesh;
  return !mesh.uvs.empty() || std::ranges::any_of(mesh.colors, [](Color color) {
    return std::bit_cast<uint32_t>(color) != std::bit_cast<uint32_t>(Color());
  });
}

Result<scene::Shapes> draw_link(cache::Scope& scope, const Link& link, size_t room) {
  TR_TRY(link.fault);
  scene::Shapes shapes;
  for (const Visual& visual : link.visuals) {
    if (const auto* primitive = std::get_if<Primitive>(&visual.geometry)) {
      shapes.push_back(draw_primitive(*primitive, visual));
      continue;
    }
    const auto& file = std::get<MeshFile>(visual.geometry);
    TR_ASSIGN(scene::Shapes parts, read_model_file(scope, file.address, room));
    // As in RViz, the URDF's material is only for a model that has none.
    const bool keeps_colors = std::ranges::any_of(parts, has_own_colors);
    for (scene::Shape& part : parts) {
      const size_t bytes = std::get<scene::Triangles>(part.geometry).mesh->held_bytes();
      TR_TRY(check_room("a mesh", bytes, room));
      room -= bytes;
      scene::place(part, visual.origin, file.scale);
      if (!keeps_colors) scene::paint(part, visual.color.value_or(default_grey));
      shapes.push_back(std::move(part));
    }
  }
  return shapes;
}

View<scene::Drawing> resolve_link(cache::Scope& scope, const MessageQuery& query,
                                  const Description& description, const Link& link) {
  cache::Key key{"robot_link", cache::spell(query.store, query.topic, description.hash, link.name)};
  for (const Visual& visual : link.visuals) {
    if (const auto* file = std::get_if<MeshFile>(&visual.geometry))
      key.arguments += cache::spell(model_file_version(scope, file->address));
  }
  return scope.resolve<scene::Drawing>(key, [&](cache::Scope& inner) -> Result<scene::Drawing> {
    // So that it is freed with the message.
    TR_TRY(find_description(inner, query).status());
    return scene::to_drawing(draw_link(inner, link, query.room), query.room);
  });
}

}  // namespace

Result<scene::Items> link_items(cache::Scope& scope, const MessageQuery& query) {
  TR_ASSIGN(const auto description, find_description(scope, query));
  scene::Items items;
  if (!description) return items;
  TR_TRY(description->robot.status());
  MessageQuery rest = query;
  for (const Link& link : description->robot->links) {
    if (link.visuals.empty()) continue;
    View<scene::Drawing> drawing = resolve_link(scope, rest, *description, link);
    TR_TRY(scope.check_running());
    if (drawing.ok()) rest.room -= std::min(rest.room, (*drawing)->bytes());
    items.push_back({link.name, description->time, link.name, std::nullopt, std::move(drawing)});
  }
  return items;
}

}  // namespace tailrace::views::robot
