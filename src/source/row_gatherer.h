#pragma once

#include <deque>
#include <map>
#include <string>

#include "mcap/row.h"
#include "source/chunk_builder.h"
#include "store/update.h"

namespace tailrace::source {

/// Gathers rows that have no file behind them into updates. Not thread-safe.
class RowGatherer {
 public:
  /// One channel of one writer.
  struct Stream {
    ChannelPtr channel;
    RecordingInfo recording;
    mcap::Role role = mcap::Role::temporal;
    uint64_t writer = 0;
    ChunkBuilder pending{channel};
  };

  explicit RowGatherer(const Context& context) : pool_(context) {}

  /// The result lasts as long as the gatherer.
  Stream& add_stream(const mcap::ChannelSpec& spec, const RecordingInfo& recording,
                     uint64_t writer);
  /// Makes its topic show before it has a row.
  void announce(const Stream& stream) { update_of(stream).channels.push_back(stream.channel); }
  void add(Stream& stream, const mcap::Row& row);

  size_t bytes() const { return bytes_; }
  /// By recording.
  std::map<std::string, store::Update> take();

 private:
  store::Update& update_of(const Stream& stream);
  void finish_chunk(Stream& stream);

  ChannelPool pool_;
  std::deque<Stream> streams_;
  std::vector<Stream*> waiting_;  ///< Those that may have pending rows.
  std::map<std::string, store::Update> updates_;
  size_t bytes_ = 0;
};

}  // namespace tailrace::source
