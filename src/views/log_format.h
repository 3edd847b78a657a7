#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "columns/cell.h"
#include "tailrace/types/basic.h"

namespace tailrace::views {

/// Where one family of log messages keeps the parts of a line. A name is empty if it has no such
/// part.
struct LogFormat {
  std::string_view text;
  std::string_view level;
  std::string_view name;
  std::string_view file;
  std::string_view line;
  /// The family's numbers for debug, info, warning, error and fatal.
  std::array<int, 5> thresholds = {};

  /// Of a number, or of a name such as "WARN".
  LogLevel level_of(const columns::Cell& cell) const;
};

/// Null if messages with these fields are no lines of text.
const LogFormat* find_log_format(const Fields& fields);

/// In lower case, as in "warning".
std::string_view name_of(LogLevel level);
/// Takes any case, and other families' names too.
std::optional<LogLevel> parse_log_level(std::string_view name);

}  // namespace tailrace::views
