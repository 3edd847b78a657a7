#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "store/residency.h"
#include "store/rows.h"

namespace tailrace::store {

/// What is known of a chunk without loading it.
struct ChunkInfo {
  /// A static chunk holds this one row, which is on no timeline.
  struct StaticRow {
    RowId id;
    Time logged_at = 0;
    std::optional<FieldNames> written;  ///< Nothing for a whole row.
    uint64_t key = 0;                   ///< It replaces only rows of the same key.
  };

  std::shared_ptr<const Channel> channel;
  uint64_t row_count = 0;
  /// Every timeline of the user's that a row is on. A built-in one is missing if its bounds are
  /// unknown.
  std::vector<TimelineBounds> timelines;
  std::optional<StaticRow> static_row;
};

/// The rows of a chunk that are on one timeline, by ascending rank.
struct TimeOrder {
  struct Entry {
    Time time;
    size_t row;
  };
  std::vector<Entry> entries;

  std::span<const Entry> within(TimeRange range) const;
  size_t bytes() const { return entries.size() * sizeof(Entry); }
};

/// An immutable run of one channel's rows, which load on request. Thread-safe.
class Chunk {
 public:
  Chunk(ChunkInfo info, std::shared_ptr<Residency> residency)
      : info_(std::move(info)), resident_(std::move(residency)) {}
  virtual ~Chunk() = default;

  uint64_t id() const { return resident_.id(); }
  const ChunkInfo& info() const { return info_; }
  const std::string& topic() const { return info_.channel->topic; }

  /// Holds the time of every row on the timeline: empty if none is on it, all times if unknown.
  TimeRange bounds(std::string_view timeline) const;

  virtual Result<std::shared_ptr<const Rows>> load(Keep keep) const = 0;
  /// As Rows::fields(). Loads the rows at most once, and only if the channel cannot tell.
  virtual Result<Fields> fields() const = 0;

  // These load when first asked, and then stay in memory as the budget allows.

  Result<std::shared_ptr<const TimeOrder>> order(std::string_view timeline) const;
  /// Null if the rows have no such field.
  Result<Column> column(std::string_view field) const;

 private:
  const ChunkInfo info_;
  Residency::Owner resident_;
};

using ChunkPtr = std::shared_ptr<const Chunk>;

}  // namespace tailrace::store
