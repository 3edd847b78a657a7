#pragma once

#include "source/block.h"

namespace tailrace::source {

/// For a scanned MCAP file that starts at `offset`: looks elsewhere in it for the schemas and
/// channels that damage has taken. The messages of a channel that is nowhere get a topic of their
/// own, so that their times and bytes are not lost too.
ChannelTable::Fallback find_lost_definitions(const Segment& segment, uint64_t offset);

}  // namespace tailrace::source
