#pragma once

#include <optional>
#include <string>
#include <vector>

#include "views/log_lines.h"

namespace tailrace::views {

inline constexpr size_t max_log_topics = 256;
inline constexpr size_t max_log_words = 32;
inline constexpr int64_t max_log_lines = 1000;
/// The most of a message that a window has, and that a line asked for alone has.
inline constexpr size_t log_excerpt_bytes = 1024;
inline constexpr size_t log_message_bytes = size_t{1} << 20;

struct LogQuery {
  RowSource source;
  LogLevel least = LogLevel::unknown;
  std::vector<std::string> words;  ///< A line matches if each is in its message or its name.

  /// The window starts `offset` matching lines after the first at or after `from`, or else after
  /// the very first. It is moved as far as needed to be full.
  std::optional<Time> from;
  int64_t offset = 0;
  int64_t count = 100;
  bool whole = false;  ///< Whether to give more than an excerpt. `count` must then be 1.
};

struct LogWindow {
  uint64_t total = 0;  ///< Lines, whether or not they match.
  uint64_t matched = 0;
  uint64_t before = 0;  ///< Matching lines before `from`.
  uint64_t first = 0;   ///< Matching lines before the window.
  std::vector<LogLine> lines;
  TimeRange collected;  ///< Where lines are missing. Empty if nowhere.

  bool operator==(const LogWindow&) const = default;
};

/// A window on the matching lines of some topics, merged by rank, with static ones first.
Result<LogWindow> text_log(cache::Scope& scope, const LogQuery& query);

}  // namespace tailrace::views
