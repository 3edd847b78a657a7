#pragma once

#include <optional>
#include <span>
#include <vector>

#include "source/live_chunk.h"

namespace tailrace::source {

/// Copies one channel's rows, in any order, into a live chunk. Not thread-safe.
class ChunkBuilder {
 public:
  explicit ChunkBuilder(ChannelPtr channel) : channel_(std::move(channel)) {}

  bool empty() const { return entries_.empty(); }
  bool is_full() const;
  /// The memory that it holds.
  size_t bytes() const;

  /// `timelines` are the user's that the row is on.
  void add(const store::Row& row, std::span<const TimelineValue> timelines);

  struct Options {
    bool is_static = false;  ///< For exactly one row.
    store::Remnant remnant = store::Remnant::no;
    std::optional<uint64_t> arrival;  ///< As in store::Backing.
  };
  /// There must be a row.
  std::shared_ptr<const LiveChunk> finish(const Options& options) &&;

 private:
  struct Entry {
    store::Row row;  ///< Without what it pointed to.
    size_t offset = 0;
    size_t size = 0;
    size_t written = 0;
    size_t index = 0;  ///< In the order of add().
  };
  struct UserTimeline {
    TimelineBounds bounds;
    Times times;  ///< By Entry::index, and may end early.
  };

  store::ChunkInfo describe(const Options& options) const;
  void pack_payloads(PackedRows& packed) const;
  void pack_columns(PackedRows& packed) const;

  ChannelPtr channel_;
  std::vector<Entry> entries_;
  Buffer payloads_;
  store::FieldSets field_sets_;
  std::vector<UserTimeline> timelines_;
};

/// As store::Channel::pack().
Result<store::ChunkPtr> copy_to_memory(std::span<const store::Portion> portions,
                                       store::Remnant remnant);

}  // namespace tailrace::source
