#pragma once

#include "views/scene/scene.h"

namespace tailrace::views::robot {

/// An item for each link that has visuals, in the frame of its name. Fails if the topic's message
/// is no URDF.
Result<scene::Items> link_items(cache::Scope& scope, const MessageQuery& query);

}  // namespace tailrace::views::robot
