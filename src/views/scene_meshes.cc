#include "views/scene_meshes.h"

#include <algorithm>

#include "store/keys.h"
#include "views/primitives.h"

namespace tailrace::views {
namespace {

using columns::Cell;
using State = std::vector<store::KeyState>;

/// The entities with meshes, as the last message left them. Until the next, they can only expire.
struct Listing {
  struct Entity {
    std::string id;
    std::optional<Time> time;
    Time last_alive = max_time;
  };

  Time listed_at = 0;
  bool is_rerun = false;
  std::vector<Entity> entities;

  size_t bytes() const {
    size_t total = sizeof *this + heap_bytes(entities);
    for (const Entity& entity : entities) total += heap_bytes(entity.id);
    return total;
  }
};

bool has_meshes(const Cell& entity) {
  return entity["triangles"].elements().count + entity["models"].elements().count > 0;
}

/// Nothing unless it is a Rerun entity with a mesh or a model.
std::optional<Kind> rerun_kind_of(const store::Latest& message) {
  if (!message["Mesh3D:vertex_positions"].is_null()) return Kind::mesh;
  return message["Asset3D:blob"].is_null() ? std::nullopt : std::optional(Kind::asset);
}

/// A Rerun entity is a scene of one.
Result<State> rerun_state(cache::Scope& scope, const MessageQuery& query, Time at) {
  TR_ASSIGN(const auto message, scope.latest_at(query.store, {query.topic, query.timeline, at}));
  const std::optional<Kind> kind = message ? rerun_kind_of(*message) : std::nullopt;
  State state;
  if (!message || !kind) return state;
  TR_ASSIGN(const store::Latest scene, archetypes::convert(*message, *kind));
  const auto entities = std::ranges::find(scene.values, "entities", &store::Latest::Value::field);
  for (const Cell& entity : scene["entities"].items()) {
    state.push_back({entity["id"].text(), entities->column, entity, scene.time});
  }
  return state;
}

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

/// One call of scene_meshes(), whose misses share one decoding of the topic's state.
class SceneReader {
 public:
  explicit SceneReader(const MessageQuery& query) : query_(query) {}

  View<Listing> list(cache::Scope& scope) {
    return resolve_message<Listing>(
        scope, {"mesh_listing"}, query_, std::nullopt,
        [&](cache::Scope& inner, const store::Latest& message) -> Result<Listing> {
          const std::string& schema = message.channel->schema_name;
          const bool is_rerun = rerun_kind_of(message).has_value();
          if (!is_rerun && store::known_type(schema) != store::KnownType::scene) {
            return unsupported("meshes are read from foxglove.SceneUpdate, not from \"",
                               printable(schema), '"');
          }
          return at_own_time(query_, message, [&](const MessageQuery& moved) {
            return list_at(inner, {moved.at, is_rerun});
          });
        });
  }

  View<EntityMeshes> read(cache::Scope& scope, const Listing& listing,
                          const Listing::Entity& entity, size_t room) {
    const Time time = entity.time.value_or(min_time);
    const cache::Key key{"mesh",
                         cache::spell(query_.store, query_.topic, entity.id,
                                      entity.time ? cache::spell(query_.timeline, time) : "")};
    return scope.resolve<EntityMeshes>(key, [&](cache::Scope& inner) -> Result<EntityMeshes> {
      // While it is alive, only the rows of its own time decide what it holds.
      inner.topic(query_.store, rows_at(time));
      // A static clear evicts only latest-at reads. One before all rows decodes nothing.
      const MessageQuery start{query_.store, query_.topic, query_.timeline, min_time};
      TR_TRY(SceneReader(start).list(inner).status());
      TR_TRY(load_state(inner, listing));
      const auto found = std::ranges::lower_bound(state_, entity.id, {}, &store::KeyState::key);
      if (found == state_.end() || found->key != entity.id) return not_found("the entity is gone");
      return read_entity(inner, found->value, room);
    });
  }

 private:
  store::RangeQuery rows_at(Time time) const {
    return {query_.topic, "entities", query_.timeline, {time, time}};
  }

  Status load_state(cache::Scope& scope, const Listing& listing) {
    // Any of a Rerun entity's rows may have written a part of it, so its reader must record them.
    if (!state_.empty() && !listing.is_rerun) return {};
    const Time at = listing.listed_at;
    TR_ASSIGN(state_, listing.is_rerun
                          ? rerun_state(scope, query_, at)
                          : scope.state_at(query_.store, {query_.topic, query_.timeline, at}));
    return {};
  }

  Result<Listing> list_at(cache::Scope& scope, Listing listing) {
    state_.clear();
    TR_TRY(load_state(scope, listing));
    const store::Topic& topic = scope.topic(query_.store, rows_at(listing.listed_at));
    const bool ages = topic.on(query_.timeline).kind != TimelineKind::sequence;
    for (const store::KeyState& entity : state_) {
      if (!has_meshes(entity.value)) continue;
      Listing::Entity& listed = listing.entities.emplace_back(entity.key, entity.time);
      const Time lifetime = store::to_nanos(entity.value["lifetime"]);
      if (ages && entity.time && lifetime > 0) {
        listed.last_alive = saturating_subtract(*entity.time, -lifetime);
      }
    }
    return listing;
  }

  const MessageQuery& query_;
  State state_;
};

}  // namespace

size_t EntityMeshes::bytes() const {
  size_t total = sizeof *this + heap_bytes(frame_id, meshes);
  for (const Mesh& mesh : meshes) total += mesh.held_bytes();
  return total;
}

Result<std::vector<MeshEntity>> scene_meshes(cache::Scope& scope, const MessageQuery& query,
                                             const std::optional<std::string>& only) {
  SceneReader reader(query);
  TR_ASSIGN(const auto listing, reader.list(scope));
  std::vector<MeshEntity> entities;
  if (!listing) return entities;
  size_t room = query.room;
  for (const Listing::Entity& entity : listing->entities) {
    if (query.at > entity.last_alive || (only && entity.id != *only)) continue;
    View<EntityMeshes> content = reader.read(scope, *listing, entity, room);
    TR_TRY(scope.check_running());
    if (content.ok()) room -= std::min(room, (*content)->bytes());
    entities.push_back({entity.id, entity.time, std::move(content)});
  }
  return entities;
}

}  // namespace tailrace::views
