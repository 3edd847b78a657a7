#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/bytes.h"

namespace tailrace::store {

/// 64-bit integers, kept as their distances from a straight line, in as few bytes as those need.
/// Constants and counters take none. Arithmetic wraps around, so any values fit.
class PackedInts {
 public:
  PackedInts() = default;
  explicit PackedInts(std::span<const uint64_t> values);

  /// Of what `value_at` gives for each index below `count`.
  static PackedInts of(size_t count, const auto& value_at) {
    std::vector<uint64_t> values(count);
    for (size_t i = 0; i < count; ++i) values[i] = static_cast<uint64_t>(value_at(i));
    return PackedInts(values);
  }

  uint64_t operator[](size_t index) const {
    const uint64_t on_line = base_ + step_ * index;
    if (width_ == 0) return on_line;
    return on_line +
           (load<uint64_t>(&distances_[index * width_]) & (UINT64_MAX >> (64 - 8 * width_)));
  }

  size_t bytes() const { return distances_.capacity(); }

 private:
  uint64_t base_ = 0;
  uint64_t step_ = 0;
  size_t width_ = 0;
  std::vector<std::byte> distances_;  ///< Padded, so that each can be read as eight bytes.
};

}  // namespace tailrace::store
