#include "source/block_plan.h"

#include <algorithm>

#include "mcap/codec.h"
#include "source/block.h"

namespace tailrace::source {
namespace {

using Chunks = std::span<const mcap::ChunkSummary>;

/// How many of the first chunks the span covers: 0 if they are not what it indexed.
size_t count_covered(Chunks chunks, const mcap::Span& span) {
  size_t count = 0;
  uint64_t size = 0;
  while (count < chunks.size() && chunks[count].end <= span.end) {
    size += chunks[count++].uncompressed_size;
  }
  return count > 0 && chunks[count - 1].end == span.end && size == span.uncompressed_size ? count
                                                                                          : 0;
}

size_t count_gathered(Chunks chunks) {
  size_t count = 1;
  uint64_t size = chunks[0].uncompressed_size;
  while (count < chunks.size() && chunks[count].offset == chunks[count - 1].end) {
    size += chunks[count].uncompressed_size;
    if (size > Block::target_size) break;
    ++count;
  }
  return count;
}

}  // namespace

std::vector<mcap::Span> read_spans(const InputFile& file, const mcap::Summary& summary) {
  std::vector<mcap::Span> spans;
  for (const mcap::AttachmentIndex& index : summary.attachments) {
    if (index.name != mcap::span_index_name) continue;
    const auto body = mcap::read_record(file, index.offset, mcap::Opcode::attachment);
    if (!body.ok()) continue;
    if (const auto attachment = mcap::parse_attachment(body->bytes()); attachment.ok()) {
      std::ranges::move(mcap::decode_spans(attachment->data), std::back_inserter(spans));
    }
  }
  return spans;
}

std::vector<PlannedBlock> plan_blocks(Chunks chunks, std::span<const mcap::Span> spans) {
  std::map<uint64_t, const mcap::Span*> by_offset;
  for (const mcap::Span& span : spans) by_offset[span.offset] = &span;
  std::vector<PlannedBlock> blocks;
  while (!chunks.empty()) {
    const auto span = by_offset.find(chunks[0].offset);
    const size_t covered = span == by_offset.end() ? 0 : count_covered(chunks, *span->second);
    blocks.push_back(covered > 0 ? PlannedBlock{chunks.first(covered), span->second}
                                 : PlannedBlock{chunks.first(count_gathered(chunks))});
    chunks = chunks.subspan(blocks.back().chunks.size());
  }
  return blocks;
}

}  // namespace tailrace::source
