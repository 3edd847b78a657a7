#pragma once

#include <cstdint>
#include <string_view>

namespace tailrace {

/// What a timeline's values mean: steps, nanoseconds, or nanoseconds since the Unix epoch. The
/// numbers are stored in files.
enum class TimelineKind : uint8_t { sequence = 0, duration = 1, timestamp = 2 };

/// Where a message is on a timeline of the user's. Its name is valid as long as the Message is.
struct TimelineValue {
  std::string_view name;
  TimelineKind kind = TimelineKind::sequence;
  int64_t time = 0;
};

}  // namespace tailrace
