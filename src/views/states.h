#pragma once

#include <string>
#include <vector>

#include "cache/scope.h"
#include "views/series_query.h"

namespace tailrace::views {

inline constexpr size_t max_states_in_band = 8;
inline constexpr size_t max_label_bytes = 100;

/// Lasts until the next one starts, and the last one for ever.
struct Band {
  Time start = 0;
  /// Indexes of labels, ascending: none where the field has no value, and several where they take
  /// turns faster than buckets can tell.
  std::vector<uint32_t> states;
  bool is_crowded = false;  ///< It has too many states to list any.

  bool operator==(const Band&) const = default;
};

struct States {
  /// Cut to max_label_bytes and an ellipsis, so two states may have the same.
  std::vector<std::string> labels;
  std::vector<Band> bands;  ///< By ascending start. The first may start before the range.
  TimeRange collected;      ///< As in Series.
  bool is_static = false;

  bool operator==(const States&) const = default;
};

/// The values that a string, boolean or number held over a range, from the one in force at its
/// start. However briefly a state held, a band within a bucket of it lists it, or is crowded. There
/// are a few bands for each bucket at most, and one label. A clear ends a band, and so does a row
/// that writes no value there. A static value spans the range.
Result<States> states(cache::Scope& scope, cache::StoreId store, const SeriesQuery& query);

}  // namespace tailrace::views
