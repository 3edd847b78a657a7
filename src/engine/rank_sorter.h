#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/bytes.h"
#include "store/rows.h"

namespace tailrace::engine {

/// A priority queue of byte strings that outgrows memory. Items that are added in order form runs,
/// which are merged. Past its budget it moves them to scratch files, compressed.
class RankSorter {
 public:
  /// The item is valid during the call.
  using Take = std::function<Status(Bytes item)>;

  explicit RankSorter(size_t budget_bytes);
  RankSorter(const RankSorter&) = delete;
  RankSorter& operator=(const RankSorter&) = delete;
  ~RankSorter();

  Status add(const store::Rank& rank, Bytes item);
  /// Removes the items whose time is before `time`, or all of them, by ascending rank.
  Status take_before(std::optional<Time> time, const Take& take);
  /// That of the first item, if there is one.
  Result<std::optional<store::Rank>> first_rank();
  /// Removes the item that first_rank() has just told of.
  Status take_first(const Take& take);

 private:
  class Run;
  using Heap = std::vector<std::unique_ptr<Run>>;

  Status end_open_run();
  Status spill(int level);
  Status take_one(Heap& heap, const auto& take);
  Status drain(Heap& heap, std::optional<Time> time, const auto& take);

  size_t budget_bytes_;
  size_t held_bytes_ = 0;  ///< By the runs that are wholly in memory.
  Buffer open_run_;
  store::Rank last_rank_;
  Heap runs_;
};

}  // namespace tailrace::engine
