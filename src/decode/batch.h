#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/errors.h"
#include "decode/builder.h"
#include "decode/plan.h"
#include "decode/walk.h"

namespace tailrace::decode {

/// The part of Plan::decode() that all encodings share: the wanted columns, and the loop that
/// keeps a bad message from touching its neighbours.
class Batch {
 public:
  static Result<Batch> open(const Fields& fields, std::span<const Bytes> payloads,
                            std::span<const int> wanted);

  /// The builder of the top-level field `field`, or null if that is not wanted.
  Builder* column(size_t field) { return places_[field] < 0 ? nullptr : &columns_[places_[field]]; }
  Walk& walk() { return walk_; }

  /// Calls `read(payload)` for each payload. It adds one row to each column and returns true, or
  /// fails through walk() and leaves the columns in any state. `row_cost` is the cost of a row
  /// whose lists are empty.
  Result<Decoded> run(uint64_t row_cost, const auto& read) {
    return run(row_cost, read, [](std::span<const Bytes> /*payloads*/) { return size_t{0}; });
  }

  /// As above, but first offers the next payloads to `read_alike`. That adds the rows of as many of
  /// the first as it returns, which are sound and of one size.
  Result<Decoded> run(uint64_t row_cost, const auto& read, const auto& read_alike) {
    // Measuring visits every column, so it waits until they may have grown by this much.
    constexpr uint64_t measuring_interval = 16 << 20;
    // So few stay in the nearest cache from one column to the next.
    constexpr size_t most_alike = 128;
    uint64_t growth = 0;
    for (size_t row = 0; row < payloads_.size();) {
      const std::span<const Bytes> rest = payloads_.subspan(row);
      const size_t alike = read_alike(rest.first(std::min(rest.size(), most_alike)));
      const size_t count = std::max<size_t>(alike, 1);
      walk_.begin(rest[0].size());
      const bool sound = alike > 0 || read(rest[0]);
      growth += count * (row_cost + rest[0].size()) + walk_.cost();
      if (growth > measuring_interval) {
        TR_TRY(check_size());
        growth = 0;
      }
      if (!sound) reject(static_cast<uint32_t>(row));
      row += count;
    }
    return finish();
  }

 private:
  Status check_size() const;
  void reject(uint32_t row);
  Result<Decoded> finish();

  std::span<const Bytes> payloads_;
  std::vector<Builder> columns_;
  std::vector<int> places_;  ///< For each field, its index in `columns_`, or -1.
  std::vector<Failure> failures_;
  Walk walk_;
};

}  // namespace tailrace::decode
