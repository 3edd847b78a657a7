#pragma once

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
    // Measuring visits every column, so it waits until they may have grown by this much.
    constexpr uint64_t measuring_interval = 16 << 20;
    uint64_t growth = 0;
    for (uint32_t row = 0; row < payloads_.size(); ++row) {
      walk_.begin(payloads_[row].size());
      const bool sound = read(payloads_[row]);
      growth += row_cost + walk_.cost() + payloads_[row].size();
      if (growth > measuring_interval) {
        TR_TRY(check_size());
        growth = 0;
      }
      if (!sound) reject(row);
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
