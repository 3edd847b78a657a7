#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tailrace/compression.h"
#include "tailrace/status.h"

/// The logging SDK. Link tailrace::log.
namespace tailrace {

namespace detail {
class RecordingCore;
struct ChannelState;
}  // namespace detail

/// Describes a channel's messages, in MCAP's terms. With an empty encoding, there is no schema.
struct Schema {
  std::string name;
  std::string encoding;  ///< Such as "jsonschema", "protobuf" or "ros2msg".
  std::string data;
};

struct ChannelOptions {
  std::string encoding = "json";  ///< Of the messages, such as "json", "protobuf" or "cdr".
  Schema schema;
  std::map<std::string, std::string> metadata;
  /// A static message has no time. It replaces the one before, and hides the topic's other data.
  bool is_static = false;
};

/// Nanoseconds since the Unix epoch, or the start of a simulation.
struct LogOptions {
  std::optional<int64_t> time_ns;          ///< By default, now.
  std::optional<int64_t> publish_time_ns;  ///< By default, time_ns.
};

/// Where the messages of one topic and one schema go. Copies are the same channel. Any thread may
/// use it, and it may outlive its recording.
class Channel {
 public:
  /// Stamps the encoded message and copies it into this thread's ring. Once the thread has its
  /// ring, this takes no lock and allocates nothing, and it makes a system call only to wake the
  /// writer for a ring that is over half full. Without a sink it does nothing.
  void log(std::span<const std::byte> message, const LogOptions& options = {}) const;
  void log(std::string_view message, const LogOptions& options = {}) const {
    log(std::as_bytes(std::span(message)), options);
  }

  /// Whether log() would do anything, so that a caller can skip encoding.
  bool has_sinks() const;

 private:
  friend class Recording;
  Channel(std::shared_ptr<detail::RecordingCore> core, detail::ChannelState* state)
      : core_(std::move(core)), state_(state) {}

  std::shared_ptr<detail::RecordingCore> core_;
  detail::ChannelState* state_;
};

/// What a log call does when its thread's ring has no room for the message.
enum class WhenFull {
  wait,
  drop,  ///< Each drop is counted, and recorded on the topic /tailrace/drops.
};

struct RecordingOptions {
  /// Programs that give the same id write one recording. By default it is random.
  std::string id;
  std::map<std::string, std::string> labels;  ///< Such as {"robot", "r7"}. Columns in SQL.
  size_t ring_bytes = size_t{4} << 20;        ///< For each thread that logs. At least 4 KiB.
  WhenFull when_full = WhenFull::wait;
  /// How long a message may wait before it reaches the sinks, and so a follower. At least 1 ms.
  std::chrono::milliseconds flush_interval{50};
};

struct FileOptions {
  Compression compression = Compression::zstd;
  size_t chunk_bytes = size_t{1} << 20;  ///< Before compression. A flush ends a chunk too.
  bool overwrite = false;
};

/// A set of channels, and the sinks that receive their messages. Every member is thread-safe. A
/// recording that was moved from may only be destroyed.
class Recording {
 public:
  explicit Recording(std::string_view name, RecordingOptions options = {});
  Recording(Recording&&) noexcept = default;
  Recording& operator=(Recording&&) = delete;
  /// Closes the recording. Call close() first to learn of errors.
  ~Recording();

  const std::string& id() const;

  /// Adds a channel. A topic may have several.
  Result<Channel> channel(std::string topic, ChannelOptions options = {});

  /// Writes all that is logged from now on to a new MCAP file too.
  Status save(const std::string& path, const FileOptions& options = {});

  /// Puts this thread's later messages at a point on a timeline of your own, as well as on
  /// log_time. A timeline counts steps, durations or timestamps, and keeps to one of them.
  Status set_time(std::string_view timeline, int64_t sequence);
  Status set_time(std::string_view timeline, std::chrono::nanoseconds duration);
  Status set_time(std::string_view timeline, std::chrono::sys_time<std::chrono::nanoseconds> time);
  /// Takes this thread's later messages off all such timelines.
  void reset_time();

  /// On return, a reader of the files sees every message logged before the call. Returns the first
  /// error that any sink has met.
  Status flush();
  /// Flushes, and finishes the files. Later log calls do nothing.
  Status close();

  /// How many messages a full ring or a sink has refused. Messages that a sink had taken, and lost
  /// to an error, show in that error.
  uint64_t dropped() const;

 private:
  std::shared_ptr<detail::RecordingCore> core_;
};

}  // namespace tailrace
