#pragma once

#include <map>
#include <stop_token>
#include <string>

#include "store/snapshot.h"

namespace tailrace::store {

/// The union of what a topic's channels hold, in one recording or several.
struct TopicSchema {
  Fields fields;
  std::map<std::string, TimelineKind, std::less<>> user_timelines;
  bool has_undecodable_channel = false;
  bool is_inferred = false;  ///< Some channel has no schema, so new rows may bring new fields.

  /// Adds a recording's share. Where a channel has no schema, this reads its chunks, and gives up
  /// on `stop`.
  Status include(const Topic& topic, const std::stop_token& stop = {});

  bool has_header_stamp() const;
  /// The built-in ones first.
  std::vector<std::string> timelines() const;
  TimelineKind kind_of(std::string_view timeline) const;
};

/// Nanosecond timestamps, or else integers.
ColumnType column_type_of(TimelineKind kind);

}  // namespace tailrace::store
