#include "source/live_chunk.h"

#include <algorithm>

#include "mcap/compression.h"

namespace tailrace::source {

size_t PackedRows::bytes() const {
  size_t total = sizeof *this + payloads.size() + field_sets.bytes();
  for (const store::PackedInts* column : {&offsets, &sizes, &log_times, &publish_times, &orders,
                                          &origins, &positions, &sequences, &keys, &written}) {
    total += column->bytes();
  }
  for (const UserTimeline& timeline : timelines) {
    total += sizeof timeline + timeline.is_on.bytes() + timeline.times.bytes();
  }
  return total;
}

struct LiveChunk::Expanded {
  Buffer payloads;  ///< Empty unless the chunk's own are compressed.
  std::vector<store::Row> rows;

  size_t bytes() const { return payloads.size() + rows.capacity() * sizeof(store::Row); }
};

LiveChunk::LiveChunk(store::ChunkInfo info, std::shared_ptr<store::Residency> residency,
                     std::optional<uint64_t> arrival, PackedRows rows)
    : EncodedChunk(std::move(info), std::move(residency), {rows.bytes(), arrival}),
      packed_(std::move(rows)) {}

Result<LiveChunk::Expanded> LiveChunk::expand() const {
  Expanded out;
  Bytes payloads = packed_.payloads.bytes();
  if (payloads.size() < packed_.plain_size) {
    mcap::Chunk frame;
    frame.compression = mcap::name_of(Compression::lz4);
    frame.uncompressed_size = packed_.plain_size;
    frame.records = {payloads};
    TR_ASSIGN(payloads, mcap::unpack(frame, out.payloads));
  }
  out.rows.reserve(info().row_count);
  for (size_t i = 0; i < info().row_count; ++i) {
    const uint64_t log_time = packed_.log_times[i];
    out.rows.push_back({.id = {static_cast<Time>(log_time + packed_.orders[i]), packed_.origins[i],
                               packed_.positions[i]},
                        .log_time = static_cast<Time>(log_time),
                        .publish_time = static_cast<Time>(log_time + packed_.publish_times[i]),
                        .sequence = packed_.sequences[i],
                        .payload = payloads.subspan(packed_.offsets[i], packed_.sizes[i]),
                        .written = packed_.field_sets.at(packed_.written[i]),
                        .key = packed_.keys[i]});
  }
  return out;
}

void LiveChunk::read_user_times(std::string_view timeline, Times& times) const {
  const auto found =
      std::ranges::find(packed_.timelines, timeline, &PackedRows::UserTimeline::name);
  if (found == packed_.timelines.end()) return;
  for (size_t row = 0; row < times.size(); ++row) {
    if (found->is_on[row] != 0) times[row] = static_cast<Time>(found->times[row]);
  }
}

Result<std::shared_ptr<const store::Rows>> LiveChunk::load(store::Keep keep) const {
  TR_ASSIGN(const auto expanded, resident().get<Expanded>({store::Residency::Slot::rows}, keep,
                                                          [this] { return expand(); }));
  return to_rows({expanded, expanded->rows, packed_.field_sets.bytes() > 0,
                  std::bind_front(&LiveChunk::read_user_times, this)});
}

}  // namespace tailrace::source
