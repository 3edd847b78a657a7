#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "store/gap.h"
#include "store/interval_index.h"

namespace tailrace::store {

using ClearPtr = std::shared_ptr<const Clear>;

/// A recording's clears, found by the topics that they cover. Copies are cheap.
class Clears {
 public:
  /// Returns the static clear that this one makes needless, which may be itself; or else null.
  ClearPtr insert(const ClearPtr& clear);
  /// Erases a temporal clear and leaves a gap, unless it is the last of its scope on some timeline
  /// among those up to `newest`. Returns whether it did.
  bool collect(const ClearPtr& clear, const RowId& newest);

  /// By id.
  std::vector<ClearPtr> all() const;

  struct Floor {
    std::optional<Rank> temporal;  ///< Temporal rows that rank below it are hidden.
    std::optional<RowId> all;      ///< All rows with a lower id are hidden.
  };
  Floor floor(std::string_view topic, std::string_view timeline, Time at) const;

  /// The times of the temporal clears in `range`, ascending.
  std::vector<Time> within(std::string_view topic, std::string_view timeline,
                           TimeRange range) const;
  /// Adds those that collected clears have left.
  void find_gaps(std::string_view topic, std::string_view timeline, std::vector<Gap>& gaps) const;

 private:
  struct Line {
    IntervalIndex<ClearPtr, &Clear::id> clears;
    Gap gap;
  };
  struct Scope {
    std::map<std::string, Line, std::less<>> lines;  ///< By timeline.
    ClearPtr last_static;
  };
  using Scopes = std::map<std::string, Cow<Scope>, std::less<>>;

  Scope& scope_of(const Clear& clear);
  /// Calls `visit` with each scope that covers the topic, and its line, which may be null.
  void visit_scopes(std::string_view topic, std::string_view timeline, const auto& visit) const;

  // Kept apart, so that a later flat clear cannot undo a recursive one.
  Scopes flat_;
  Scopes recursive_;
};

}  // namespace tailrace::store
