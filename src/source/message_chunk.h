#pragma once

#include <memory>

#include "source/block.h"
#include "source/encoded_chunk.h"

namespace tailrace::source {

/// A chunk's rows as they are stored, in the order of store::Rows::rows().
struct StoredMessages {
  std::vector<StoredMessage> all;
  std::shared_ptr<const Unpacked> owner;
};

/// One group of a block's messages, or one static message, as a chunk of the store.
class MessageChunk final : public EncodedChunk {
 public:
  MessageChunk(store::ChunkInfo info, std::shared_ptr<const Block> block, mcap::Role role);

  Result<std::shared_ptr<const store::Rows>> load(store::Keep keep) const override;
  bool is_at_hand() const override { return block_->is_loaded(); }
  const void* file() const override { return block_->segment().file.get(); }

  const Block& block() const { return *block_; }
  Group::Key group() const {
    return {std::static_pointer_cast<const MessageChannel>(info().channel), role_};
  }
  Result<StoredMessages> load_stored(store::Keep keep) const;

 private:
  /// Its own among the rows of its group.
  std::span<const store::Row> rows_in(const Group& group) const;

  std::shared_ptr<const Block> block_;
  mcap::Role role_;
};

using MessageChunkPtr = std::shared_ptr<const MessageChunk>;

}  // namespace tailrace::source
