#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace tailrace::source {

inline constexpr std::chrono::hours longest_listen{24 * 366};

/// What the user says of sources that do not say it themselves, as docs/sources.md describes. What
/// is left empty is found out from the file, if it can be.
struct ReaderOptions {
  std::vector<std::string> msg_paths;  ///< Folders that hold ROS 2 .msg files, at any depth.

  // For CSV and JSON Lines.
  std::string time_column;
  std::string time_unit;     ///< s, ms, us or ns.
  std::string date_order;    ///< dmy or mdy.
  std::string decimal_mark;  ///< point or comma.

  // For connections.
  std::optional<std::vector<std::string>> latch;  ///< Patterns; by default, ROS's usual topics.
  /// How long to take messages for, if the sources are not followed. By default, a second.
  std::optional<std::chrono::nanoseconds> listen;
  bool reconnects = true;
  std::vector<std::string> only_topics;  ///< The others need not be sent.

  /// Lets a large file give a store::Bundle for many chunks. Only SQL and the summaries of what a
  /// store holds can use those.
  bool bundles_blocks = false;
};

}  // namespace tailrace::source
