#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "live/packet.h"
#include "live/protocol.h"

namespace tailrace::live {

/// What waits to be sent to one client: a lane for each of its channels, and notices, which go
/// first. Rows leave in the order that they came for as long as the client keeps up. Once it lags,
/// the lanes share the link evenly and lose their oldest rows. Thread-safe, and never waits.
class Outbox {
 public:
  struct Limits {
    size_t bytes = 0;
    std::chrono::milliseconds delay{};
  };
  struct Parcel {
    PacketPtr packet;
    std::optional<uint32_t> subscription;  ///< If set, a row goes as the protocol's own message.
  };

  /// How far what cannot be dropped may go past Limits::bytes.
  static constexpr size_t max_excess_bytes = size_t{1} << 30;

  /// Each drop is added to `dropped`.
  Outbox(Limits limits, std::atomic<uint64_t>& dropped) : limits_(limits), dropped_(dropped) {}

  /// From now on only Limits::bytes applies.
  void be_patient();

  /// With `skips_to_keyframe`, the video frames before the first keyframe are not for this client.
  void open(ChannelId channel, std::string topic, std::optional<uint32_t> subscription,
            bool skips_to_keyframe = false);
  void push(ChannelId channel, PacketPtr row);
  /// What the lane holds is no longer wanted.
  void discard(ChannelId channel);
  /// What the lane holds goes ahead of any later notice.
  void finish(ChannelId channel);

  void tell(PacketPtr notice);
  /// It waits until every replayed row has left.
  void tell_after_replay(PacketPtr notice);
  /// It replaces one that is still waiting.
  void tell_time(PacketPtr time);

  /// Appends what is next: about `bytes` of it, or else all. That includes a report of drops, at
  /// most once a second unless it `is_closing`.
  void take(size_t bytes, Clock::time_point now, bool is_closing, std::vector<Parcel>& out);
  /// Drops all that may be dropped.
  void hurry();
  /// Counts all its rows as dropped.
  void abandon();
  bool has_overflowed() const;

 private:
  struct Lane {
    std::string topic;
    std::optional<uint32_t> subscription;
    bool skips_to_keyframe = false;
    std::deque<PacketPtr> rows;
    size_t bytes = 0;
    uint64_t served = 0;  ///< In bytes, on the clock that the lanes share while they lag.
    bool is_waiting = false;
    bool awaits_keyframe = false;
    bool is_plain = true;  ///< It has had no row that others depend on, or that must stay.
  };

  void count_drops(const Lane& lane, uint64_t count);
  PacketPtr pop(Lane& lane);
  void remove(ChannelId channel, bool sends_rest);
  void shed(Lane& lane, size_t most_bytes, Clock::time_point oldest);
  void shed_with_care(Lane& lane, size_t most_bytes, Clock::time_point oldest);
  void shed_fullest();
  void shed_older_than(Clock::time_point oldest);
  Clock::time_point oldest_row() const;
  void take_rows(size_t bytes, bool lags, std::vector<Parcel>& out);

  const Limits limits_;
  std::atomic<uint64_t>& dropped_;

  mutable std::mutex mutex_;
  bool is_patient_ = false;
  std::unordered_map<ChannelId, Lane> lanes_;
  std::vector<Lane*> waiting_;  ///< Includes all that hold a row.
  size_t row_bytes_ = 0;
  size_t bytes_to_shed_at_ = limits_.bytes;
  Clock::time_point last_aged_;
  uint64_t served_ = 0;
  size_t replayed_rows_ = 0;

  std::deque<Parcel> notices_;
  size_t notice_bytes_ = 0;
  PacketPtr after_replay_;
  PacketPtr time_;
  Drops untold_drops_;
  Clock::time_point drops_told_at_;
};

}  // namespace tailrace::live
