#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "store/hub.h"

namespace tailrace::store {

struct TopicSummary {
  std::vector<std::shared_ptr<const Channel>> channels;
  uint64_t temporal_rows = 0;
  uint64_t static_rows = 0;
  std::vector<TimelineBounds> timelines;  ///< As far as they are known without loading.
  uint64_t version = 0;                   ///< Changes whenever an answer about the topic may.

  uint64_t rows() const { return temporal_rows + static_rows; }
};

struct RecordingSummary {
  RecordingInfo info;
  std::map<std::string, TopicSummary> topics;

  /// Over all topics, with log_time first.
  std::vector<TimelineBounds> timelines() const;
};

/// A subscriber that keeps count of what each recording's topics hold. Thread-safe.
class TopicTree {
 public:
  explicit TopicTree(Hub& hub)
      : subscription_(hub, [this](const EventBatch& batch) { on_events(batch); }) {}

  /// By id.
  std::vector<RecordingSummary> recordings() const;

 private:
  void on_events(const EventBatch& batch);

  mutable std::mutex mutex_;
  std::map<std::string, RecordingSummary> recordings_;
  Hub::Subscription subscription_;
};

}  // namespace tailrace::store
