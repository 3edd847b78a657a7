#pragma once

#include <map>
#include <string>

#include "base/bytes.h"
#include "tailrace/status.h"

namespace tailrace::views {

/// The base-colour textures that a file holds itself.
struct GltfTextures {
  std::map<std::string, uint64_t> by_material;  ///< From its name, once reduced, to an image.
  std::map<uint64_t, std::string> images;       ///< Their files.
};

/// Rewrites a glTF 2 or GLB file with only its geometry and base colours, so that
/// assimp reads nothing that has not been checked. assimp believes any count, and copies whatever
/// is referred to twice. Refuses a model that needs another file, or more than `room` bytes. If
/// given `textures`, it fills them, and keeps the coordinates in them too.
Result<std::string> reduce_gltf(Bytes file, size_t room, GltfTextures* textures = nullptr);

}  // namespace tailrace::views
