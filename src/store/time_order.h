#pragma once

#include <span>
#include <vector>

#include "store/packed_ints.h"
#include "store/rows.h"

namespace tailrace::store {

/// The rows of a chunk that are on one timeline, by ascending rank, with all that a search needs to
/// know of them. A `place` is an index into this order.
class TimeOrder {
 public:
  static Result<TimeOrder> of(const Rows& rows, std::string_view timeline);

  std::span<const Time> times() const { return times_; }
  /// Empty if no row is on the timeline.
  TimeRange bounds() const {
    return times_.empty() ? TimeRange() : TimeRange{times_.front(), times_.back()};
  }
  /// Its index in the chunk.
  uint32_t row(size_t place) const { return static_cast<uint32_t>(rows_[place]); }
  Rank rank(size_t place) const {
    const Time time = times_[place];
    return {time, {static_cast<Time>(orders_[place] + time), origins_[place], positions_[place]}};
  }
  /// Null for a whole row.
  const FieldNames* written(size_t place) const { return field_sets_.at(written_[place]); }

  /// From `begin`, up to `end`.
  struct Places {
    size_t begin = 0;
    size_t end = 0;

    bool empty() const { return begin == end; }
  };
  Places within(TimeRange range) const;
  /// How many rows are at or before `time`.
  size_t count_until(Time time) const;

  size_t chunk_rows() const { return chunk_rows_; }
  size_t bytes() const;

 private:
  std::vector<Time> times_;
  PackedInts rows_;
  PackedInts orders_;  ///< Less the time, which on log_time leaves 0 for most.
  PackedInts origins_;
  PackedInts positions_;
  PackedInts written_;
  FieldSets field_sets_;
  size_t chunk_rows_ = 0;
};

}  // namespace tailrace::store
