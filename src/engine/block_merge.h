#pragma once

#include <vector>

#include "engine/presenter.h"
#include "source/block.h"

namespace tailrace::engine {

/// As merge_by_time(), for the stored messages themselves: it shows those of these blocks from
/// where they were decompressed. Only if too many blocks overlap are they copied, to a RankSorter.
///
/// A block may be listed many times. Its messages come by ascending rank, but for any that are
/// before its earliest start. Its damage is reported once reading has come to that start.
Status merge_blocks(std::vector<source::TimedBlock> blocks, Presenter& presenter);

}  // namespace tailrace::engine
