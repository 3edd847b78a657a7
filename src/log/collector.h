#pragma once

#include <optional>
#include <vector>

#include "log/call_order.h"
#include "log/registry.h"

namespace tailrace::detail {

/// Merges the lanes in call order, and numbers each stream's messages. For one thread at a time.
class Collector {
 public:
  Collector(Registry& registry, const CallOrder& order) : registry_(registry), order_(order) {}

  /// Calls `take` with each message whose log call has returned. It is valid during that call.
  void drain(const auto& take) {
    // Stopping here keeps a busy thread from holding us for ever. All that the messages up to here
    // refer to was registered before it, and so is in the view.
    const Time horizon = order_.last();
    registry_.update(view_);
    while (const std::optional<Turn> turn = next_turn(horizon)) {
      Lane& lane = turn->lane;
      while (true) {
        const Frame frame = lane.front();
        if (frame.header == nullptr || frame.header->order >= turn->until) break;
        take(unpack(frame));
        lane.pop(frame);
      }
    }
  }

  uint64_t next_sequence(const Stream& stream) {
    const uint32_t number = stream.spec.number;
    if (number >= next_sequences_.size()) next_sequences_.resize(number + 1);
    return next_sequences_[number]++;
  }
  /// Comes after Registry::set_journal().
  void follow_journal();
  // As of the last drain().
  const Registry::View& view() const { return view_; }
  void release_lanes() { view_.lanes.clear(); }

 private:
  /// The lane with the earliest message, and the order of the earliest in any other.
  struct Turn {
    Lane& lane;
    Time until;
  };

  std::optional<Turn> next_turn(Time horizon);
  Arrival unpack(const Frame& frame);

  Registry& registry_;
  const CallOrder& order_;
  Registry::View view_;
  std::vector<uint64_t> next_sequences_;  ///< By stream number.
  std::vector<TimelineValue> timelines_;
};

}  // namespace tailrace::detail
