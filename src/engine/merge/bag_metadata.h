#pragma once

#include <string>

#include "tailrace/status.h"

namespace tailrace::engine::merging {

/// Writes the metadata.yaml that makes a ROS 2 bag of `folder`, from the summary of its one file.
Status write_bag_metadata(const std::string& folder, const std::string& file_name);

}  // namespace tailrace::engine::merging
