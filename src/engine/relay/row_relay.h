#pragma once

#include <deque>
#include <mutex>

#include "log/relay.h"
#include "source/message_channel.h"

namespace tailrace::engine {

/// A relay that reads the messages whose keys, keyframes and clears decide what is retained, which
/// the SDK learns from a log call. Thread-safe.
class RowRelay {
 public:
  using StreamId = uint32_t;  ///< From 1, in the order that they were added.

  RowRelay(std::string_view name, RecordingOptions options, source::Context context)
      : relay_(name, std::move(options)), pool_(std::move(context)) {}

  // These are detail::Relay's.
  Recording& recording() { return relay_.recording(); }
  Status save(const std::string& path, const FileOptions& options, const std::string& profile);
  StreamId add(mcap::ChannelSpec spec, const RecordingInfo& recording);
  void pass(StreamId id, mcap::Row row);
  void set_time(Time time);
  void pause();
  void forget(const std::string& recording);

  /// Whether a row of it can matter to a client that comes later.
  bool retains(StreamId id);

 private:
  struct Stream {
    const detail::Stream& relayed;
    source::ChannelPtr readable;  ///< Null if its messages need not be read.
  };

  std::mutex mutex_;
  detail::Relay relay_;
  source::ChannelPool pool_;
  std::deque<Stream> streams_;
};

}  // namespace tailrace::engine
