#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tailrace::source::text {

/// The columns that may hold the time: the one called `wanted`, or if that is empty, those whose
/// names say so most plainly. More than one is an ambiguity.
std::vector<size_t> find_time_columns(std::span<const std::string> names, std::string_view wanted);

/// The column whose dates go with times of day.
std::optional<size_t> find_date_column(std::span<const std::string> names);

/// As Spelling::time_unit, from a name such as "ms", "time_ms" or "Time (s)".
std::optional<int> unit_named_by(std::string_view name);

}  // namespace tailrace::source::text
