#pragma once

#include "engine/merge/input.h"

namespace tailrace::engine::merging {

/// Finds the latched messages that a ROS recorder wrote again, under a new time, when it began a
/// new file. Nothing marks them, so they are known by their place and their bytes: they open their
/// file, and equal the last messages of their topic in the files before it.
Result<mcap::IdentitySet> find_repeats(const Input& input, const std::stop_token& stop);

}  // namespace tailrace::engine::merging
