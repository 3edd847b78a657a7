#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "log/backlog.h"
#include "log/destination.h"
#include "log/error_log.h"
#include "log/log_clock.h"
#include "log/registry.h"

namespace tailrace::detail {

/// One sink of a recording: what it takes, and what it is still owed. It reports its errors.
class Outlet {
 public:
  /// Gives the sink the retained attachments and metadata. The retained messages wait for the first
  /// message or flush, which tells what time to stamp them with.
  Outlet(SinkId id, std::unique_ptr<Destination> destination, SinkOptions content, Backlog& backlog,
         ErrorLog& errors);

  SinkId id() const { return id_; }
  const Demand& demand() const { return demand_; }
  Destination& destination() { return *destination_; }
  bool accepts(const Topic& topic) {
    if (topic.number >= accepted_.size()) return decide_on(topic);
    const std::optional<bool>& accepted = accepted_[topic.number];
    return accepted ? *accepted : decide_on(topic);
  }

  /// False if the row is lost. `now` is what any copies before it are stamped with.
  bool write(const mcap::Row& row, Time now);
  Status write(const Attachment& attachment, Time now);
  Status write(const Metadata& metadata);
  /// Writes another copy, unless the sink has yet to get its first.
  void repeat(const Kept& kept, Time now);
  /// Gives the sink the retained messages, unless it has them.
  void catch_up(Time now);

  // These do nothing unless the sink is a server.

  /// Offers it the channels that are new to it.
  void offer(const Registry::View& view);
  /// Returns whether demand() has changed. Log calls must heed that before attend().
  bool hear_requests();
  void attend(const LogClock& clock);

  void count_losses(const Topic& topic, uint64_t count) { losses_[&topic] += count; }
  bool has_losses() const { return !losses_.empty() || is_owed_copies_ || is_owed_documents(); }
  /// How many messages of each topic it lost, since the last call.
  std::map<const Topic*, uint64_t> take_losses() { return std::exchange(losses_, {}); }
  /// Tries again with what it lost and is still retained, and with the clears that it lost.
  void repay(Time now);
  void note_owed(Kept& kept);
  /// `target` tells apart the clears of which a later one does not make up for an earlier one.
  void note_owed_clear(const Arrival& clear, uint64_t target);

 private:
  bool decide_on(const Topic& topic);
  void begin_again_if_due(const auto& next);
  bool is_owed_documents() const { return !owed_attachments_.empty() || !owed_metadata_.empty(); }
  void write_documents(bool only_owed);
  void write_copy(Kept& kept, Time now);

  const SinkId id_;
  const std::unique_ptr<Destination> destination_;
  Audience* const audience_ = destination_->audience();
  Demand demand_;
  Backlog& backlog_;
  ErrorLog& errors_;

  std::vector<std::optional<bool>> accepted_;  ///< By topic number.
  size_t streams_offered_ = 0;
  size_t announced_offered_ = 0;
  bool is_behind_ = audience_ == nullptr;
  bool is_owed_copies_ = false;
  Shelf owed_clears_;
  std::set<std::string> owed_attachments_;  ///< By name.
  std::set<std::string> owed_metadata_;
  std::map<const Topic*, uint64_t> losses_;
};

}  // namespace tailrace::detail
