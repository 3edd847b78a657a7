#pragma once

#include <vector>

#include "engine/cat.h"

namespace tailrace::engine {

/// Writes the chunks' messages by ascending rank on log_time. However many chunks overlap, it holds
/// about `budget_bytes` of lines: past that, it loads a chunk several times for a part of it each.
Status write_in_time_order(std::vector<store::ChunkPtr> chunks, size_t budget_bytes,
                           CatOutput& output, Progress& progress);

}  // namespace tailrace::engine
