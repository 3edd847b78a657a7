#pragma once

#include <functional>
#include <list>
#include <map>
#include <vector>

#include "log/topic.h"
#include "tailrace/sink.h"

namespace tailrace::detail {

/// A retained message, which owns what its row refers to.
class Kept {
 public:
  explicit Kept(const Arrival& original);
  Kept(const Kept&) = delete;
  Kept& operator=(const Kept&) = delete;

  /// Whether it is past its own lifetime, or its channel's max_age.
  bool is_expired(Time now) const;

  const Stream& stream;
  mcap::Row row;
  std::vector<SinkId> owed_to;  ///< The sinks that failed to take it.

 private:
  Time lifetime_;
  std::vector<TimelineValue> timelines_;
  Buffer payload_;
};

/// Some retained messages, in call order for each key.
class Shelf {
 public:
  /// For a video, and for what is retained though the user did not ask for it.
  static constexpr size_t max_bytes = size_t{128} << 20;

  /// Keeps the last `count` messages of a key, and each older one that still has a field which no
  /// later partial row wrote. Returns the new message, unless it is not among those.
  Kept* keep_last(const Arrival& message, uint64_t key, size_t count);
  /// Keeps all from the last keyframe, or nothing if that grows too large.
  Kept* keep_video(const Arrival& message);

  /// Forgets the oldest messages if there may otherwise be more than `max_bytes` of them.
  void stay_small();
  void expire(Time now);
  void remove_if(const std::function<bool(const Kept&)>& is_gone);
  /// A video that has lost its keyframe is of no use.
  void remove_video_if(const std::function<bool(const Kept& keyframe, const Kept& last)>& is_gone);

  void list(std::vector<Kept*>& out);

 private:
  std::map<uint64_t, std::list<Kept>> rows_;  ///< No list is empty.
  size_t bytes_ = 0;                          ///< At least what it holds.
  bool had_partial_rows_ = false;
  bool may_expire_ = false;
};

}  // namespace tailrace::detail
