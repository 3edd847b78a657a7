#pragma once

#include "columns/cell.h"
#include "views/mesh.h"

// The shapes of a foxglove.SceneEntity that are meshes. Each refuses one of more than `room` bytes.

namespace tailrace::views {

/// Its `colors`, which must be one for each point; or else its one `color`.
Result<std::vector<Color>> read_vertex_colors(const columns::Cell& primitive, size_t points);

/// Its `indices`, unchecked; or else each point in turn.
Result<std::vector<uint32_t>> read_vertex_order(const columns::Cell& primitive, size_t points);

Result<Mesh> read_triangle_list(const columns::Cell& primitive, size_t room);

/// Refuses a model that has only an address.
Result<Bytes> model_file(const columns::Cell& primitive);

Result<Mesh> read_model(const columns::Cell& primitive, size_t room);

}  // namespace tailrace::views
