#pragma once

#include <semaphore.h>

#include <atomic>
#include <mutex>
#include <thread>

#include "log/dispatcher.h"
#include "tailrace/recording.h"

namespace tailrace::detail {

/// What a Recording and its Channels share: the log call, and the thread that serves the sinks.
class RecordingCore {
 public:
  RecordingCore(std::string_view name, RecordingOptions options);
  RecordingCore(const RecordingCore&) = delete;
  RecordingCore& operator=(const RecordingCore&) = delete;
  ~RecordingCore();

  const RecordingInfo& info() const { return info_; }
  Registry& registry() { return registry_; }
  Dispatcher& dispatcher() { return dispatcher_; }

  /// Relaxed: a call that races with save() or close() may fall on either side of it.
  bool has_sinks() const { return has_sinks_.load(std::memory_order_relaxed); }
  void log(ChannelState& channel, Bytes payload, const LogOptions& options);
  Lane& thread_lane();

  Status save(const std::string& path, const FileOptions& options);
  Status close();

 private:
  void put_in_pieces(Ring& ring, Bytes bytes);
  void wake_writer();
  void serve_sinks(const std::stop_token& stop);

  const RecordingOptions options_;
  const RecordingInfo info_;
  const uint64_t writer_id_;
  const uint64_t serial_;  ///< Unlike an address, it is never that of an earlier recording.
  std::atomic<bool> has_sinks_ = false;

  Registry registry_;
  CallOrder order_;
  Dispatcher dispatcher_{registry_, order_};

  sem_t wake_{};
  std::atomic<bool> wake_pending_ = false;

  std::mutex lifecycle_mutex_;
  bool closed_ = false;
  std::jthread writer_thread_;
};

}  // namespace tailrace::detail
