#pragma once

#include <map>
#include <tuple>

#include "engine/rank_sorter.h"
#include "engine/relay/row_relay.h"
#include "live/protocol.h"
#include "source/channel_table.h"
#include "store/update.h"

namespace tailrace::engine {

/// Gives a relay the rows of the sources' chunks. Another program's messages get an identity, and
/// rows that are no messages, such as Rerun's, become JSON. For one thread.
class ChunkFeed {
 public:
  struct Item {
    RowRelay::StreamId stream = 0;
    mcap::Row row;
    bool is_timely = false;  ///< Neither static nor carried over from before its file.
  };

  explicit ChunkFeed(RowRelay& relay);

  /// Call it for each update, before anything else for its content.
  void note(const store::Update& update);
  /// Lets clients subscribe before its first row. Returns whether its rows may matter to a client
  /// that comes later.
  bool offer(const store::Chunk& chunk);

  /// As MakeItems.
  Status pack(const store::ChunkPtr& chunk, RankSorter& sorter);
  /// The result is valid as long as `packed`, and until the next call.
  Result<Item> unpack(Bytes packed);
  void pass(Item item);
  /// Nothing is retained any longer, and rows that come again get the identities that they had.
  void start_over();

 private:
  /// Of a stream whose rows get their identity here.
  struct Numbering {
    uint64_t next_sequence = 0;
    Time last_order = min_time;
  };
  using Key = std::tuple<store::ChannelPtr, mcap::Role, mcap::Stream, mcap::KeyValues>;

  RowRelay::StreamId stream_of(const source::Binding& binding);
  RowRelay::StreamId json_stream_of(const store::Chunk& chunk);
  RowRelay::StreamId add(const Key& key, mcap::ChannelSpec spec);
  Status pack_as_json(const store::ChunkPtr& chunk, RankSorter& sorter);
  Status add_item(const store::Row& row, const Item& item, RankSorter& sorter);

  RowRelay& relay_;
  const uint64_t writer_;
  std::map<std::string, RecordingInfo> recordings_;
  std::map<store::ChannelPtr, std::string> recording_ids_;
  std::map<Key, RowRelay::StreamId> streams_;
  std::set<store::ChannelPtr> offered_;
  std::set<store::ChannelPtr> retaining_;
  std::map<RowRelay::StreamId, Numbering> foreign_;
  Buffer packed_;
  live::RowDecoder decoder_;
};

}  // namespace tailrace::engine
