#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "store/rows.h"

/// Reads the ROS and Foxglove types whose last message is not their whole state.
namespace tailrace::store {

/// A package without its _msgs, and a type. One type is foxglove.T in protobuf and JSON,
/// foxglove_msgs/T in ROS 1, and has /msg in ROS 2.
using TypeName = std::pair<std::string_view, std::string_view>;
TypeName split_type_name(std::string_view schema_name);

enum class KnownType { other, transform, marker, scene, video };

KnownType known_type(std::string_view schema_name);

inline bool is_keyed(KnownType type) {
  return type != KnownType::other && type != KnownType::video;
}
inline bool is_video(const Channel& channel) {
  return channel.is_video || known_type(channel.schema_name) == KnownType::video;
}

/// Of a duration, however its encoding names the two parts. 0 for anything else.
Time to_nanos(const columns::Cell& duration);

/// One thing that a message does to its topic's state.
struct Change {
  enum class Action { set, remove, remove_all };

  Action action = Action::set;
  std::string scope;  ///< A marker's namespace. With remove_all, empty for every scope.
  std::string key;
  Time lifetime = 0;  ///< 0 for forever.
  uint32_t item = 0;  ///< See item_of().
};

/// For each row, in the order that they apply. A row of a keyed type that cannot be decoded has
/// none. One of any other type sets the key that it was logged with.
Result<std::vector<std::vector<Change>>> read_changes(const Channel& channel, const Rows& rows);

/// The part of a message that a change sets its key to.
columns::Cell item_of(const Channel& channel, const columns::Cell& message, uint32_t item);

/// For each row of a video.
Result<std::vector<bool>> read_keyframes(const Channel& channel, const Rows& rows);

}  // namespace tailrace::store
