#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/time.h"
#include "mcap/row.h"

/// The side channel of the `tailrace` profile, which carries what an MCAP message has no room for.
namespace tailrace::mcap {

/// Integers, stored as stretches of equal steps: a counter or a constant takes a few bytes.
class Series {
 public:
  void push(int64_t value) {
    const auto last = static_cast<uint64_t>(value);
    if (!stretches_.empty() && stretches_.back().step == last - stretches_.back().last) {
      ++stretches_.back().end;
      stretches_.back().last = last;
    } else {
      start_stretch(last);
    }
  }
  /// 0 past the end.
  int64_t at(uint64_t index) const;
  bool all_zero() const;
  size_t bytes() const { return stretches_.capacity() * sizeof(Stretch); }

  Buffer encode() const;
  /// Appends what encode() gave. False if it is malformed.
  bool decode(Bytes packed);

 private:
  struct Stretch {
    uint64_t end = 0;  ///< One past its last index.
    uint64_t last = 0;
    uint64_t step = 0;
  };

  void start_stretch(uint64_t first);
  Stretch tail() const { return stretches_.empty() ? Stretch() : stretches_.back(); }

  std::vector<Stretch> stretches_;  ///< Unsigned, so that steps wrap around.
};

/// The adoptions of a run's messages, which are found by their stored log times.
struct Adoptions {
  Series stamps;  ///< Those times, which ascend.
  Series sources;
  Series ordinals;
  Series origins;
  Series positions;

  void push(Time stamp, const Adoption& adoption);
  Adoption at(uint64_t index) const;
};

/// Describes `count` messages of one channel, with consecutive sequence numbers unless adopted.
struct Run {
  struct Timeline {
    std::string name;
    TimelineKind kind = TimelineKind::sequence;
    Series times;
  };

  uint32_t channel = 0;  ///< ChannelTag::number.
  bool copy = false;
  uint64_t first_sequence = 0;
  uint32_t count = 0;
  Series order;     ///< A row's order, less its original log time.
  Series log_time;  ///< The original log times, of copies only.
  Series keys;      ///< See hash_key() and keyframe_key.
  std::vector<Timeline> timelines;
  std::optional<std::vector<std::string>> fields;  ///< What partial rows write.
  std::optional<uint64_t> writer;                  ///< By default the side channel's.
  std::optional<Adoptions> adoptions;

  /// Whether a reader assumes just this of a message that no run describes.
  bool is_implied() const;
  /// About how much memory it takes.
  size_t bytes() const;
};

/// The side channel's protobuf schema, with which stock tools can show it.
Schema runs_schema();

Buffer encode_runs(std::span<const Run> runs);
Result<std::vector<Run>> decode_runs(Bytes payload);

}  // namespace tailrace::mcap
