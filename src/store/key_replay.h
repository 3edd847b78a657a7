#pragma once

#include "store/key_history.h"
#include "store/snapshot.h"

namespace tailrace::store {

struct KeyReplay {
  LastEvents events;
  std::vector<const Chunk*> chunks;  ///< What each KeyEvent::chunk stands for.
  size_t replayed = 0;               ///< How many of them no checkpoint or wipe stood in for.
};

/// The last event of each key at or before `at`. Those before `floor` may be missing.
///
/// It leaves checkpoints of the state with the chunks, and starts from the last one that it finds.
/// A checkpoint is named after all the chunks that led to it, so after a late row, a compaction or
/// a collection, those that are out of date are never found again.
Result<KeyReplay> replay_keys(const Topic::Timeline& line, const RowFilter& filter, Time floor,
                              Time at);

}  // namespace tailrace::store
