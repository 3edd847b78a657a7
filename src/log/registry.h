#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "log/lane.h"
#include "mcap/profile_writer.h"

namespace tailrace::detail {

struct ChannelState {
  explicit ChannelState(mcap::ChannelSpec channel_spec) : spec(std::move(channel_spec)) {}

  const mcap::ChannelSpec spec;
  std::atomic<uint64_t> unrecorded_drops = 0;
};

/// A recording's channels, timelines and lanes, which frames name by number. Thread-safe. Channels
/// and timelines are never removed, so pointers to them last as long as the registry.
class Registry {
 public:
  /// A copy that the one thread that drains the lanes reads without a lock.
  struct View {
    std::vector<ChannelState*> channels;  ///< By number, less one.
    std::vector<const TimelineSpec*> timelines;
    std::vector<std::shared_ptr<Lane>> lanes;
  };

  /// Assigns the channel's number.
  ChannelState* add_channel(mcap::ChannelSpec spec);
  /// The timeline of that name, which is added with `kind` if it is new.
  const TimelineSpec* timeline(std::string_view name, TimelineKind kind);
  void add_lane(std::shared_ptr<Lane> lane);
  void remove_lane(const Lane* lane);

  void update(View& view);

 private:
  std::mutex mutex_;
  std::deque<ChannelState> channels_;
  std::deque<TimelineSpec> timelines_;
  std::vector<std::shared_ptr<Lane>> lanes_;
};

}  // namespace tailrace::detail
