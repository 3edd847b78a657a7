#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "source/chunk_builder.h"
#include "store/update.h"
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
  /// One channel of one writer.
  struct Stream {
    ChannelPtr channel;
    RecordingInfo recording;
    bool is_clears = false;
    uint64_t next_sequence = 0;
    ChunkBuilder pending{channel};
  };

  Stream& stream_of(const ChannelInfo& channel);
  store::Update& update_of(const Stream& stream);
  void finish_chunk(Stream& stream, bool is_static);
  Status publish();

  ChannelPool pool_;
  const std::shared_ptr<store::Residency> residency_;
  const size_t most_pending_bytes_;

  std::mutex mutex_;
  Apply apply_;
  std::map<std::pair<uint64_t, uint32_t>, Stream> streams_;
  std::vector<Stream*> waiting_;                  ///< Those that may have pending rows.
  std::map<std::string, store::Update> updates_;  ///< By recording.
  size_t pending_bytes_ = 0;
  store::Budget::Charge charge_{residency_->budget(), store::Use::queues};
  store::FieldNames written_;  ///< Of the message at hand.
};

}  // namespace tailrace::source
