#pragma once

#include <string>
#include <vector>

#include "source/encoded_chunk.h"
#include "store/packed_ints.h"

namespace tailrace::source {

/// A chunk's messages in memory: their payloads end to end, and all else in packed columns.
struct PackedRows {
  struct UserTimeline {
    std::string name;
    store::PackedInts is_on;
    store::PackedInts times;
  };

  Buffer payloads;
  size_t plain_size = 0;  ///< Of the payloads. If they take less, they are an LZ4 frame.
  store::PackedInts offsets;
  store::PackedInts sizes;
  store::PackedInts log_times;
  // These two are kept less the log time.
  store::PackedInts publish_times;
  store::PackedInts orders;
  store::PackedInts origins;
  store::PackedInts positions;
  store::PackedInts sequences;
  store::PackedInts keys;
  store::PackedInts written;  ///< Numbers in `field_sets`.
  store::FieldSets field_sets;
  std::vector<UserTimeline> timelines;

  size_t bytes() const;
};

/// Rows that have no file behind them.
class LiveChunk final : public EncodedChunk {
 public:
  LiveChunk(store::ChunkInfo info, std::shared_ptr<store::Residency> residency,
            std::optional<uint64_t> arrival, PackedRows rows);

  Result<std::shared_ptr<const store::Rows>> load(store::Keep keep) const override;
  size_t unpacked_bytes() const override { return packed_.plain_size; }

 private:
  struct Expanded;

  Result<Expanded> expand() const;
  void read_user_times(std::string_view timeline, Times& times) const;

  const PackedRows packed_;
};

}  // namespace tailrace::source
