#pragma once

#include <atomic>
#include <functional>

#include "log/access.h"
#include "log/call_order.h"
#include "log/error_log.h"
#include "log/process.h"
#include "log/thread_state.h"
#include "log/writer_thread.h"

namespace tailrace::detail {

/// The caller's side of a recording: it checks, stamps and encodes messages into the lane of the
/// calling thread. Thread-safe. What it refuses, it also counts and reports.
class Intake {
 public:
  Intake(const RecordingOptions& options, Registry& registry, CallOrder& order, LogClock& clock,
         ErrorLog& errors, WriterThread& writer);

  Result<Declaration*> declare(std::string_view topic, const ChannelOptions& options);
  Result<Declaration*> find(std::string_view topic);
  const MessageType* intern(MessageType type);

  Status log(Declaration& channel, const Payload& payload, const LogOptions& options,
             const FieldList* fields);
  /// Refuses the whole batch or none of it.
  Status log(Declaration& channel, const BatchTimes& times, size_t rows,
             const std::function<Payload(size_t)>& row);
  Status clear(std::string_view topic, const ClearOptions& options);
  /// Counts `rows` messages as lost to `error`, which it returns with the topic's name.
  Status refuse(Declaration& channel, const Status& error, size_t rows);

  Status set_time(std::string_view timeline, TimelineKind kind, Time time);
  void reset_time(std::string_view timeline);
  Status set_clock(std::optional<Time> time);

  void adapt_to_binding(WaitHook hook);
  /// Later messages are ignored, and those that wait for room are dropped.
  void close() { closed_ = true; }

  Declaration& drops_channel() { return drops_; }

 private:
  /// A log call, which admit() completes.
  struct Call {
    const Payload& payload;
    const LogOptions& options;
    Time now;
    WhenFull when_full;
    std::span<const TimelineStamp> stamps;
    uint32_t field_set = 0;

    const Stream* stream = nullptr;
    Time log_time = 0;
    uint64_t key = 0;
    bool has_own_time = false;
  };

  bool is_open(size_t rows);
  Status report(Status error);
  Result<Topic*> find_topic(ThreadState& thread, std::string_view name);
  Result<const Timeline*> find_timeline(std::string_view name, TimelineKind kind);
  Result<uint32_t> find_field_set(ThreadState& thread, const MessageType* type, FieldList fields);
  Result<std::vector<TimelineStamp>> check_times(const BatchTimes& times, size_t rows);

  // Inlined, so that a call that succeeds makes no Status.
  [[gnu::always_inline]] inline Status admit(Declaration& channel, Call& call);
  [[gnu::always_inline]] inline Status enqueue(ThreadState& thread, const Call& call);
  Status open_lane(ThreadState& thread);
  bool wait_for_room(WhenFull when_full);

  const size_t ring_bytes_;
  const WhenFull when_full_;
  const Birthplace birthplace_;
  Registry& registry_;
  CallOrder& order_;
  LogClock& clock_;
  ErrorLog& errors_;
  WriterThread& writer_;
  PerThread threads_;

  WaitHook wait_hook_ = [](void (*wait)()) { wait(); };
  bool caller_raises_errors_ = false;
  std::atomic<bool> closed_ = false;
  std::atomic<bool> warned_of_fork_ = false;

  Declaration& clears_;
  Declaration& drops_;
  /// Stands for every channel in a forked child, which must stay out of the registry.
  Declaration inert_;
};

}  // namespace tailrace::detail
