#pragma once

#include "views/scene/scene.h"

namespace tailrace::views::scene {

/// The model that an address such as package://rover/meshes/wheel.stl names, as Triangles that are
/// placed so that z is up. Refuses one of more than `room` bytes.
Result<Shape> read_mesh_resource(cache::Scope& scope, std::string_view address, size_t room);

}  // namespace tailrace::views::scene
