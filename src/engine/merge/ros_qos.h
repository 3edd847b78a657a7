#pragma once

#include <string>
#include <string_view>

#include "mcap/row.h"

/// What ROS tools say of a topic's publishers, in its channel's metadata.
namespace tailrace::engine::merging {

/// What a late subscriber would have been sent. Nothing for a channel that is not latched.
mcap::Carry ros_carry(const mcap::ChannelSpec& channel);

/// Spells a list of QoS profiles as bags did up to version 8: with numbers in place of names.
std::string number_policies(std::string_view qos);

}  // namespace tailrace::engine::merging
