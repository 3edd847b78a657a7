#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cache/scope.h"

// What an index does not tell of a recording's timelines.

namespace tailrace::views {

/// The built-in timelines that some topic's rows can be on.
Result<std::vector<std::string>> built_in_timelines_of(cache::Scope& scope, cache::StoreId store);

struct TimelineEnds {
  /// Holds the times in each topic's oldest and newest chunk. A header stamp of zero is left out,
  /// since it means that there is none.
  TimeRange times;
  /// Where the rows that were logged last stand: before the end, if a simulation started again.
  std::optional<Time> now;
};

/// Reads at most two chunks of each topic.
Result<TimelineEnds> timeline_ends(cache::Scope& scope, cache::StoreId store,
                                   const std::string& timeline);

}  // namespace tailrace::views
