#pragma once

#include <functional>
#include <span>

#include "store/store.h"

namespace tailrace::store {

struct RangeQuery {
  std::string_view topic;
  std::string_view field;
  std::string_view timeline;
  TimeRange times;  ///< Both ends count.
};

/// One chunk's share of a range.
struct Slice {
  std::span<const TimeOrder::Entry> entries;  ///< By ascending rank. Never empty.
  Column column;                              ///< The field, indexed by Entry::row.
};

struct RangeExtras {
  /// If the field is static: its value, of length one. No slice is visited then.
  Column static_value;
  std::vector<Time> clears;
};

/// Visits a field's rows in a range of time, holding one chunk at a time. Slices come by ascending
/// start of their chunks, and may overlap. Chunks that lack the field are left out.
Result<RangeExtras> range(const Store& store, const RangeQuery& query,
                          const std::function<void(const Slice&)>& visit);

}  // namespace tailrace::store
