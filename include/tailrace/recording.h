#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "tailrace/channel.h"
#include "tailrace/live.h"
#include "tailrace/sink.h"

/// The logging SDK. Link tailrace::log.
namespace tailrace {

namespace detail {
class RecordingCore;
}

/// What a log call does when its thread's ring has no room for the message.
enum class WhenFull {
  /// Waits, except in the recording's own sink or on_error and in an immediate subscriber. There it
  /// drops, since the writer may be waiting for those.
  wait,
  /// Each drop is counted, and recorded on the topic /tailrace/drops. The ring's last eighth is
  /// kept for static and latched messages and for clears.
  drop,
};

// NOLINTBEGIN(readability-redundant-member-init): as in channel.h.

struct RecordingOptions {
  /// Programs that give the same id write one recording. By default it is random.
  std::string id{};
  std::map<std::string, std::string> labels{};  ///< Such as {"robot", "r7"}. Columns in SQL.
  size_t ring_bytes = size_t{4} << 20;          ///< For each thread that logs. From 4 KiB to 1 GiB.
  WhenFull when_full = WhenFull::wait;
  /// How long a message may wait before it reaches the sinks, and so a follower. 1 ms to a day.
  std::chrono::milliseconds flush_interval{50};
  /// Holds every channel's last message from the start, for SinkOptions::replay_last.
  bool keep_last = false;
  /// Hears of failed writes and refused messages, which by default go to standard error. An error
  /// that goes on is told again every ten seconds. Several threads may call it at once, also inside
  /// the log call that is refused. It may make only the calls that a Sink may.
  std::function<void(const Status&)> on_error{};
  /// Keeps the rings in a journal beside the first file, so that the files' readers get every
  /// message whose call returned, however the process dies. It is deleted with the last file's
  /// close.
  bool crash_safe = false;
};

struct ClearOptions {
  bool recursive = false;  ///< Covers the topic's descendants too.
  /// Hides all that was logged before, static data too. Otherwise it hides what is before its time.
  bool is_static = false;
  std::optional<int64_t> time_ns{};
};

// NOLINTEND(readability-redundant-member-init)

/// Whether the sinks and files that come later get it too. They get the newest of each name.
enum class Retain : bool { no, yes };

/// A set of channels, and the sinks that receive their messages. Every member is thread-safe. A
/// recording that was moved from may only be destroyed.
///
/// One that is still open when the program exits is closed after the static destructors. In a
/// forked child it leaves the parent's files alone, and drops what is logged: make a new one there.
class Recording {
 public:
  explicit Recording(std::string_view name, RecordingOptions options = {});
  Recording(Recording&&) noexcept = default;
  Recording& operator=(Recording&&) = delete;
  /// Closes the recording. Call close() first to learn of errors.
  ~Recording();

  const std::string& id() const;

  /// Writes to an MCAP file, or to rotating files if `path` is a folder: it exists as one, is new
  /// and has no extension, ends with `/`, or comes with options for one.
  Result<SinkId> save(const std::string& path, const FileOptions& options = {},
                      const SinkOptions& content = {});
  /// Offers the recording to Foxglove, Lichtblick and Tailrace. A client that subscribes gets what
  /// is retained first, and a slow one holds nothing up. Link tailrace::live.
  Result<Server> serve(const ServeOptions& options = {}, const SinkOptions& content = {});
  /// Starts the viewer on this program, and returns once it is connected. Link tailrace::live.
  Result<Viewer> spawn(const SpawnOptions& options = {}, const SinkOptions& content = {});
  Result<SinkId> add_sink(std::shared_ptr<Sink> sink, const SinkOptions& content = {});
  /// Gives the sink all that was logged before the call, and closes it.
  Status remove_sink(SinkId sink);

  /// Declares a channel; equal options give the same one. A topic may have several, and without
  /// options this gives the one that was declared last.
  Result<Channel> channel(std::string_view topic, const ChannelOptions& options = {});

  // These are Channel's, on the topic's last declared channel, or else on one made by default.

  template <Loggable T>
  LogStatus log(std::string_view topic, const T& message, const LogOptions& options = {}) {
    const Result<detail::Inlet*> inlet = find(topic);
    return inlet.ok() ? (*inlet)->log(message, options) : LogStatus(inlet.status());
  }
  template <Loggable T>
  LogStatus update(std::string_view topic, const T& message, FieldList fields,
                   const LogOptions& options = {}) {
    const Result<detail::Inlet*> inlet = find(topic);
    return inlet.ok() ? (*inlet)->log(message, options, &fields) : LogStatus(inlet.status());
  }
  template <std::invocable Make>
  LogStatus log_lazy(std::string_view topic, Make&& make, const LogOptions& options = {}) {
    if (!has_sinks(topic) && !options.is_static) return {};
    return log(topic, std::forward<Make>(make)(), options);
  }
  template <typename Rows = std::vector<FieldColumn>>
  Status send_columns(std::string_view topic, const BatchTimes& times, const Rows& rows) {
    const Result<detail::Inlet*> inlet = find(topic);
    return inlet.ok() ? channel_of(**inlet).send_columns(times, rows) : inlet.status();
  }
  bool has_sinks(std::string_view topic);

  /// Hides the topic's earlier data from latest-at queries, and stops retaining it.
  LogStatus clear(std::string_view topic, const ClearOptions& options = {});

  /// Puts this thread's later messages at a point on a timeline of your own, as well as on
  /// log_time. A timeline counts steps, durations or timestamps, and keeps to one of them.
  LogStatus set_time(std::string_view timeline, int64_t sequence);
  LogStatus set_time(std::string_view timeline, std::chrono::nanoseconds duration);
  LogStatus set_time(std::string_view timeline,
                     std::chrono::sys_time<std::chrono::nanoseconds> time);
  /// Takes this thread's later messages off that timeline, or by default off all of them.
  void reset_time(std::string_view timeline = {});

  /// Stops the recording's clock at this time, for all threads, as a simulation needs. It is then
  /// the log time of all that gives none of its own. Without a time, the wall clock applies again.
  LogStatus set_clock(std::optional<int64_t> time_ns);

  // These two wait for the sinks, so keep them out of a control loop.

  Status attach(Attachment attachment, Retain retain = Retain::yes);
  Status add_metadata(Metadata metadata, Retain retain = Retain::yes);

  /// On return, a reader of the files sees every message logged before the call. Returns the first
  /// error since the last flush(), if there was one. As every call that waits for the sinks, it
  /// fails in this recording's own sink or on_error, in an immediate subscriber or under its lock,
  /// and in a forked child.
  Status flush();
  /// Flushes, and closes every sink. Later log calls do nothing.
  Status close();

  /// How many messages were refused or lost: by a full ring, as wrong, or by a sink.
  uint64_t dropped() const;

 private:
  friend struct detail::Access;

  Result<detail::Inlet*> find(std::string_view topic);
  Channel channel_of(detail::Inlet& inlet) const;

  std::shared_ptr<detail::RecordingCore> core_;
};

}  // namespace tailrace
