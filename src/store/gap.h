#pragma once

#include <optional>

#include "store/rows.h"

namespace tailrace::store {

/// What is remembered of the rows or clears that were collected from one timeline.
struct Gap {
  TimeRange times;  ///< Holds the time of each.
  RowId newest;     ///< None had a greater id.
  /// From this time on, what was spared gives the answers that all of them would have. Nothing once
  /// a later change may have undone that.
  std::optional<Time> bridged_from = min_time;
  /// A key's deletion at or before this time is forgotten, so an older row for it would come back.
  std::optional<Time> deletions_until;

  /// Whether a lost row may be at or before `at`, and rank above `floor`.
  bool reaches(Time at, const std::optional<Rank>& floor) const {
    return !times.empty() && at >= times.min && floor < Rank{std::min(at, times.max), newest};
  }
  /// Whether a lost row could have been the answer at `at`, if none below `floor` could.
  bool hides(Time at, const std::optional<Rank>& floor) const {
    return reaches(at, floor) && (!bridged_from || at < *bridged_from);
  }

  void lose(Time time, RowId id) {
    newest = times.empty() ? id : std::max(newest, id);
    times.include(time);
  }
  void include(const Gap& other) {
    if (other.times.empty()) return;
    lose(other.times.min, other.newest);
    lose(other.times.max, other.newest);
    deletions_until = std::max(deletions_until, other.deletions_until);
    other.bridged_from ? bridge_from(*other.bridged_from) : bridged_from.reset();
  }
  void bridge_from(Time time) {
    if (bridged_from) bridged_from = std::max(*bridged_from, time);
  }

  bool operator==(const Gap&) const = default;
};

}  // namespace tailrace::store
