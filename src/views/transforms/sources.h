#pragma once

#include <string>
#include <vector>

#include "views/message.h"
#include "views/room.h"

namespace tailrace::views::transforms {

/// The topics of one recording that place its frames. Each list has the shortest names first.
struct Sources {
  cache::StoreId store = 0;
  std::vector<std::string> transforms;
  std::vector<std::string> descriptions;
  std::vector<std::string> joint_states;
  bool has_entities = false;  ///< Rerun's, whose paths are frames.

  bool empty() const { return transforms.empty() && descriptions.empty(); }
  size_t bytes() const { return sizeof *this + heap_bytes(transforms, descriptions, joint_states); }
};

/// Of the recording with that id, or if it is empty, of the only one that has any. Null if none
/// has. Fails for a timeline that the recording lacks.
View<Sources> find_sources(cache::Scope& scope, std::string_view recording,
                           std::string_view timeline);

}  // namespace tailrace::views::transforms
