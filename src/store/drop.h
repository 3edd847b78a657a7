#pragma once

#include "store/editor.h"

namespace tailrace::store {

/// Removes a topic's temporal rows in a range of time, and returns how many. Reads the chunks that
/// may have rows on both sides of an end.
Result<uint64_t> drop_range(Editor& editor, const std::string& topic, const std::string& timeline,
                            TimeRange times);

/// Removes a topic with its static rows, and returns how many rows it had.
uint64_t drop_topic(Editor& editor, const std::string& topic);

}  // namespace tailrace::store
