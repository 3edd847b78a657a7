#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tailrace/status.h"
#include "tailrace/time_range.h"

namespace tailrace {

inline constexpr Time nanos_per_second = 1'000'000'000;

std::string_view name_of(TimelineKind kind);

// The timelines that come with the messages themselves.
inline constexpr std::string_view log_time_timeline = "log_time";
inline constexpr std::string_view publish_time_timeline = "publish_time";
inline constexpr std::string_view header_stamp_timeline = "header_stamp";

inline constexpr std::array built_in_timelines = {log_time_timeline, publish_time_timeline,
                                                  header_stamp_timeline};

inline bool is_built_in_timeline(std::string_view name) {
  return std::ranges::count(built_in_timelines, name) > 0;
}

// The two parts of a stamp or a duration, as ROS 2, ROS 1, their JSON bridges and protobuf name
// them.
inline constexpr auto seconds_names = std::to_array<std::string_view>({"sec", "secs", "seconds"});
inline constexpr auto nanos_names =
    std::to_array<std::string_view>({"nanosec", "nsec", "nsecs", "nanos"});

/// Widens the named timeline's entry in `bounds`, adding one if there is none.
void widen(std::vector<TimelineBounds>& bounds, std::string_view name, TimelineKind kind,
           TimeRange range);

Time saturating_subtract(Time a, Time b);

/// Nanoseconds since the Unix epoch, now.
Time wall_clock();

/// ISO 8601 in UTC, such as "2024-05-15T08:30:00.25Z". The fraction has no trailing zeros.
std::string format_timestamp(int64_t seconds, uint32_t nanos);
std::string format_timestamp(Time time);

/// Such as "1h 02m 03.5s".
std::string format_duration(Time nanos);

/// Reads an integer as it is, a duration with a unit ("1.5s", "200ms") as nanoseconds, and an
/// ISO 8601 date or time, in UTC unless it has an offset, as nanoseconds since the epoch.
Result<Time> parse_time(std::string_view text);

}  // namespace tailrace
