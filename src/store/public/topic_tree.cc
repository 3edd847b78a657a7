#include <algorithm>

#include "base/time.h"
#include "base/topic_path.h"
#include "store/public/chunk_list.h"
#include "tailrace/subscribers.h"

namespace tailrace {
namespace {

void widen_by(std::vector<TimelineBounds>& all, const std::vector<TimelineBounds>& more) {
  for (const auto& [name, kind, range] : more) widen(all, name, kind, range);
}

class TopicTally {
 public:
  explicit TopicTally(uint64_t version) { summary_.version = version; }

  void apply(const Event& event) {
    if (event.kind == EventKind::channel_added) summary_.channels.push_back(event.channel);
    if (event.kind == EventKind::channel_removed) std::erase(summary_.channels, event.channel);
    const Chunk& chunk = event.chunk;
    if (event.kind == EventKind::chunk_added && chunks_.insert(chunk)) {
      count(chunk, 1);
      widen_by(summary_.timelines, chunk.timelines());
    }
    if (event.kind == EventKind::chunk_removed && chunks_.erase(chunk)) {
      count(chunk, -1);
      // What replaces a compacted chunk has the same rows.
      has_loose_bounds_ |= event.changes_content() && !chunk.is_static();
    }
  }

  uint64_t version() const { return summary_.version; }
  void touch() { ++summary_.version; }
  bool is_empty() const { return summary_.channels.empty() && summary_.chunks == 0; }

  const TopicSummary& summary() {
    if (std::exchange(has_loose_bounds_, false)) {
      summary_.timelines.clear();
      for (const Chunk& chunk : chunks_) widen_by(summary_.timelines, chunk.timelines());
    }
    return summary_;
  }

 private:
  void count(const Chunk& chunk, int sign) {
    (chunk.is_static() ? summary_.static_rows : summary_.temporal_rows) += sign * chunk.row_count();
    summary_.chunks += sign;
    summary_.bytes += sign * chunk.bytes();
  }

  TopicSummary summary_;
  store::ChunkList chunks_;
  bool has_loose_bounds_ = false;
};

}  // namespace

struct TopicTree::State {
  struct Recording {
    RecordingInfo info;
    std::map<std::string, TopicTally, std::less<>> topics;
  };

  /// By the recording's id, and then its store's.
  std::map<std::pair<std::string, uint64_t>, Recording> recordings;
  /// Of the topics that have gone, so that one which comes back has a new version.
  uint64_t last_version = 0;

  void reset() {
    for (const auto& [key, recording] : recordings) {
      for (const auto& [name, topic] : recording.topics)
        last_version = std::max(last_version, topic.version());
    }
    recordings.clear();
  }

  void apply(Recording& recording, const Event& event) {
    if (event.clear) {
      for (auto& [name, topic] : recording.topics) {
        if (event.clear->covers(name)) topic.touch();
      }
    } else if (event.chunk || event.channel) {
      const auto topic =
          recording.topics.try_emplace(std::string(event.topic()), last_version).first;
      topic->second.apply(event);
      if (event.changes_content()) topic->second.touch();
      if (!topic->second.is_empty()) return;
      last_version = std::max(last_version, topic->second.version());
      recording.topics.erase(topic);
    }
  }
};

TopicTree::TopicTree() : state_(std::make_unique<State>()) {}
TopicTree::~TopicTree() = default;

void TopicTree::on_events(const EventBatch& batch) {
  const std::pair key(batch.recording.id, batch.store.id());
  for (const Event& event : batch.events) {
    if (event.kind == EventKind::reset) {
      state_->reset();
    } else if (event.kind == EventKind::recording_removed) {
      state_->recordings.erase(key);
    } else {
      State::Recording& recording = state_->recordings[key];
      if (&event == &batch.events.front()) recording.info = batch.recording;
      state_->apply(recording, event);
    }
  }
}

std::vector<RecordingSummary> TopicTree::recordings() const {
  std::vector<RecordingSummary> all;
  for (auto& [key, recording] : state_->recordings) {
    RecordingSummary& summary = all.emplace_back(key.second, recording.info);
    for (auto& [name, topic] : recording.topics) summary.topics[name] = topic.summary();
  }
  return all;
}

std::vector<TimelineBounds> RecordingSummary::timelines() const {
  std::vector<TimelineBounds> all;
  for (const auto& [name, topic] : topics) widen_by(all, topic.timelines);
  std::ranges::sort(all, {}, [](const TimelineBounds& bounds) {
    return std::pair(bounds.name != log_time_timeline, std::string_view(bounds.name));
  });
  return all;
}

Totals RecordingSummary::subtree(std::string_view root) const {
  Totals sum;
  for (const auto& [name, topic] : topics) {
    if (!is_in_subtree(name, root)) continue;
    sum.temporal_rows += topic.temporal_rows;
    sum.static_rows += topic.static_rows;
    sum.chunks += topic.chunks;
    sum.bytes += topic.bytes;
  }
  return sum;
}

}  // namespace tailrace
