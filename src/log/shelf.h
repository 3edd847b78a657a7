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
  Kept(const Stream& its_stream, const mcap::Row& original);
  Kept(const Kept&) = delete;
  Kept& operator=(const Kept&) = delete;

  const Stream& stream;
  mcap::Row row;
  std::vector<SinkId> owed_to;  ///< The sinks that failed to take it.

 private:
  std::vector<TimelineValue> timelines_;
  Buffer payload_;
};

/// Some retained messages, in call order for each key.
class Shelf {
 public:
  /// Keeps the last `count` messages of a key, and each older one that still has a field which no
  /// later partial row wrote. Returns the new message, unless it is not among those.
  Kept* keep_last(const Stream& stream, const mcap::Row& row, uint64_t key, size_t count);
  /// Keeps all from the last keyframe, or nothing if that grows too large.
  Kept* keep_video(const Stream& stream, const mcap::Row& row);

  void remove_if(const std::function<bool(const Kept&)>& is_gone);
  /// A video that has lost its keyframe is of no use.
  void remove_video_if(const std::function<bool(const Kept& keyframe, const Kept& last)>& is_gone);

  void list(std::vector<Kept*>& out);

 private:
  std::map<uint64_t, std::list<Kept>> rows_;  ///< No list is empty.
  size_t video_bytes_ = 0;
  bool had_partial_rows_ = false;
};

}  // namespace tailrace::detail
