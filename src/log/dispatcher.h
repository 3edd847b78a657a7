#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "log/call_order.h"
#include "log/registry.h"
#include "log/sink.h"

namespace tailrace::detail {

/// Moves messages from the lanes to the sinks, in call order. Thread-safe.
class Dispatcher {
 public:
  Dispatcher(Registry& registry, CallOrder& order) : registry_(registry), order_(order) {}

  /// The sink gets no message that was logged before the call.
  void add_sink(std::unique_ptr<Sink> sink);

  /// Each of these first delivers all that was logged before the call.
  void drain();
  Status flush();
  Status close();

  void count_drop(ChannelState& channel);
  uint64_t dropped() const { return dropped_; }

 private:
  void drain_locked();
  void drain_lane(Lane& lane, Time until);
  void deliver(const Frame& frame);
  void deliver(mcap::Row row);
  void record_drops();
  void remember(Status status);

  Registry& registry_;
  CallOrder& order_;
  std::atomic<uint64_t> dropped_ = 0;

  std::mutex mutex_;  ///< Guards the rest, and the reading side of every lane.
  Registry::View view_;
  std::vector<std::unique_ptr<Sink>> sinks_;
  std::vector<uint64_t> next_sequences_;  ///< By channel number.
  std::vector<mcap::TimelineValue> timelines_;
  const ChannelState* drops_channel_ = nullptr;
  Status first_error_;
};

}  // namespace tailrace::detail
