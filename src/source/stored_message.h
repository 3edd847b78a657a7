#pragma once

#include <optional>

#include "source/channel_table.h"
#include "source/run_table.h"
#include "store/update.h"

namespace tailrace::source {

/// A row with all else that its file says of it. Valid while its block is loaded.
struct StoredMessage {
  const store::Row& row;
  const Binding& binding;
  uint64_t ordinal = 0;  ///< Among the messages of its channel id, in its file.
  RunTable::Match match;

  /// Nothing for another program's message in a file that was still growing when it was opened.
  std::optional<mcap::Identity> identity() const;
  /// Of another program's message: what an earlier merge gave it, or else its place in this file.
  mcap::Adoption adoption() const;

  /// Calls `visit` with each timeline of the user's that it is on, and its time there.
  void for_each_user_time(const auto& visit) const {
    if (match.run == nullptr) return;
    for (const auto& timeline : match.run->timelines) {
      visit(timeline, timeline.times.at(match.index));
    }
  }

  /// Reads it as a message of the clears channel. Nothing if it names no topic.
  std::optional<Clear> as_clear() const;
};

/// As StoredMessage::as_clear(), for a row that is on these timelines of the user's.
std::optional<Clear> read_clear(const store::Row& row, std::span<const TimelineValue> timelines);

}  // namespace tailrace::source
