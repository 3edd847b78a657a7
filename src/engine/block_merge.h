#pragma once

#include <functional>
#include <vector>

#include "source/message_chunk.h"

namespace tailrace::engine {

/// Rows by ascending rank, each with its place. They are valid during the call.
using TakeRows =
    std::function<Status(std::span<const store::Row>, std::span<const source::Group::Place>)>;

/// As merge_by_time(), for the stored messages themselves: it gives `take` all rows of the blocks
/// that these MessageChunks are in, from where they were decompressed. Only if too many blocks
/// overlap are their rows copied, to a RankSorter. Row::written is null in those.
///
/// The rows of the chunks come by ascending rank. Their blocks' other rows may come early or late.
Status merge_blocks(std::vector<store::ChunkPtr> chunks, const TakeRows& take);

}  // namespace tailrace::engine
