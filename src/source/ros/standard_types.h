#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tailrace::source::ros {

/// The fields of a common ROS 2 type, named as pkg/Name, in the form of a .msg file. They are those
/// of Humble, the last release whose bags hold no definitions.
std::optional<std::string> standard_type(std::string_view type);

}  // namespace tailrace::source::ros
