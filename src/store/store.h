#pragma once

#include <map>
#include <set>
#include <shared_mutex>
#include <string>
#include <vector>

#include "store/changes.h"
#include "store/clears.h"
#include "store/statics.h"
#include "store/timeline_index.h"

namespace tailrace::store {

/// What may hold a topic's rows in a range of time, as of one moment.
struct Selection {
  std::vector<std::shared_ptr<const Channel>> channels;
  std::map<std::string, TimelineKind, std::less<>> user_timelines;
  Statics statics;
  std::vector<ChunkPtr> chunks;  ///< The temporal ones, by ascending start.
  std::vector<Time> clears;
};

/// Where to look for a topic's latest rows at some time, as of one moment.
struct Candidates {
  std::vector<std::shared_ptr<const Channel>> channels;
  Statics statics;
  TimelineIndex::Recent recent;
  Clears::Floor floor;
};

/// One recording's chunks, indexed by topic and time. It loads no rows: queries take what it finds
/// and load outside its lock, so that they never stall a change. Thread-safe.
class Store {
 public:
  explicit Store(std::string id) : id_(id), info_{std::move(id)} {}

  const std::string& id() const { return id_; }
  RecordingInfo info() const;
  std::vector<std::string> topics() const;
  /// The built-in ones, and all of the user's that a row has been on.
  std::vector<std::string> timelines() const;
  bool has_topic(std::string_view topic) const;

  // For an unknown topic or timeline, these find nothing.

  Selection select(std::string_view topic, std::string_view timeline, TimeRange range) const;
  /// With the last `count` of the chunks that start at or before `at`.
  Candidates candidates(std::string_view topic, std::string_view timeline, Time at,
                        size_t count) const;

  EventBatch apply(const Update& update);

 private:
  struct Topic {
    std::vector<std::shared_ptr<const Channel>> channels;
    std::map<std::string, TimelineKind, std::less<>> user_timelines;
    Statics statics;
    std::map<std::string, TimelineIndex, std::less<>> indexes;  ///< By timeline.
  };

  void insert_temporal(const ChunkPtr& chunk, std::vector<Event>& events);
  void insert_static(const ChunkPtr& chunk, std::vector<Event>& events);

  const std::string id_;
  mutable std::shared_mutex mutex_;
  RecordingInfo info_;
  std::map<std::string, Topic, std::less<>> topics_;
  std::set<std::string> user_timelines_;
  Clears clears_;
  uint64_t next_event_ = 0;
};

}  // namespace tailrace::store
