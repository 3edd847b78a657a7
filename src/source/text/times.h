#pragma once

#include <optional>
#include <string_view>

#include "source/text/spelling.h"
#include "tailrace/time_range.h"

namespace tailrace::source::text {

/// Reads a number of some unit, a date with or without a time of day, or a time of day alone.
/// Nothing if `text` is none of these.
std::optional<Time> read_time(std::string_view text, Clues& clues);

/// Whether it is a time of day with no date.
bool is_clock(std::string_view text);

}  // namespace tailrace::source::text
