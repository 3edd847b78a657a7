#include "store/store.h"

#include <algorithm>
#include <mutex>

namespace tailrace::store {

RecordingInfo Store::info() const {
  const std::shared_lock lock(mutex_);
  return info_;
}

std::vector<std::string> Store::topics() const {
  const std::shared_lock lock(mutex_);
  std::vector<std::string> names;
  names.reserve(topics_.size());
  for (const auto& [name, topic] : topics_) names.push_back(name);
  return names;
}

std::vector<std::string> Store::timelines() const {
  std::vector<std::string> names(built_in_timelines.begin(), built_in_timelines.end());
  const std::shared_lock lock(mutex_);
  names.insert(names.end(), user_timelines_.begin(), user_timelines_.end());
  return names;
}

bool Store::has_topic(std::string_view topic) const {
  const std::shared_lock lock(mutex_);
  return topics_.contains(topic);
}

Selection Store::select(std::string_view topic, std::string_view timeline, TimeRange range) const {
  const std::shared_lock lock(mutex_);
  const auto found = topics_.find(topic);
  if (found == topics_.end()) return {};
  const Topic& content = found->second;
  Selection selection{content.channels, content.user_timelines, content.statics};
  if (const auto index = content.indexes.find(timeline); index != content.indexes.end()) {
    selection.chunks = index->second.overlapping(range);
  }
  selection.clears = clears_.within(topic, timeline, range);
  return selection;
}

Candidates Store::candidates(std::string_view topic, std::string_view timeline, Time at,
                             size_t count) const {
  const std::shared_lock lock(mutex_);
  const auto found = topics_.find(topic);
  if (found == topics_.end()) return {};
  const Topic& content = found->second;
  Candidates candidates{content.channels, content.statics};
  if (const auto index = content.indexes.find(timeline); index != content.indexes.end()) {
    candidates.recent = index->second.recent(at, count);
  }
  candidates.floor = clears_.floor(topic, timeline, at);
  return candidates;
}

EventBatch Store::apply(const Update& update) {
  const std::scoped_lock lock(mutex_);
  if (!update.recording.name.empty()) info_.name = update.recording.name;
  for (const auto& [key, value] : update.recording.labels) info_.labels[key] = value;

  std::vector<Event> events;
  for (const auto& channel : update.channels) {
    topics_[channel->topic].channels.push_back(channel);
    events.emplace_back(0, ChannelAdded{channel});
  }
  for (const ChunkPtr& chunk : update.chunks) {
    chunk->info().static_row ? insert_static(chunk, events) : insert_temporal(chunk, events);
  }
  for (const Clear& clear : update.clears) {
    clears_.insert(clear);
    events.emplace_back(0, ClearAdded{clear});
  }
  for (Event& event : events) event.number = next_event_++;
  return {info_, std::move(events)};
}

void Store::insert_temporal(const ChunkPtr& chunk, std::vector<Event>& events) {
  Topic& topic = topics_[chunk->topic()];
  if (topic.statics.hide_everything()) return;
  for (const auto timeline : built_in_timelines) {
    topic.indexes[std::string(timeline)].insert(chunk, chunk->bounds(timeline));
  }
  for (const TimelineBounds& timeline : chunk->info().timelines) {
    if (is_built_in_timeline(timeline.name)) continue;
    user_timelines_.insert(timeline.name);
    topic.user_timelines.emplace(timeline.name, timeline.kind);
    topic.indexes[timeline.name].insert(chunk, timeline.range);
  }
  events.emplace_back(0, ChunkAdded{chunk});
}

void Store::insert_static(const ChunkPtr& chunk, std::vector<Event>& events) {
  using Reason = ChunkDeleted::Reason;
  Topic& topic = topics_[chunk->topic()];
  const std::vector<ChunkPtr> replaced = topic.statics.insert(chunk);
  if (std::ranges::count(replaced, chunk) > 0) return;
  events.emplace_back(0, ChunkAdded{chunk});
  for (const ChunkPtr& old : replaced) {
    events.emplace_back(0, ChunkDeleted{old, Reason::overwritten});
  }
  if (!topic.statics.hide_everything()) return;
  for (const ChunkPtr& old :
       topic.indexes[std::string(log_time_timeline)].overlapping(TimeRange::all())) {
    events.emplace_back(0, ChunkDeleted{old, Reason::hidden});
  }
  topic.indexes.clear();
  topic.user_timelines.clear();
}

}  // namespace tailrace::store
