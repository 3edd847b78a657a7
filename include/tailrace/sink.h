#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tailrace/compression.h"
#include "tailrace/encoder.h"
#include "tailrace/recording_info.h"
#include "tailrace/status.h"
#include "tailrace/timeline.h"

namespace tailrace {

/// Names a sink of a recording.
enum class SinkId : uint64_t {};

// NOLINTBEGIN(readability-redundant-member-init): as in channel.h.

/// What a sink receives.
struct SinkOptions {
  /// Topics, in which `*` stands for any text, `/` included. By default, all.
  std::vector<std::string> topics{};
  std::vector<std::string> exclude{};
  /// Starts the sink, and each of its files, with the last message of every channel, retained or
  /// not. That is known while any such sink is there, and always with RecordingOptions::keep_last.
  bool replay_last = false;
};

/// When a file is forced to the disk, so that it survives a loss of power.
enum class SyncPolicy {
  never,
  on_close,
  periodic,  ///< Also every `sync_interval`, and in each call of flush().
};

struct FileOptions {
  Compression compression = Compression::zstd;
  size_t chunk_bytes = size_t{1} << 20;  ///< Before compression. A flush ends a chunk too.
  bool overwrite = false;                ///< For a single file. A folder's files never do.
  SyncPolicy sync = SyncPolicy::on_close;
  std::chrono::milliseconds sync_interval{1000};

  // For a folder.

  /// In bytes. By default 1 GiB, or a quarter of `keep_bytes` if that is less.
  std::optional<uint64_t> rotate_size{};
  /// Of real time or of log time, whichever passes first.
  std::optional<std::chrono::nanoseconds> rotate_every{};
  /// The oldest files are deleted to stay within these. The open file counts.
  std::optional<size_t> keep{};
  std::optional<uint64_t> keep_bytes{};
  /// Counts the files of earlier runs with this recording's name too, and so may delete them.
  bool prune_earlier_runs = false;
};

/// A file that goes with a recording, such as a map or a configuration.
struct Attachment {
  std::string name{};
  std::string media_type{};
  std::string data{};
};

/// Facts that go with a recording, such as software versions.
struct Metadata {
  std::string name{};
  std::map<std::string, std::string> values{};
};

// NOLINTEND(readability-redundant-member-init)

/// The messages of one topic and type. It stays as it is for as long as the sink is in use.
struct ChannelInfo {
  uint32_t id = 0;  ///< Unique in the recording.
  std::string topic;
  std::string encoding;
  Schema schema;
  std::map<std::string, std::string> metadata;
  bool is_static = false;
  uint32_t latch = 0;         ///< As ChannelOptions::latch.
  bool is_video = false;      ///< Its messages make sense only from a keyframe.
  RecordingInfo recording{};  // NOLINT(readability-redundant-member-init)
  /// Random for each Recording object. With `id` and a sequence number, it identifies a message.
  uint64_t writer = 0;
};

/// A message on its way to a sink. Its views are valid only during the call.
struct Message {
  const ChannelInfo* channel = nullptr;
  uint64_t sequence = 0;  ///< Counts from 0 in each channel.
  int64_t time_ns = 0;
  int64_t publish_time_ns = 0;
  std::span<const TimelineValue> timelines;
  std::span<const std::byte> data;
  std::span<const std::string> fields;  ///< What a partial row writes; empty for a whole one.
  bool is_copy = false;                 ///< It was retained, and is replayed or repeated.
  int64_t order = 0;  ///< Ascends with the writer's calls, across its channels and threads.
  uint64_t key = 0;   ///< A hash of its key, or 0 for none. On a video channel, 1 for a keyframe.
};

/// A destination of your own. It gets a channel's retained messages first and then its later ones,
/// with no gap or repeat. Clears and drops are JSON messages on /tailrace/clears and
/// /tailrace/drops.
///
/// One thread at a time calls it, never inside a log call; while it does, other sinks wait. It may
/// log, but make no call that waits for the sinks: flush, close, attach, add_metadata, or a change
/// to a sink or a server. An exception counts as an error.
class Sink {
 public:
  virtual ~Sink() = default;

  /// An error means that the message is lost. It is counted, and later ones still come.
  virtual Status write(const Message& message) = 0;
  virtual Status attach(const Attachment& /*attachment*/) { return {}; }
  virtual Status add_metadata(const Metadata& /*metadata*/) { return {}; }
  /// Called on the recording's timer too.
  virtual Status flush() { return {}; }
  /// The last call.
  virtual Status close() { return {}; }
};

}  // namespace tailrace
