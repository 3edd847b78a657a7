#pragma once

#include "base/bytes.h"
#include "views/mesh.h"

namespace tailrace::views {

/// About what assimp takes for a node or a mesh, apart from its vertices.
inline constexpr size_t assimp_object_bytes = 4096;

/// The triangles of a glTF 2, GLB, OBJ or STL file, in its own axes, with its nodes' transforms and
/// its materials' base colours applied. Reads nothing but `file`. `media_type` counts only if the
/// bytes do not tell. Refuses a mesh of more than `room` bytes.
Result<Mesh> import_model(Bytes file, std::string_view media_type, size_t room);

/// As import_model(), but with the base-colour textures that a glTF file holds itself: a mesh for
/// each, and one for all the rest. A texture that cannot be decoded within `room` is left out.
Result<std::vector<Mesh>> import_textured_model(Bytes file, std::string_view media_type,
                                                size_t room);

/// The triangles of a Collada file, in metres and its materials' diffuse colours. As in RViz, the
/// file's up axis is ignored. Only for the user's own files: its size alone is checked beforehand.
Result<Mesh> import_collada(Bytes file, size_t room);

}  // namespace tailrace::views
