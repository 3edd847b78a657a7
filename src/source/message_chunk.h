#pragma once

#include <memory>
#include <mutex>

#include "source/block.h"
#include "store/chunk.h"

namespace tailrace::source {

/// A chunk's rows as they are stored, in the order of store::Rows::rows().
struct StoredMessages {
  std::vector<StoredMessage> all;
  std::shared_ptr<const Unpacked> owner;
};

/// One group of a block's messages, or one static message, as a chunk of the store.
class MessageChunk final : public store::Chunk, public std::enable_shared_from_this<MessageChunk> {
 public:
  MessageChunk(store::ChunkInfo info, std::shared_ptr<const Block> block, Group::Key group);

  Result<std::shared_ptr<const store::Rows>> load(store::Keep keep) const override;
  Result<Fields> fields() const override;

  const Block& block() const { return *block_; }
  const Group::Key& group() const { return group_; }
  Result<StoredMessages> load_stored(store::Keep keep) const;

 private:
  class MessageRows;

  /// Its own among the rows of its group.
  std::span<const store::Row> rows_in(const Group& group) const;
  /// Null if the channel cannot be decoded.
  PlanPtr plan_for(std::span<const store::Row> rows) const;

  std::shared_ptr<const Block> block_;
  Group::Key group_;
  mutable FaultCount bad_messages_;
  mutable std::mutex mutex_;
  mutable PlanPtr inferred_plan_;
};

}  // namespace tailrace::source
