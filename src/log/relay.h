#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "log/topic.h"
#include "tailrace/recording.h"

namespace tailrace::detail {

/// Passes messages that were logged elsewhere on to a recording's sinks, with their identities.
/// They are retained as if they had been logged here. For one thread.
class Relay {
 public:
  /// `name` is what its files and its servers are called.
  Relay(std::string_view name, RecordingOptions options);

  /// For serving, attaching and closing. Log nothing to it.
  Recording& recording() { return recording_; }
  /// As Recording::save(), with `profile` in the files' headers.
  Status save(const std::string& path, const FileOptions& options, const std::string& profile);

  /// `spec` must have an owner. The result lasts as long as the relay.
  const Stream& add(mcap::ChannelSpec spec, const RecordingInfo& recording, bool is_keyed);
  /// Stops giving later files and clients what that recording has left.
  void forget(const std::string& recording);

  /// `row.channel` is ignored. A `lifetime` of 0 is for ever.
  void pass(const Stream& stream, mcap::Row row, Time lifetime);
  void pass_clear(const Stream& stream, mcap::Row row, const std::string& topic, bool recursive,
                  bool is_static);
  /// Otherwise the time follows the messages.
  void set_time(Time time);
  /// No more comes for now, so servers should send what they have.
  void pause();

 private:
  void deliver(const Arrival& arrival);
  void follow_time(Time time);

  Recording recording_;
  RecordingCore& core_;
  std::map<std::string, RecordingInfo> recordings_;  ///< As they were last described.
  Time time_ = min_time;
  std::chrono::steady_clock::time_point time_advanced_at_;
};

}  // namespace tailrace::detail
