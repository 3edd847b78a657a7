#pragma once

#include "views/message.h"
#include "views/robot/urdf.h"

namespace tailrace::views::robot {

/// Whether a topic of that name is taken to hold a URDF.
inline bool is_description(std::string_view topic) { return topic.ends_with("robot_description"); }

/// One message of such a topic.
struct Description {
  std::optional<Time> time;  ///< Nothing if it is static.
  size_t hash = 0;           ///< Of its text.
  /// An error too is kept, since each request for transforms would otherwise parse it again.
  Result<Robot> robot = Robot();

  size_t bytes() const { return sizeof *this + (robot.ok() ? robot->held_bytes() : 0); }
};

/// The one that shows at the time. Before the first, and on a timeline that it is not on, the last
/// one holds.
View<Description> find_description(cache::Scope& scope, const MessageQuery& query);

}  // namespace tailrace::views::robot
