#pragma once

#include <map>
#include <memory>
#include <vector>

#include "source/describe.h"
#include "source/message_chunk.h"

namespace tailrace::source {

/// A followed file gives a small block at each flush, whose chunks would cost more memory than its
/// bytes. This joins consecutive ones into blocks of the usual size, and reads nothing to do so.
class BlockJoiner {
 public:
  /// Takes the segment's next block, with the chunks that it was described as. Adds a replacement
  /// to `updates` for each channel, when that is due.
  void add(const std::shared_ptr<const Segment>& segment, std::shared_ptr<const Block> block,
           const Unpacked& unpacked, const std::vector<MessageChunkPtr>& chunks, Updates& updates);
  /// Joins what it has, and begins anew.
  void finish(Updates& updates);

 private:
  void join(Updates& updates);

  std::shared_ptr<const Segment> segment_;
  std::vector<std::shared_ptr<const Block>> blocks_;
  std::map<Group::Key, std::vector<store::ChunkPtr>> chunks_;
  mcap::IdentitySet held_;
  uint64_t bytes_ = 0;
};

}  // namespace tailrace::source
