#include "store/snapshot.h"

#include <algorithm>

namespace tailrace::store {

const Topic::Timeline& Topic::on(std::string_view timeline) const {
  if (const auto found = timelines.find(timeline); found != timelines.end()) return found->second;
  static const Timeline none;
  return none;
}

std::vector<ChunkPtr> Topic::chunks() const {
  return on(log_time_timeline).chunks.overlapping(TimeRange::all());
}

const Topic& Snapshot::topic(std::string_view name) const {
  if (const auto found = topics.find(name); found != topics.end()) return *found->second;
  static const Topic none;
  return none;
}

std::vector<std::string> Snapshot::topic_names() const {
  std::vector<std::string> names;
  names.reserve(topics.size());
  for (const auto& [name, content] : topics) names.push_back(name);
  return names;
}

std::vector<std::string> Snapshot::timelines() const {
  std::vector<std::string> names(built_in_timelines.begin(), built_in_timelines.end());
  names.insert(names.end(), user_timelines->begin(), user_timelines->end());
  return names;
}

Status Snapshot::check_names(std::string_view topic_name, std::string_view timeline) const {
  if (!has_topic(topic_name)) return unknown_name("topic", topic_name, topic_names());
  if (is_built_in_timeline(timeline) || user_timelines->contains(timeline)) return {};
  return unknown_name("timeline", timeline, timelines());
}

std::vector<Gap> Snapshot::gaps(std::string_view topic_name, std::string_view timeline) const {
  std::vector<Gap> found;
  if (const Gap& own = topic(topic_name).on(timeline).gap; !own.times.empty()) found.push_back(own);
  clears->find_gaps(topic_name, timeline, found);
  return found;
}

std::optional<CollectedSpan> Snapshot::collected(std::string_view topic_name,
                                                 std::string_view timeline, TimeRange times) const {
  TimeRange span;
  for (const Gap& gap : gaps(topic_name, timeline)) {
    if (gap.times.overlaps(times)) span.include(gap.times);
  }
  if (span.empty()) return std::nullopt;
  return CollectedSpan{info.id, std::string(topic_name), std::string(timeline), span};
}

Status gone(std::string_view topic, std::string_view timeline, const Gap& gap) {
  return {StatusCode::collected,
          concat("the answer is no longer held: what \"", topic, "\" had from ", gap.times.min,
                 " to ", gap.times.max, " on ", timeline, " was collected")};
}

std::vector<std::string> topic_names(std::span<const SnapshotPtr> snapshots) {
  std::set<std::string> names;
  for (const SnapshotPtr& snapshot : snapshots) {
    for (const auto& [name, content] : snapshot->topics) names.insert(name);
  }
  return {names.begin(), names.end()};
}

Result<SnapshotPtr> find_holder(std::span<const SnapshotPtr> snapshots, std::string_view recording,
                                std::string_view topic) {
  std::vector<std::string> ids;
  std::vector<SnapshotPtr> named;
  std::vector<std::string> holders;
  SnapshotPtr holder;
  for (const SnapshotPtr& snapshot : snapshots) {
    ids.push_back(snapshot->info.id);
    if (!recording.empty() && snapshot->info.id != recording) continue;
    named.push_back(snapshot);
    if (!snapshot->has_topic(topic)) continue;
    holders.push_back(snapshot->info.id);
    holder = snapshot;
  }
  if (holders.size() == 1) return holder;
  if (holders.size() > 1) {
    return invalid_argument("several recordings have the topic \"", topic,
                            "\", so name one of them: ", join(holders, ", "));
  }
  return named.empty() && !recording.empty() ? unknown_name("recording", recording, ids)
                                             : unknown_name("topic", topic, topic_names(named));
}

}  // namespace tailrace::store
