#pragma once

#include <span>

#include "store/editor.h"

/// Gives up rows, and keeps what the answers at later times need of them.
namespace tailrace::store {

enum class Spare : bool {
  /// The last rows of each field and key, those that the channel latches, and a video from its last
  /// keyframe, on each timeline. They move to one live chunk for each channel.
  state,
  /// For a topic whose state alone is too large.
  nothing,
};

/// `victims` are temporal chunks that are in the store. One that cannot be read is given up
/// whole, and no later answer that it may have mattered to is trusted.
void collect(Editor& editor, std::span<const ChunkPtr> victims, Spare spare = Spare::state);

/// Collects the temporal rows of a file that is going away, and copies its static ones to memory.
void collect_file(Editor& editor, const void* file);

}  // namespace tailrace::store
