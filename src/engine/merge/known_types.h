#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "store/rows.h"

/// Reads the ROS and Foxglove types whose last message is not their whole state.
namespace tailrace::engine::merging {

enum class KnownType { other, transform, marker, scene, video };

KnownType known_type(std::string_view schema_name);

/// One thing that a message does to its topic's state.
struct Change {
  enum class Action { set, remove, remove_all };

  Action action = Action::set;
  std::string scope;  ///< A marker's namespace. With remove_all, empty for every scope.
  std::string key;
  Time lifetime = 0;  ///< 0 for forever.
};

/// For each row, in the order that they apply. A row that cannot be decoded has none.
Result<std::vector<std::vector<Change>>> read_changes(const store::Channel& channel,
                                                      const store::Rows& rows);

/// For each row of a video.
Result<std::vector<bool>> read_keyframes(const store::Rows& rows);

}  // namespace tailrace::engine::merging
