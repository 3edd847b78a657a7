#pragma once

#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/recording_info.h"
#include "store/chunk.h"

namespace tailrace::store {

/// Hides from latest-at what ranks below it on a topic.
struct Clear {
  std::string topic;
  bool recursive = false;  ///< Covers the topic's descendants too.
  RowId id;
  /// Its time on each of its timelines. A static clear has none, and hides every row, static or
  /// not, with a lower id.
  std::map<std::string, Time, std::less<>> times;

  bool covers(std::string_view other_topic) const;
};

/// What a source found out about one recording, to be applied as one change.
struct Update {
  RecordingInfo recording;  ///< An empty name keeps the old one, and labels add to the old ones.
  std::vector<std::shared_ptr<const Channel>> channels;  ///< Each once, no later than its chunks.
  std::vector<ChunkPtr> chunks;
  std::vector<Clear> clears;
};

struct ChannelAdded {
  std::shared_ptr<const Channel> channel;
};

struct ChunkAdded {
  ChunkPtr chunk;
};

struct ChunkDeleted {
  enum class Reason {
    overwritten,  ///< It is static, and newer static rows write all its fields.
    hidden,       ///< It is temporal, and a static row writes all its fields.
  };
  ChunkPtr chunk;
  Reason reason;
};

struct ClearAdded {
  Clear clear;
};

struct Event {
  uint64_t number = 0;  ///< Counts from 0 in each store, with no gaps.
  std::variant<ChannelAdded, ChunkAdded, ChunkDeleted, ClearAdded> change;
};

/// One atomic change to one store. Adding up all the events gives the store's content.
struct EventBatch {
  RecordingInfo recording;
  std::vector<Event> events;
};

}  // namespace tailrace::store
