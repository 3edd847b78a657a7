#pragma once

#include "columns/cell.h"
#include "views/mesh.h"

// The shapes of a foxglove.SceneEntity that are meshes. Each refuses one of more than `room` bytes.

namespace tailrace::views {

Result<Mesh> read_triangle_list(const columns::Cell& primitive, size_t room);

/// Refuses one that has only an address.
Result<Mesh> read_model(const columns::Cell& primitive, size_t room);

}  // namespace tailrace::views
