#pragma once

#include "store/latest_at.h"
#include "tailrace/events.h"

/// The queries of the public API, on one snapshot. They fail on an unknown topic or timeline.
namespace tailrace::store {

Result<std::optional<LatestRow>> answer_latest(const Snapshot& snapshot, std::string_view topic,
                                               const AtOptions& options);
Result<std::vector<KeyedValue>> answer_state(const Snapshot& snapshot, std::string_view topic,
                                             const AtOptions& options);
Result<Table> answer_range(const Snapshot& snapshot, std::string_view topic,
                           const RangeOptions& options);

/// As the public Chunk::read().
Result<Table> read_chunk(const Chunk& chunk, const std::vector<std::string>& fields);

}  // namespace tailrace::store
