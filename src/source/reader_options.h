#pragma once

#include <string>
#include <vector>

namespace tailrace::source {

/// What the user says of files that do not say it themselves, as docs/sources.md describes. What
/// is left empty is found out from the file, if it can be.
struct ReaderOptions {
  std::vector<std::string> msg_paths;  ///< Folders that hold ROS 2 .msg files, at any depth.

  // For CSV and JSON Lines.
  std::string time_column;
  std::string time_unit;     ///< s, ms, us or ns.
  std::string date_order;    ///< dmy or mdy.
  std::string decimal_mark;  ///< point or comma.
};

}  // namespace tailrace::source
