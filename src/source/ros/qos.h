#pragma once

#include <string>
#include <string_view>

#include "mcap/row.h"

/// What ROS tools say of a topic's publishers, in its channel's metadata.
namespace tailrace::source::ros {

/// What a late subscriber would have been sent. Nothing for a channel that is not latched.
mcap::Carry carry_of(std::string_view topic, const mcap::KeyValues& metadata);

/// A list of one QoS profile, with which a player keeps the last message for late subscribers.
std::string latched_qos();

/// Spells a list of QoS profiles as bags did up to version 8: with numbers in place of names.
std::string number_policies(std::string_view qos);

}  // namespace tailrace::source::ros
