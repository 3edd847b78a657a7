#pragma once

#include <string>

#include "base/bytes.h"
#include "tailrace/status.h"

namespace tailrace::views {

/// Rewrites a glTF 2 or GLB file with only its geometry and base colours, so that
/// assimp reads nothing that has not been checked. assimp believes any count, and copies whatever
/// is referred to twice. Refuses a model that needs another file, or more than `room` bytes.
Result<std::string> reduce_gltf(Bytes file, size_t room);

}  // namespace tailrace::views
