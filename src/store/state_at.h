#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/snapshot.h"

namespace tailrace::store {

struct StateQuery {
  std::string_view topic;
  std::string_view timeline = log_time_timeline;
  Time at = max_time;
};

/// As the public KeyedValue.
struct KeyState {
  std::string key;
  Column message;       ///< One struct.
  columns::Cell value;  ///< In `message`.
  std::optional<Time> time;
};

struct State {
  std::vector<KeyState> keys;  ///< By key.
  TimeRange span;              ///< As in LatestRows.
};

/// The last row of each key at or before a time, unless it was deleted, has outlived its lifetime
/// or is cleared. A static row outranks all others of its key. Reads the topic back to its last
/// clear. Fails if a part of the answer may have been collected.
Result<State> state_at(const Snapshot& snapshot, const StateQuery& query);

}  // namespace tailrace::store
