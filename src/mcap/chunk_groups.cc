#include "mcap/chunk_groups.h"

#include <algorithm>
#include <ranges>

#include "mcap/codec.h"

namespace tailrace::mcap {
namespace {

/// A ChunkIndex, with its map left as bytes.
struct ChunkIndexView {
  uint64_t start_time = 0;
  uint64_t end_time = 0;
  uint64_t offset = 0;
  uint64_t length = 0;
  Bytes message_index_offsets;
  uint64_t message_index_length = 0;
  Bytes compression;
  uint64_t compressed_size = 0;
  uint64_t uncompressed_size = 0;

  static void visit(auto& r, auto&& f) {
    f(r.start_time, r.end_time, r.offset, r.length, r.message_index_offsets, r.message_index_length,
      r.compression, r.compressed_size, r.uncompressed_size);
  }
};

}  // namespace

void include(ChunkGroup& group, const ChunkGroup::ChannelCount& more) {
  std::vector<ChunkGroup::ChannelCount>& counts = group.counts;
  if (counts.empty() || counts.back().channel_id < more.channel_id) {
    counts.push_back(more);
    return;
  }
  const auto count =
      std::ranges::lower_bound(counts, more.channel_id, {}, &ChunkGroup::ChannelCount::channel_id);
  if (count->channel_id != more.channel_id) {
    counts.insert(count, more);
    return;
  }
  count->messages += more.messages;
  count->start_time = std::min(count->start_time, more.start_time);
  count->end_time = std::max(count->end_time, more.end_time);
}

ChunkGrouper::ChunkGrouper(std::span<const StoredSpan> spans, uint64_t group_size,
                           uint64_t data_end)
    : group_size_(group_size), data_end_(data_end) {
  for (const StoredSpan& span : spans) spans_.insert_or_assign(spans_.end(), span.offset, span);
}

bool ChunkGrouper::parse(Bytes chunk_index) {
  constexpr size_t entry_size = sizeof(uint16_t) + sizeof(uint64_t);
  ChunkIndexView index;
  if (!parse_into(index, chunk_index)) return false;
  chunk_.offset = index.offset;
  chunk_.records_end = index.offset + index.length;
  chunk_.end = chunk_.records_end + index.message_index_length;
  chunk_.uncompressed_size = index.uncompressed_size;
  if (std::max({index.offset, index.length, index.message_index_length, chunk_.end}) > data_end_ ||
      index.length > max_record_size || index.start_time > index.end_time ||
      index.message_index_offsets.size() % entry_size != 0) {
    return false;
  }

  message_indexes_.clear();
  for (Bytes rest = index.message_index_offsets; !rest.empty(); rest = rest.subspan(entry_size)) {
    message_indexes_.emplace_back(load<uint64_t>(&rest[sizeof(uint16_t)]),
                                  load<uint16_t>(rest.data()));
  }
  // The distance between two message indexes tells how many entries the first has.
  std::ranges::sort(message_indexes_);
  chunk_.counts.clear();
  uint64_t end = chunk_.end;
  for (const auto& [start, id] : std::views::reverse(message_indexes_)) {
    if (start < chunk_.records_end || start > end || end - start < MessageIndex::empty_size) {
      return false;
    }
    const uint64_t count = (end - start - MessageIndex::empty_size) / sizeof(MessageIndex::Entry);
    if (count > 0) chunk_.counts.push_back({id, count, index.start_time, index.end_time});
    end = start;
  }
  return true;
}

bool ChunkGrouper::open_group_takes_chunk() const {
  if (groups_.empty()) return false;
  const ChunkGroup& group = groups_.back();
  const uint64_t size = group.uncompressed_size + chunk_.uncompressed_size;
  // Channel records may stand between the chunks of a span.
  if (group.span) {
    return chunk_.offset >= group.end && chunk_.end <= group.span->end &&
           size <= group.span->uncompressed_size;
  }
  return chunk_.offset == group.end && size <= group_size_ && !spans_.contains(chunk_.offset);
}

bool ChunkGrouper::add(Bytes chunk_index) {
  if (!parse(chunk_index)) return false;
  if (!open_group_takes_chunk()) {
    end_group();
    groups_.push_back({.offset = chunk_.offset});
    if (auto span = spans_.extract(chunk_.offset)) groups_.back().span = span.mapped();
  }
  ChunkGroup& group = groups_.back();
  group.records_end = chunk_.records_end;
  group.end = chunk_.end;
  group.uncompressed_size += chunk_.uncompressed_size;
  group.counts.reserve(chunk_.counts.size());
  for (const auto& count : std::views::reverse(chunk_.counts)) include(group, count);
  return true;
}

void ChunkGrouper::end_group() {
  if (groups_.empty()) return;
  ChunkGroup& group = groups_.back();
  if (group.span &&
      (group.span->end != group.end || group.span->uncompressed_size != group.uncompressed_size)) {
    group.span.reset();
  }
}

std::vector<ChunkGroup> ChunkGrouper::finish() && {
  end_group();
  std::ranges::sort(groups_, {}, &ChunkGroup::offset);
  return std::move(groups_);
}

}  // namespace tailrace::mcap
