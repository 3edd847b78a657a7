#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "store/clears.h"
#include "store/statics.h"

namespace tailrace::store {

using TimelineIndex = IntervalIndex<ChunkPtr, &Chunk::id>;

struct Topic {
  struct Timeline {
    TimelineKind kind = TimelineKind::timestamp;
    TimelineIndex chunks;
    Gap gap;
  };

  std::vector<ChannelPtr> channels;
  Statics statics;
  /// The built-in ones once there has been a temporal row, and the user's that such a row was on.
  std::map<std::string, Timeline, std::less<>> timelines;
  /// All that its temporal rows have written. Nothing once one of them may have been whole.
  std::optional<FieldNames> written = FieldNames();

  /// An empty one if there is none.
  const Timeline& on(std::string_view timeline) const;
  /// The temporal ones, by ascending start.
  std::vector<ChunkPtr> chunks() const;
};

/// One recording's chunks and clears as of one moment, indexed by topic and time. It holds no lock,
/// and a copy shares all that it does not change.
struct Snapshot {
  uint64_t store_id = 0;
  RecordingInfo info;
  uint64_t next_event = 0;
  std::map<std::string, Cow<Topic>, std::less<>> topics;
  Cow<Clears> clears;
  Cow<std::set<std::string, std::less<>>> user_timelines;

  bool has_topic(std::string_view name) const { return topics.contains(name); }
  /// An empty one if there is none.
  const Topic& topic(std::string_view name) const;
  std::vector<std::string> topic_names() const;
  /// The built-in ones, and all of the user's that a row has been on.
  std::vector<std::string> timelines() const;
  /// Fails, naming the nearest, unless it has them both.
  Status check_names(std::string_view topic_name, std::string_view timeline) const;

  /// Those that collection has left in the topic's rows, and in the clears that cover it.
  std::vector<Gap> gaps(std::string_view topic_name, std::string_view timeline) const;
  /// The span of the gaps that overlap `times`, if any does.
  std::optional<CollectedSpan> collected(std::string_view topic_name, std::string_view timeline,
                                         TimeRange times) const;
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

/// The error for a query whose answer this gap hides.
Status gone(std::string_view topic, std::string_view timeline, const Gap& gap);

/// Of all these recordings, each once.
std::vector<std::string> topic_names(std::span<const SnapshotPtr> snapshots);

/// The one that has the topic, among those with the id `recording`, unless that is empty.
Result<SnapshotPtr> find_holder(std::span<const SnapshotPtr> snapshots, std::string_view recording,
                                std::string_view topic);

}  // namespace tailrace::store
