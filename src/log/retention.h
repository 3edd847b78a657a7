#pragma once

#include <map>
#include <vector>

#include "log/shelf.h"

namespace tailrace::detail {

/// The messages that a recording holds for the sinks and files that come later.
class Retention {
 public:
  /// Returns the retained message, if it is retained.
  Kept* keep(const Arrival& message) {
    const Stream& stream = message.stream;
    const mcap::ChannelSpec& spec = stream.spec;
    const bool may_be_kept = spec.role == mcap::Role::static_rows || spec.carry.latch > 0 ||
                             spec.carry.video || stream.is_keyed ||
                             stream.declaration.topic.keeps_last.load(std::memory_order_relaxed);
    if (!may_be_kept) return nullptr;
    Kept* const kept = shelve(message);
    return message.row.order < last_clear_order_ && repeat_later_clears(message) ? nullptr : kept;
  }

  /// Forgets what the clear with this row hides.
  void clear(const Topic& topic, ClearTarget target, const mcap::Row& row);
  /// Forgets what is past its lifetime, or its channel's max_age.
  void expire(Time now);
  /// Forgets what was kept only for sinks that have left, as later messages will not replace it.
  void forget_unwanted();
  /// Forgets all of a recording that a Relay passes on.
  void forget(const std::string& recording);

  /// In call order. `with_last` adds the last message of the channels that retain none.
  std::vector<Kept*> list(bool with_last);
  bool has_repeats() const { return !last_repeats_.empty(); }
  /// The messages whose channels' repeat_every has passed, in call order.
  std::vector<Kept*> list_due(std::chrono::steady_clock::time_point now);

 private:
  struct Clear {
    const Topic* topic;
    ClearTarget target;
    Time order;
    Time log_time;

    bool covers(const Topic& other) const;
  };

  Kept* shelve(const Arrival& message);
  /// Returns whether there was any.
  bool repeat_later_clears(const Arrival& message);
  void apply(const Clear& clear);

  /// By topic, since a static message replaces that of any channel.
  std::map<const Topic*, Shelf> statics_;
  std::map<const Declaration*, Shelf> latched_;
  std::map<const Declaration*, Shelf> keyed_;  ///< Of channels that are not latched.
  std::map<const Declaration*, Shelf> videos_;
  std::map<const Declaration*, Shelf> last_;
  std::map<const Declaration*, std::chrono::steady_clock::time_point> last_repeats_;
  std::map<uint64_t, Clear> clears_;  ///< The last for each target.
  Time last_clear_order_ = min_time;
};

}  // namespace tailrace::detail
