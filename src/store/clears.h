#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "store/changes.h"

namespace tailrace::store {

/// A recording's clears, found by the topics that they cover.
class Clears {
 public:
  void insert(const Clear& clear);

  struct Floor {
    std::optional<Rank> temporal;  ///< Temporal rows that rank below it are hidden.
    std::optional<RowId> all;      ///< All rows with a lower id are hidden.
  };
  Floor floor(std::string_view topic, std::string_view timeline, Time at) const;

  /// The times of the temporal clears in `range`, ascending.
  std::vector<Time> within(std::string_view topic, std::string_view timeline,
                           TimeRange range) const;

 private:
  struct Scope {
    std::map<std::string, std::set<Rank>, std::less<>> temporal;  ///< By timeline.
    std::optional<RowId> last_static;
  };

  std::vector<const Scope*> scopes_of(std::string_view topic) const;

  // Kept apart, so that a later flat clear cannot undo a recursive one.
  std::map<std::string, Scope, std::less<>> flat_;
  std::map<std::string, Scope, std::less<>> recursive_;
};

}  // namespace tailrace::store
