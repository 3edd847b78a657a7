#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "log/ring.h"

namespace tailrace::detail {

/// In a ring, a message is this header, its TimelineStamps, and its payload.
struct FrameHeader {
  uint64_t size;  ///< Of all three.
  uint32_t channel;
  uint32_t timeline_count;
  Time order;
  Time log_time;
  Time publish_time;
};

struct TimelineStamp {
  uint64_t timeline;  ///< Its index in the recording.
  Time time;
};

struct Frame {
  FrameHeader header;
  Bytes stamps;
  Bytes payload;
};

struct TimelineSpec {
  std::string name;
  TimelineKind kind;
  uint64_t index;
};

/// One thread's way into one recording.
class Lane {
 public:
  explicit Lane(size_t ring_bytes) : ring(ring_bytes) {}

  /// The oldest message, once all of it has arrived. Valid until pop(). For the reader only.
  std::optional<Frame> front();
  void pop();

  Ring ring;
  /// The thread's timelines, and its time on each. For that thread only.
  std::vector<const TimelineSpec*> timelines;
  std::vector<TimelineStamp> stamps;

  std::atomic<bool> thread_ended = false;
  std::atomic<bool> recording_ended = false;

 private:
  bool assemble(size_t size);

  Buffer assembled_;  ///< A frame that wraps around the ring's end, or is larger than the ring.
  size_t size_in_ring_ = 0;
};

/// This thread's lane into the recording with the given serial number, or null.
Lane* find_thread_lane(uint64_t recording);
/// Keeps `lane` for this thread, until either it or the recording ends.
void add_thread_lane(uint64_t recording, std::shared_ptr<Lane> lane);

}  // namespace tailrace::detail
