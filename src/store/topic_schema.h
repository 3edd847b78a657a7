#pragma once

#include <map>
#include <string>

#include "store/store.h"

namespace tailrace::store {

/// The union of what a topic's channels hold, in one recording or several.
struct TopicSchema {
  Fields fields;
  std::map<std::string, TimelineKind, std::less<>> user_timelines;
  bool has_undecodable_channel = false;

  /// Adds a recording's share. Where a channel has no schema, this reads the selection's chunks,
  /// so the selection should hold them all.
  Status include(const Selection& selection);

  bool has_header_stamp() const;
  /// The built-in ones first.
  std::vector<std::string> timelines() const;
};

}  // namespace tailrace::store
