#pragma once

#include <string_view>

#include "mcap/row.h"

/// The channel that carries runs. A ROS tool refuses a file that has a channel in an encoding not
/// its own, so in a file of a ROS profile each message is wrapped in a std_msgs UInt8MultiArray.
namespace tailrace::mcap {

inline constexpr std::string_view ros1_profile = "ros1";
inline constexpr std::string_view ros2_profile = "ros2";
/// The key of a ROS 2 channel's metadata that lists its publishers' QoS, in YAML.
inline constexpr std::string_view qos_key = "offered_qos_profiles";

/// For a file whose header has this profile.
ChannelSpec side_channel_spec(std::string_view profile);

Buffer wrap_runs(Buffer runs, std::string_view message_encoding);
Bytes unwrap_runs(Bytes payload, std::string_view message_encoding);

}  // namespace tailrace::mcap
