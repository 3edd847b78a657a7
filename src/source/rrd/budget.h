#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>

#include "tailrace/status.h"

namespace tailrace::source::rrd {

/// What one chunk may take as rows and columns, since a few bytes of Arrow data can stand for any
/// number of values. It belongs to the thread that made it, which has one at a time.
class Budget {
 public:
  static constexpr uint64_t allowance = uint64_t{64} << 20;
  static constexpr uint64_t most_growth = 16;

  explicit Budget(uint64_t arrow_bytes);
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
  ~Budget();

  /// To be called before allocating. Once it has failed, it always does.
  Status charge(uint64_t count, uint64_t bytes_each = 1);
  /// The failure, if there has been one.
  Status status() const;

  /// Charges each allocation to the calling thread's budget. It is never destroyed, since columns
  /// outlive that, and give their memory back to their pool.
  static arrow::MemoryPool* pool();

 private:
  const uint64_t arrow_bytes_;
  uint64_t left_;
  bool is_exceeded_ = false;
};

}  // namespace tailrace::source::rrd
