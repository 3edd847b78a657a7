#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <ranges>

#include "tailrace/columns.h"
#include "tailrace/detail/payload.h"
#include "tailrace/timeline.h"

namespace tailrace {

// The options' members all have initialisers, so that -Wextra lets callers name only some.
// NOLINTBEGIN(readability-redundant-member-init)

struct ChannelOptions {
  /// Of the messages, such as "json", "protobuf" or "cdr". By default each message's type tells,
  /// with its schema; text is then taken for JSON.
  std::string encoding{};
  Schema schema{};
  std::map<std::string, std::string> metadata{};

  // What is retained for the sinks and files that come later. By default, nothing.

  /// Makes every message static, as LogOptions::is_static does one.
  bool is_static = false;
  /// Retains this many of the last messages, for each key. They are ordinary history too. A type
  /// with a key, such as Transform3D, retains one anyway while it has a sink.
  uint32_t latch = 0;
  /// Retains all from the last keyframe. CompressedVideo does that anyway, while it has a sink.
  bool video = false;
  /// Forgets a latched message or a video this long after its log time.
  std::optional<std::chrono::nanoseconds> max_age{};
  /// Gives the sinks copies of what is retained this often, as far as flush_interval allows.
  std::optional<std::chrono::nanoseconds> repeat_every{};

  bool operator==(const ChannelOptions&) const = default;
};

struct LogOptions {
  /// Nanoseconds since the Unix epoch, or the start of a simulation. By default, the time on the
  /// recording's clock.
  std::optional<int64_t> time_ns{};
  std::optional<int64_t> publish_time_ns{};  ///< By default, time_ns.
  /// A static message has no time. It replaces the one before, hides the topic's other data, and is
  /// retained.
  bool is_static = false;
  /// Of a static, latched or keyed message. By default the type's, such as a child frame. It is
  /// borrowed until the call returns.
  std::string_view key{};
  bool is_keyframe = false;  ///< On a video channel, if the message's type cannot tell.
};

/// Each row's time on one timeline of the user's.
struct TimeColumn {
  std::string_view timeline{};
  std::span<const int64_t> times{};
  TimelineKind kind = TimelineKind::sequence;
};

/// When a batch's rows were. The thread's own timelines do not apply. The names and times are
/// borrowed until the call returns.
struct BatchTimes {
  std::span<const int64_t> time_ns{};  ///< By default, now.
  std::vector<TimeColumn> timelines{};
};

// NOLINTEND(readability-redundant-member-init)

/// A view of the names of some top-level fields, such as {"volts", "amps"}. One that is made from
/// braces lasts only for its statement.
struct FieldList : std::span<const std::string_view> {
  FieldList(std::initializer_list<std::string_view> names) : span(names.begin(), names.size()) {}
  FieldList(const std::vector<std::string_view>& names) : span(names) {}
};

namespace detail {

struct Access;

/// What a log call needs of a channel before it does any work.
class Inlet {
 public:
  /// Relaxed: a call that races with a sink's coming or going may fall on either side of it.
  bool is_wanted() const { return wanted_.load(std::memory_order_relaxed); }
  void set_wanted(bool wanted) { wanted_.store(wanted, std::memory_order_relaxed); }

  template <typename T>
  LogStatus log(const T& message, const LogOptions& options, const FieldList* fields = nullptr) {
    if (!is_wanted() && !options.is_static) return {};
    return submit(payload_of(message), options, fields);
  }
  LogStatus submit(const Payload& payload, const LogOptions& options, const FieldList* fields);
  Status submit(const BatchTimes& times, size_t rows, const std::function<Payload(size_t)>& row);

 private:
  std::atomic<bool> wanted_ = false;
};

}  // namespace detail

/// Where the messages of one topic go. Copies are the same channel. Any thread may use it, and it
/// may outlive its recording.
class Channel {
 public:
  /// Logs a whole row: a type from types.h, a struct with a field table, or encoded text or bytes.
  ///
  /// It stamps the message and encodes it into this thread's ring. After the thread's first message
  /// of a type, that takes no lock and allocates nothing, unless the message needs over a third of
  /// the ring. It makes a system call only to wake the writer, if it dozes or the ring fills up.
  template <Loggable T>
  LogStatus log(const T& message, const LogOptions& options = {}) const {
    return inlet_->log(message, options);
  }

  /// Logs what `make` returns, and calls it only if that would have an effect.
  template <std::invocable Make>
  LogStatus log_lazy(Make&& make, const LogOptions& options = {}) const {
    if (!has_sinks() && !options.is_static) return {};
    return log(std::forward<Make>(make)(), options);
  }

  /// Logs a partial row, which writes only `fields`. The others keep their earlier values.
  template <Loggable T>
  LogStatus update(const T& message, FieldList fields, const LogOptions& options = {}) const {
    return inlet_->log(message, options, &fields);
  }

  /// Logs a row for each index of the columns. A batch always waits for room, as WhenFull::wait
  /// does.
  Status send_columns(const BatchTimes& times, const std::vector<FieldColumn>& columns) const;
  /// Likewise, a row for each message.
  template <std::ranges::contiguous_range Messages>
    requires Loggable<std::ranges::range_value_t<Messages>>
  Status send_columns(const BatchTimes& times, const Messages& messages) const {
    return inlet_->submit(times, std::ranges::size(messages), [&](size_t row) {
      return detail::payload_of(std::ranges::data(messages)[row]);
    });
  }

  /// Whether log() has an effect: a sink takes the topic, or the channel retains messages for later
  /// ones. If not, a log call costs one load, and a caller can skip preparing it.
  bool has_sinks() const { return inlet_->is_wanted(); }

 private:
  friend struct detail::Access;
  explicit Channel(std::shared_ptr<detail::Inlet> inlet) : inlet_(std::move(inlet)) {}

  std::shared_ptr<detail::Inlet> inlet_;
};

}  // namespace tailrace
