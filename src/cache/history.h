#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>

#include "cache/effect.h"

namespace tailrace::cache {

/// Counts the changes that have an effect.
using Clock = uint64_t;

/// The stores and the inputs, as they were at one time.
struct Moment {
  Clock clock = 0;
  std::map<StoreId, store::SnapshotPtr> snapshots;
  store::Cow<std::map<std::string, std::string, std::less<>>> inputs;
};

/// The effects since the oldest moment that is in use, which tell whether an answer from one moment
/// holds at another. Not thread-safe.
class History {
 public:
  void open(Clock clock) { open_.insert(clock); }
  void close(Clock clock);
  bool is_needed() const { return !open_.empty(); }

  /// Notes what led to `clock`, which is the next.
  void add(Clock clock, std::span<const Effect> effects);

  /// Whether nothing between the two, in either order, touched the reads. False if it cannot tell.
  bool is_unchanged(std::span<const Read> reads, Clock a, Clock b) const;

 private:
  void forget_until(Clock clock);

  std::multiset<Clock> open_;
  std::deque<std::pair<Clock, Effect>> effects_;
  Clock complete_from_ = 0;
};

}  // namespace tailrace::cache
