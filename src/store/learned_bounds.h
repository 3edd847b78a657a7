#pragma once

#include <array>
#include <atomic>

#include "store/chunk.h"

namespace tailrace::store {

/// A base for chunks that remember their bounds on the built-in timelines, once those were read.
/// Unlike a time order, they are never dropped. Thread-safe.
class LearnedBounds {
 public:
  /// Does nothing for a chunk that lacks this base.
  static void note(const Chunk& chunk, std::string_view timeline, const TimeOrder& order);
  /// As Chunk::bounds(), but it narrows where those are unknown, so no index may be keyed by it.
  static TimeRange of(const Chunk& chunk, std::string_view timeline);

 private:
  /// Each end is set on its own. In between, the two still hold every row.
  struct Ends {
    std::atomic<Time> min = min_time;
    std::atomic<Time> max = max_time;
  };

  static Ends* find(const Chunk& chunk, std::string_view timeline);

  mutable std::array<Ends, built_in_timelines.size()> ends_;
};

}  // namespace tailrace::store
