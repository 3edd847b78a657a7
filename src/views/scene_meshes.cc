#include "views/scene_meshes.h"

#include <algorithm>

#include "store/keys.h"
#include "views/keyed_topic.h"
#include "views/primitives.h"

namespace tailrace::views {
namespace {

using columns::Cell;

Result<EntityMeshes> read_entity(const cache::Scope& scope, const Cell& entity, size_t room) {
  EntityMeshes out{entity["frame_id"].text()};
  for (const auto& [name, read] :
       {std::pair("triangles", &read_triangle_list), std::pair("models", &read_model)}) {
    for (size_t index = 0; const Cell& primitive : entity[name].items()) {
      TR_TRY(scope.check_running());
      Result<Mesh> mesh = read(primitive, room);
      if (!mesh.ok()) return within(concat(name, '[', index, ']'), mesh.status());
      room -= std::min(room, sizeof(Mesh) + mesh->held_bytes());
      out.meshes.push_back(*std::move(mesh));
      ++index;
    }
  }
  return out;
}

Status check_is_scene(const store::Latest& message) {
  TR_TRY(check_decoded(message));
  const std::string& schema = message.channel->schema_name;
  if (store::known_type(schema) == store::KnownType::scene) return {};
  return unsupported("meshes are read from foxglove.SceneUpdate, not from \"", printable(schema),
                     '"');
}

bool has_meshes(const Cell& entity) {
  return entity["triangles"].elements().count + entity["models"].elements().count > 0;
}

/// A Rerun entity is a scene of one.
struct OnlyEntity {
  MeshEntity entity;

  size_t bytes() const {
    return sizeof *this + (entity.content.ok() ? (*entity.content)->bytes() : 0);
  }
};

Result<OnlyEntity> read_rerun_entity(cache::Scope& scope, const store::Latest& state, size_t room) {
  const Kind kind = archetypes::lacks(state, Kind::mesh) ? Kind::asset : Kind::mesh;
  if (archetypes::lacks(state, kind)) return check_is_scene(state);
  TR_ASSIGN(const store::Latest scene, archetypes::convert(state, kind));
  const Cell entity = scene["entities"].items().at(0);
  return OnlyEntity{{entity["id"].text(), scene.time,
                     share_unless_failed(scope, read_entity(scope, entity, room))}};
}

Result<std::vector<MeshEntity>> rerun_meshes(cache::Scope& scope, const MessageQuery& query,
                                             const std::optional<std::string>& only) {
  TR_ASSIGN(const auto found,
            resolve_message<OnlyEntity>(scope, {"rerun_mesh"}, query, std::nullopt,
                                        [&](cache::Scope& inner, const store::Latest& state) {
                                          return read_rerun_entity(inner, state, query.room);
                                        }));
  TR_TRY(scope.check_running());
  if (!found || (only && found->entity.id != *only)) return std::vector<MeshEntity>();
  return std::vector{found->entity};
}

}  // namespace

size_t EntityMeshes::bytes() const {
  size_t total = sizeof *this + heap_bytes(frame_id, meshes);
  for (const Mesh& mesh : meshes) total += mesh.held_bytes();
  return total;
}

Result<std::vector<MeshEntity>> scene_meshes(cache::Scope& scope, const MessageQuery& query,
                                             const std::optional<std::string>& only) {
  if (is_rerun_entity(scope, query)) return rerun_meshes(scope, query, only);
  KeyedTopic topic(query, {"mesh_listing", check_is_scene, has_meshes});
  TR_ASSIGN(const auto listing, topic.list(scope));
  std::vector<MeshEntity> entities;
  if (!listing) return entities;
  size_t room = query.room;
  for (const KeyListing::Entry& entity : listing->entries) {
    if (!listing->is_alive(entity, query.at) || (only && entity.key != *only)) continue;
    View<EntityMeshes> content = topic.resolve<EntityMeshes>(
        scope, "mesh", *listing, entity,
        [&](cache::Scope& inner, const Cell& value) { return read_entity(inner, value, room); });
    TR_TRY(scope.check_running());
    if (content.ok()) room -= std::min(room, (*content)->bytes());
    entities.push_back({entity.key, entity.time, std::move(content)});
  }
  return entities;
}

}  // namespace tailrace::views
