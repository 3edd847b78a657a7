#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "mcap/span_reader.h"

namespace tailrace::mcap {

/// What a file's indexes say of one chunk, or of several small ones in a row.
struct ChunkGroup {
  struct ChannelCount {
    uint16_t channel_id = 0;
    uint64_t messages = 0;
    // Of the chunks that hold them.
    uint64_t start_time = 0;
    uint64_t end_time = 0;
  };

  uint64_t offset = 0;
  uint64_t records_end = 0;  ///< Of the last chunk record.
  uint64_t end = 0;          ///< Of its message indexes.
  uint64_t uncompressed_size = 0;
  std::vector<ChannelCount> counts;  ///< By ascending id.
  std::optional<StoredSpan> span;    ///< Its entry in our own index, if that still matches.
};

/// Adds to the count of that channel.
void include(ChunkGroup& group, const ChunkGroup::ChannelCount& more);

/// Gathers chunk indexes as they are read, so that memory follows a file's size and not how often
/// it was flushed: by our own index where that matches, and elsewhere up to `group_size` bytes.
class ChunkGrouper {
 public:
  /// The chunks must lie before `data_end`.
  ChunkGrouper(std::span<const StoredSpan> spans, uint64_t group_size, uint64_t data_end);

  /// Takes the body of a chunk index record. False if it is malformed.
  bool add(Bytes chunk_index);
  /// In file order.
  std::vector<ChunkGroup> finish() &&;

 private:
  bool parse(Bytes chunk_index);
  bool open_group_takes_chunk() const;
  void end_group();

  std::map<uint64_t, StoredSpan> spans_;  ///< By offset.
  uint64_t group_size_;
  uint64_t data_end_;
  std::vector<ChunkGroup> groups_;  ///< The last is open.

  // The chunk being added. They are members so that a million chunks make no allocations.
  ChunkGroup chunk_;
  std::vector<std::pair<uint64_t, uint16_t>> message_indexes_;
};

}  // namespace tailrace::mcap
