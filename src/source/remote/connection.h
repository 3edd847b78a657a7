#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "live/protocol.h"
#include "source/file_reader.h"
#include "source/remote/news.h"
#include "source/row_gatherer.h"

namespace tailrace::source {

/// A server among the sources that are followed. It receives on a thread of its own, which waits
/// while much has not been polled. For one thread.
class Connection final : private live::Receiver {
 public:
  Connection(live::Address address, live::ClientOptions options, const Context& context);

  /// Fails if the server refuses it. Does not wait long for one that cannot be reached.
  Status await_first_try();
  /// Can be read when poll() has something to do.
  int descriptor() const { return signal_.get(); }
  /// Emits what has come, less what `ledger` has, if there is one. Fails if it has ended so.
  Status poll(const FileReader::Emit& emit, Ledger* ledger, const NewsDesk::Tell& tell);

  // As of the last poll().
  const FileStatus& status() const { return status_; }
  bool has_ended() const { return has_ended_; }
  /// Whether what the server retains has come, or is not about to.
  bool has_caught_up() const { return has_caught_up_; }

 private:
  struct Batch {
    std::vector<std::pair<mcap::ChannelSpec, RecordingInfo>> channels;
    Buffer rows;  ///< Each is its size, and then as live::encode_row() gives it.
    std::vector<News> news;
    bool is_ready = false;
    std::optional<Status> end;
  };
  struct Stream {
    RowGatherer::Stream& rows;
    mcap::Stream owner;
  };

  // On the receiving thread.
  Status on_channel(const mcap::ChannelSpec& spec, const RecordingInfo& recording) override;
  Status on_row(const mcap::Row& row) override;
  Status on_ready() override;
  Status on_pause() override;
  void on_news(const News& news) override;
  void signal();

  void gather(Bytes rows, Ledger* ledger);
  void take_in(const News& news);

  const std::shared_ptr<store::Residency> residency_;
  const size_t most_batch_bytes_;
  const Descriptor signal_;

  NewsDesk desk_;
  RowGatherer gatherer_;
  std::vector<Stream> streams_;  ///< By number, less one.
  FileStatus status_;
  bool was_closed_in_order_ = false;
  bool has_ended_ = false;
  bool has_caught_up_ = false;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  Batch batch_;
  store::Budget::Charge charge_{residency_->budget(), store::Use::queues};

  std::stop_token stop_;  ///< The receiving thread's.
  std::jthread thread_;
};

}  // namespace tailrace::source
