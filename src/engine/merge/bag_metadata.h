#pragma once

#include <string>
#include <string_view>

#include "tailrace/status.h"

namespace tailrace::engine::merging {

/// The metadata record in which a merge keeps a ROS 2 bag's custom data.
inline constexpr std::string_view custom_data_name = "rosbag2_custom_data";

/// Writes the metadata.yaml that makes a ROS 2 bag of `folder`, from the summary of its one file.
Status write_bag_metadata(const std::string& folder, const std::string& file_name);

/// Likewise for all the folder's finished MCAP files. It replaces only a metadata.yaml of its own.
Status update_bag_metadata(const std::string& folder);

}  // namespace tailrace::engine::merging
