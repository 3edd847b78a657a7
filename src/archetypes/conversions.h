#pragma once

#include "archetypes/entity.h"

namespace tailrace::archetypes {

// In media.cc.

Converted to_image(const Entity& entity);
Converted to_encoded_image(const Entity& entity);
Converted to_tensor(const Entity& entity);
Converted to_compressed_video(const Entity& entity);
Converted to_asset_video(const Entity& entity);

// In spatial.cc.

Converted to_pinhole(const Entity& entity);
Converted to_mesh(const Entity& entity);
Converted to_asset(const Entity& entity);

}  // namespace tailrace::archetypes
