#pragma once

#include <cstddef>
#include <cstdint>

/// What keeps a hostile schema or payload from taking unbounded stack, memory or time.
/// docs/decoding.md states these figures.
namespace tailrace::decode {

/// Structs and lists inside one another.
inline constexpr int max_depth = 32;
/// In one schema, counting each struct, list and leaf at every place where it is used.
inline constexpr size_t max_columns = 16'384;
/// In bytes, of a field or a type.
inline constexpr size_t max_name_size = 1024;
/// Of the columns from one call. Arrow's offsets have 32 bits.
inline constexpr size_t max_decoded_size = INT32_MAX;

/// What one value is taken to cost in a column, apart from bytes copied out of the payload.
inline constexpr uint64_t cell_cost = 8;

/// What the items of a message's lists may cost. An item of no bytes can still fill many columns.
constexpr uint64_t allowance(size_t payload_size) {
  constexpr uint64_t mebibyte = 1 << 20;
  const uint64_t proportional = mebibyte + 256 * payload_size;
  return proportional < 1024 * mebibyte ? proportional : 1024 * mebibyte;
}

}  // namespace tailrace::decode
