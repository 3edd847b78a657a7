#pragma once

#include <functional>
#include <span>

#include "store/snapshot.h"

namespace tailrace::store {

struct RangeQuery {
  std::string_view topic;
  std::string_view field;
  std::string_view timeline;
  TimeRange times;  ///< Both ends count.
};

/// One chunk's share of a range.
struct Slice {
  const Chunk& chunk;
  const TimeOrder& order;
  TimeOrder::Places places;  ///< Never empty.
  Column column;             ///< The field, indexed by TimeOrder::row().
};

struct RangeExtras {
  /// Whether the field is static. There is then no slice, no clear and no gap.
  bool is_static = false;
  Column static_value;  ///< Of length one. Null if a whole row lacks the field.
  std::vector<Time> clears;
  std::optional<CollectedSpan> collected;
};

/// Visits a field's rows in a range of time, holding one chunk at a time, until `visit` fails.
/// Slices come by ascending start of their chunks, and may overlap. Chunks that lack the field are
/// left out.
Result<RangeExtras> range(const Snapshot& snapshot, const RangeQuery& query,
                          const std::function<Status(const Slice&)>& visit);

}  // namespace tailrace::store
