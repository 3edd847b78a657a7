#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "cache/resolver.h"

namespace tailrace::views::robot {

/// Gives the only folders that a recording can have files read from. Each is a ROS package, a
/// folder or workspace of them, or an install prefix. An earlier one's package wins.
void set_package_paths(cache::Resolver& resolver, std::span<const std::string> folders);

/// The file that a package:// or file:// address, or an absolute path, names inside those folders.
/// A recording cannot leave them, but a link that they hold is followed.
Result<std::filesystem::path> locate_file(cache::Scope& scope, std::string_view address);

}  // namespace tailrace::views::robot
