#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "cache/scope.h"
#include "views/transforms/samples.h"

namespace tailrace::views::transforms {

/// By name.
using Samples = std::map<std::string, Sample, std::less<>>;

enum class Direction : bool { earlier, later };

/// The samples of one topic on one timeline, for the length of one request. No call reads more
/// than a bounded part of them. It records what it reads in the scope, which must outlive it.
class Track {
 public:
  Track(cache::Scope& scope, cache::StoreId store, std::string topic, std::string timeline);

  cache::Scope& scope() const { return scope_; }
  cache::StoreId store() const { return store_; }
  const std::string& topic() const { return topic_; }
  const std::string& timeline() const { return timeline_; }
  const store::Topic& content() const { return content_; }
  const store::TimelineIndex& chunks() const { return content_.on(timeline_).chunks; }
  void depend_on(TimeRange times);

  /// How far from `time` a frame that is still being published has had a sample: a few seconds or
  /// a few chunks, whichever is further.
  Time reach(Time time, Direction direction) const;

  /// The sample of that name which is nearest to `from`, strictly between it and `to`, which may
  /// lie on either side. Fails once this track has searched too much for one request.
  Result<std::optional<Sample>> nearest(std::string_view name, const Position& from,
                                        const Position& to);

  /// The sample of each name that is nearest to one end of a range. Reads all of the range.
  Result<Samples> outermost(TimeRange times, Direction end);

 private:
  struct Opened {
    std::shared_ptr<const store::TimeOrder> order;
    SampleReader reader;
  };

  Result<const Opened*> open(const store::Chunk& chunk);
  /// Calls `visit` with the row, position and name of each of a chunk's samples, from `from`
  /// towards `to`, while it returns true.
  void walk(const Opened& chunk, const Position& from, const Position& to, const auto& visit);

  cache::Scope& scope_;
  const cache::StoreId store_;
  const std::string topic_;
  const std::string timeline_;
  const store::Topic& content_;
  TimeRange recorded_;
  std::map<uint64_t, Opened> opened_;  ///< Some of those used last, by id.
  std::set<uint64_t> chunks_searched_;
  uint64_t samples_passed_ = 0;
};

/// Whether the chunk may have samples.
bool has_samples(const store::Chunk& chunk);

}  // namespace tailrace::views::transforms
