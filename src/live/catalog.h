#pragma once

#include <deque>
#include <map>
#include <tuple>
#include <vector>

#include "live/outbox.h"

namespace tailrace::live {

struct Client;

/// A channel of the protocol. It stands for all of a topic's streams that have one format, static
/// or not, since Foxglove shows only one channel of a topic.
struct Channel {
  ChannelId id = 0;
  const mcap::ChannelSpec* format = nullptr;
  std::vector<const mcap::ChannelSpec*> streams;
  bool is_advertised = false;
  bool has_had_keyframe = false;  ///< A video whose keyframes nobody marks must still be sent.
  std::vector<Client*> subscribers;
};

/// The channels that a server has been offered. Its entries and their specs never move.
class Catalog {
 public:
  /// With the number 0, `spec` gives the channel no stream.
  Channel& add(const mcap::ChannelSpec& spec, bool is_keyed);

  std::deque<Channel>& channels() { return channels_; }
  /// Each is null if there is none.
  Channel* find(ChannelId id);
  Channel* channel_of(const mcap::ChannelSpec& stream);

  /// For a row of a stream that was added.
  PacketPtr pack(const mcap::Row& row, bool is_replayed);

 private:
  struct Stream {
    Channel* channel = nullptr;
    uint32_t keep = 0;  ///< As Packet's.
  };
  using Format = std::tuple<std::string_view, std::string_view, std::string_view, std::string_view,
                            std::string_view>;

  std::deque<Channel> channels_;  ///< By id, less one.
  std::map<Format, Channel*> by_format_;
  std::vector<Stream> streams_;  ///< By number.
  uint64_t last_serial_ = 0;
  Buffer head_;
};

}  // namespace tailrace::live
