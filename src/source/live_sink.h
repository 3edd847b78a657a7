#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "source/row_gatherer.h"
#include "tailrace/sink.h"

namespace tailrace::source {

/// Turns what recordings of this process log into updates, with no file between. Any number of
/// recordings may have it, and a message that comes again is left out. Thread-safe.
class LiveSink final : public Sink {
 public:
  /// Gets what has gathered, at each flush and when that is much.
  using Apply = std::function<Status(store::Update)>;

  LiveSink(const Context& context, Apply apply);

  Status write(const Message& message) override;
  Status flush() override;
  /// Only flushes, since other recordings may go on.
  Status close() override { return flush(); }

  /// Flushes for the last time. Later messages are refused.
  Status disconnect();

 private:
  struct Stream {
    RowGatherer::Stream& rows;
    uint64_t next_sequence = 0;
  };

  Stream& stream_of(const ChannelInfo& channel);
  Status publish();

  const std::shared_ptr<store::Residency> residency_;
  const size_t most_pending_bytes_;

  std::mutex mutex_;
  Apply apply_;
  RowGatherer gatherer_;
  std::map<std::pair<uint64_t, uint32_t>, Stream> streams_;  ///< By writer and channel.
  store::Budget::Charge charge_{residency_->budget(), store::Use::queues};
  store::FieldNames written_;  ///< Of the message at hand.
};

}  // namespace tailrace::source
