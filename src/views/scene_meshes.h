#pragma once

#include "views/mesh.h"
#include "views/message.h"

namespace tailrace::views {

/// An entity's triangle lists, and then its models.
struct EntityMeshes {
  std::string frame_id;
  std::vector<Mesh> meshes;

  size_t bytes() const;
};

struct MeshEntity {
  std::string id;
  std::optional<Time> time;  ///< Nothing if it is static.
  /// An error here, so that one damaged entity does not hide the others.
  Result<std::shared_ptr<const EntityMeshes>> content;
};

/// By id, the entities of a topic of foxglove.SceneUpdate that are alive and have meshes; or only
/// the one with the id `only`. Each is cached by itself, and so outlasts changes to the others.
Result<std::vector<MeshEntity>> scene_meshes(cache::Scope& scope, const MessageQuery& query,
                                             const std::optional<std::string>& only = {});

}  // namespace tailrace::views
