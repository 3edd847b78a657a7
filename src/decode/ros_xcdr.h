#pragma once

#include <optional>

#include "decode/ros_schema.h"
#include "decode/xcdr_type.h"

/// A ROS 2 type has two readers: a fast one for plain CDR, and the general one for XCDR. These
/// give each its own description, with the same columns.
namespace tailrace::decode::ros {

xcdr::Node to_xcdr(const Member& member);

/// None if `node` has what a .msg file cannot say, such as a union.
std::optional<Member> from_xcdr(const xcdr::Node& node);

}  // namespace tailrace::decode::ros
