#pragma once

#include <bit>
#include <cstdint>

#include "base/bytes.h"

namespace tailrace::decode {

/// The number in up to eight bytes.
inline uint64_t load_unsigned(Bytes bytes, std::endian order = std::endian::little) {
  uint64_t number = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    const std::byte next = bytes[order == std::endian::big ? i : bytes.size() - 1 - i];
    number = number << 8 | std::to_integer<uint64_t>(next);
  }
  return number;
}

/// The low `width` bytes of `bits`, as two's complement. `width` is from 1 to 8.
inline int64_t sign_extend(uint64_t bits, size_t width) {
  const size_t spare = 64 - 8 * width;
  return static_cast<int64_t>(bits << spare) >> spare;
}

}  // namespace tailrace::decode
