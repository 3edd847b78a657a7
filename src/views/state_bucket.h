#pragma once

#include <optional>
#include <string>
#include <vector>

#include "views/pyramid.h"

namespace tailrace::views {

/// A Pyramid's bucket of states: which there were, and which was the last.
struct StateBucket {
  static constexpr std::string_view function = "state tile";
  static constexpr size_t usual_bytes = 256;

  /// A hash of a state's whole text, of which its label may have only the start.
  using StateId = uint64_t;

  struct Visit {
    StateId state = 0;
    std::string label;
    TimeRange times;  ///< From the state's first row in the bucket to its last.
  };

  /// One for each state, in no order. A crowded bucket keeps only that of the last.
  std::vector<Visit> visits;
  bool is_crowded = false;  ///< It has more than max_states_in_band.
  Time first = max_time;
  std::optional<store::Rank> last;
  std::optional<StateId> last_state;  ///< Nothing after a clear, or a row with no value.
  TimeRange clears;

  static Result<store::RangeExtras> read(const TileRows& rows, TileBuilder<StateBucket>& builder);
  static StateBucket of_static(const arrow::ArrayData& column,
                               std::span<const store::PathStep> path);

  TimeRange times() const { return {first, last ? last->time : min_time}; }
  size_t heap_bytes() const;

  /// A row, or a clear. `text` is nothing if it has no value.
  void add(const store::Rank& rank, std::optional<std::string_view> text);
  void add_clear(Time time);
  void include(const StateBucket& other);

  bool ends_in_tie() const { return last_state && !clears.empty() && clears.max == times().max; }
  void end_with_clear() { last_state.reset(); }

  /// Null if the state has none.
  const Visit* visit_of(std::optional<StateId> state) const;

 private:
  void note(const store::Rank& rank, std::optional<StateId> state);
  void thin_if_crowded();
};

}  // namespace tailrace::views
