#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "source/fault_count.h"
#include "source/message_channel.h"
#include "store/learned_bounds.h"

namespace tailrace::source {

using Times = std::vector<std::optional<Time>>;

/// A chunk of a MessageChannel's encoded messages, wherever they are kept.
class EncodedChunk : public store::Chunk, public store::LearnedBounds {
 public:
  using store::Chunk::Chunk;

  Result<Fields> fields() const final;

  const MessageChannel& channel() const {
    return static_cast<const MessageChannel&>(*info().channel);
  }
  /// For a chunk that takes another's place, so that a bad message is not counted twice.
  void inherit_faults(const store::Chunk& other) const {
    if (const auto* encoded = dynamic_cast<const EncodedChunk*>(&other))
      bad_messages_.include(encoded->bad_messages_);
  }

 protected:
  struct Content {
    std::shared_ptr<const void> owner;  ///< Of what the other members refer to.
    std::span<const store::Row> rows;
    bool may_be_partial = false;
    /// Sets the time of each row that is on this timeline of the user's.
    std::function<void(std::string_view, Times&)> read_user_times;
  };

  std::shared_ptr<const store::Rows> to_rows(Content content) const;

 private:
  class EncodedRows;

  /// Null if the channel cannot be decoded.
  PlanPtr plan_for(std::span<const store::Row> rows) const;

  mutable FaultCount bad_messages_;
  mutable std::atomic<std::shared_ptr<const Fields>> inferred_fields_;
};

}  // namespace tailrace::source
