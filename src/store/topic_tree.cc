#include "store/topic_tree.h"

#include <algorithm>

namespace tailrace::store {
namespace {

class Tally {
 public:
  explicit Tally(RecordingSummary& recording) : recording_(recording) {}

  void operator()(const ChannelAdded& added) {
    touch(added.channel->topic).channels.push_back(added.channel);
  }
  void operator()(const ChunkAdded& added) {
    TopicSummary& topic = touch(added.chunk->topic());
    const ChunkInfo& info = added.chunk->info();
    (info.static_row ? topic.static_rows : topic.temporal_rows) += info.row_count;
    for (const TimelineBounds& bounds : info.timelines) {
      widen(topic.timelines, bounds.name, bounds.kind, bounds.range);
    }
  }
  void operator()(const ChunkDeleted& deleted) {
    TopicSummary& topic = touch(deleted.chunk->topic());
    const ChunkInfo& info = deleted.chunk->info();
    (info.static_row ? topic.static_rows : topic.temporal_rows) -= info.row_count;
    if (topic.temporal_rows == 0) topic.timelines.clear();
  }
  void operator()(const ClearAdded& added) {
    for (auto& [name, topic] : recording_.topics) {
      if (added.clear.covers(name)) ++topic.version;
    }
  }

 private:
  TopicSummary& touch(const std::string& name) {
    TopicSummary& topic = recording_.topics[name];
    ++topic.version;
    return topic;
  }

  RecordingSummary& recording_;
};

}  // namespace

std::vector<TimelineBounds> RecordingSummary::timelines() const {
  std::vector<TimelineBounds> all;
  for (const auto& [name, topic] : topics) {
    for (const TimelineBounds& bounds : topic.timelines) {
      widen(all, bounds.name, bounds.kind, bounds.range);
    }
  }
  std::ranges::sort(all, {}, [](const TimelineBounds& bounds) {
    return std::pair(bounds.name != log_time_timeline, std::string_view(bounds.name));
  });
  return all;
}

std::vector<RecordingSummary> TopicTree::recordings() const {
  const std::scoped_lock lock(mutex_);
  std::vector<RecordingSummary> all;
  all.reserve(recordings_.size());
  for (const auto& [id, recording] : recordings_) all.push_back(recording);
  return all;
}

void TopicTree::on_events(const EventBatch& batch) {
  const std::scoped_lock lock(mutex_);
  RecordingSummary& recording = recordings_[batch.recording.id];
  recording.info = batch.recording;
  for (const Event& event : batch.events) std::visit(Tally(recording), event.change);
}

}  // namespace tailrace::store
