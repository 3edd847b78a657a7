#pragma once

#include <vector>

#include "store/editor.h"

namespace tailrace::store {

/// What a live chunk is filled up to. More would make a late row or a single read cost too much.
inline constexpr uint64_t full_chunk_rows = 8192;
inline constexpr size_t full_chunk_bytes = size_t{1} << 20;

/// Whether it is a temporal live chunk that has room for as much again.
bool is_worth_compacting(const Chunk& chunk);

/// Joins those of one channel's small chunks that are neighbours in time. A joined chunk overlaps
/// hardly more others than its parts did, on any timeline. Those that are not in the store are
/// ignored.
Status compact(Editor& editor, std::vector<ChunkPtr> chunks);

}  // namespace tailrace::store
