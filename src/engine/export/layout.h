#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tailrace/events.h"

/// The names in an export's folder. They are a stored format.
namespace tailrace::engine::exporting {

inline constexpr std::string_view tables_name = "_tailrace/tables.json";
inline constexpr std::string_view definitions_name = "trino-tables.sql";
inline constexpr std::string_view partitions_name = "trino-partitions.sql";

/// Readers make columns of these, so no file may have a column of such a name.
inline constexpr std::array<std::string_view, 3> partition_keys = {"topic", "robot", "day"};

/// Its label `robot`, unless that is missing or empty.
std::optional<std::string> robot_of(const RecordingInfo& recording);
/// Days since the epoch, in UTC.
int64_t day_of(Time time);

/// Such as "topic=%2Fimu".
std::string topic_folder(std::string_view topic);
/// Such as "topic=%2Fimu/robot=r7/day=2024-05-15". Fails if the robot's name is too long for that.
Result<std::string> partition_folder(std::string_view topic, const RecordingInfo& recording,
                                     int64_t day);
/// The file that tells which of the recording's messages have been exported for its robot.
std::string history_name(const RecordingInfo& recording);

}  // namespace tailrace::engine::exporting
