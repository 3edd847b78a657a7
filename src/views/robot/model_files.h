#pragma once

#include <string>

#include "views/scene/scene.h"

namespace tailrace::views::robot {

/// The STL, OBJ, Collada, glTF or GLB file that an address names, as Triangles placed so that z is
/// up. See locate_file(). Refuses a model of more than `room` bytes.
Result<scene::Shapes> read_model_file(cache::Scope& scope, std::string_view address, size_t room);

/// Differs once that file has changed, come or gone.
std::string model_file_version(cache::Scope& scope, std::string_view address);

}  // namespace tailrace::views::robot
