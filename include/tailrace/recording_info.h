#pragma once

#include <map>
#include <string>

namespace tailrace {

/// What identifies a recording. A plain value.
struct RecordingInfo {
  std::string id;
  std::string name;
  std::map<std::string, std::string> labels;

  bool operator==(const RecordingInfo&) const = default;
};

}  // namespace tailrace
