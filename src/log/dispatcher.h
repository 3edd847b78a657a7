#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "log/callback_scope.h"
#include "log/collector.h"
#include "log/journal/keeper.h"
#include "log/log_clock.h"
#include "log/outlet.h"
#include "tailrace/recording.h"

namespace tailrace::detail {

/// Moves messages from the lanes to the sinks and into retention. One lock covers both, so for a
/// sink that joins, each message is either retained or still to come.
///
/// Thread-safe. Each call first delivers all that was logged before it, and reports its errors.
class Dispatcher {
 public:
  Dispatcher(Registry& registry, CallOrder& order, LogClock& clock, ErrorLog& errors)
      : registry_(registry), order_(order), clock_(clock), errors_(errors) {}

  /// Before any other call.
  void set_drops_stream(const Stream& stream) { drops_ = &stream; }

  /// `journal` is for a sink of files that is to be safe from a crash.
  SinkId add(std::unique_ptr<Destination> destination, SinkOptions content,
             std::shared_ptr<Journal> journal);
  Status remove(SinkId sink);
  void remove_custom_sinks();

  /// Calls `visit` between two messages, unless the sink has left.
  Status visit(SinkId sink, const std::function<void(Destination&)>& visit);

  // For a Relay.

  /// Delivers a message that came through no lane.
  void pass(const Arrival& arrival);
  void edit_backlog(const std::function<void(Backlog&)>& edit);

  Status attach(Attachment attachment, Retain retain);
  Status add_metadata(Metadata metadata, Retain retain);

  void drain();
  void flush();
  /// The timer's flush. False if nothing came since the last, and nothing waits for the next.
  bool tick();
  /// Closes the sinks and the registry. Later calls do nothing.
  void close();

 private:
  /// Holds the lock, having drained the lanes.
  class Turn {
   public:
    explicit Turn(Dispatcher& dispatcher);

   private:
    std::unique_lock<std::mutex> lock_;
    CallbackScope scope_;
  };

  void collect();
  void deliver(const Arrival& arrival);
  void deliver_clear(Arrival clear, Time now);
  void keep_safe(Outlet& outlet, std::shared_ptr<Journal> journal);
  void offer_channels();
  void attend();
  void record_drops();
  void write_drops(const Topic& topic, uint64_t count, std::span<Outlet* const> outlets);
  void repeat_due();
  void flush_all(Flush reason);
  Status flush(Outlet& outlet, Flush reason);
  /// Closes those sinks, and moves them to `left`, which is to outlive the turn.
  Status remove_if(const std::function<bool(Outlet&)>& is_leaving, std::list<Outlet>& left);
  Status write_to_all(const std::function<Status(Outlet&)>& write);
  void update_demand();

  Registry& registry_;
  CallOrder& order_;
  LogClock& clock_;
  ErrorLog& errors_;
  const Stream* drops_ = nullptr;

  /// Whoever waits for `mutex_` holds this, so that a busy writer thread cannot keep cutting in.
  std::mutex turnstile_;
  std::mutex mutex_;  ///< Guards the rest, and the reading side of every lane.
  Collector collector_{registry_, order_};
  JournalKeeper keeper_{registry_, collector_, errors_};
  Backlog backlog_;
  std::list<Outlet> outlets_;
  std::vector<Outlet*> refusers_;  ///< Of the message that is being delivered.
  size_t streams_offered_ = 0;
  uint64_t last_sink_id_ = 0;
  bool has_delivered_ = false;  ///< Since the last tick.
  bool closed_ = false;
};

}  // namespace tailrace::detail
