#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/problems.h"
#include "mcap/records.h"
#include "tailrace/status.h"

/// The folder of a ROS 2 bag. Its files describe themselves, so it is read without its
/// metadata.yaml too, as it must be while it is recorded.
namespace tailrace::source::ros {

inline constexpr std::string_view bag_metadata_name = "metadata.yaml";

struct BagMetadata {
  std::vector<std::string> files;  ///< Their names, without any folder.
  uint64_t messages = 0;
  mcap::KeyValues custom_data;
};

/// Takes the text of a metadata.yaml, or what a bag's file stores of it.
Result<BagMetadata> parse_bag_metadata(const std::string& yaml);
/// Nothing if the folder has no metadata.yaml, or has one of some other program's.
Result<std::optional<BagMetadata>> read_bag_metadata(const std::string& folder);

/// Reports the files that the folder's metadata.yaml lists and that are not among `files`.
void check_bag_folder(const std::string& folder, const std::vector<std::string>& files,
                      Problems& problems);

/// Whether the recorder has left this file: it has begun the next one, or written metadata.yaml.
bool was_closed_by_recorder(const std::string& path);

}  // namespace tailrace::source::ros
