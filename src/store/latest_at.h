#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/snapshot.h"

namespace tailrace::store {

struct LatestQuery {
  std::string_view topic;
  std::string_view timeline = log_time_timeline;
  Time at = max_time;
  std::span<const std::string> fields;  ///< By default, all.
};

/// The rows that give a topic's state at one time. Valid as long as their snapshot.
struct LatestRows {
  struct Hit {
    const Chunk* chunk = nullptr;
    uint32_t row = 0;
    std::optional<Rank> rank;  ///< Nothing for a static row.
  };

  std::vector<Hit> hits;  ///< By ascending rank, then the static ones.
  /// Only a temporal row or clear at one of these times could change the answer. Empty if static
  /// rows decide all of it.
  TimeRange span;
  /// The earliest time at which the answer is the same.
  Time same_from = min_time;
};

/// For each field, the top-ranked row that wrote it at or before a time, unless a clear hides it.
/// Static rows outrank all others. Decodes nothing. Fails if the answer may have been collected.
Result<LatestRows> find_latest(const Snapshot& snapshot, const LatestQuery& query);

/// A topic's state at one time. With partial rows, its fields may come from several.
struct Latest {
  struct Value {
    std::string field;
    Column column;  ///< Of length one. A null pointer where a whole row lacks the field.
  };
  struct Undecoded {
    std::string reason;
    std::string payload;
  };

  std::vector<Value> values;
  std::optional<Time> time;            ///< Of the newest temporal row; nothing if all are static.
  std::optional<Undecoded> undecoded;  ///< A row that should have given fields, and could not.
  ChannelPtr channel;                  ///< Of the top-ranked row.

  /// Null if it has no such field.
  columns::Cell operator[](std::string_view field) const;
};

/// Nothing if there is no hit.
Result<std::optional<Latest>> decode_latest(const Snapshot& snapshot, const LatestQuery& query,
                                            const LatestRows& rows);

Result<std::optional<Latest>> latest_at(const Snapshot& snapshot, const LatestQuery& query);

}  // namespace tailrace::store
