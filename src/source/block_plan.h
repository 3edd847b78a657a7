#pragma once

#include <span>
#include <vector>

#include "mcap/span_index.h"
#include "mcap/summary.h"

namespace tailrace::source {

struct PlannedBlock {
  std::span<const mcap::ChunkSummary> chunks;  ///< Consecutive, and at least one.
  const mcap::Span* span = nullptr;            ///< Their entry in our own index, if they have one.
};

/// The entries of our own index, from all the attachments that hold one and are sound.
std::vector<mcap::Span> read_spans(const InputFile& file, const mcap::Summary& summary);

/// Cuts an indexed file into blocks: by our own index where that still matches the chunks, and
/// elsewhere by gathering small chunks.
std::vector<PlannedBlock> plan_blocks(std::span<const mcap::ChunkSummary> chunks,
                                      std::span<const mcap::Span> spans);

}  // namespace tailrace::source
