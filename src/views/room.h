#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "base/errors.h"

namespace tailrace::views {

/// UINT64_MAX if it overflows.
inline uint64_t saturating_product(std::initializer_list<uint64_t> factors) {
  uint64_t product = 1;
  for (const uint64_t factor : factors) {
    if (__builtin_mul_overflow(product, factor, &product)) product = UINT64_MAX;
  }
  return product;
}

/// Called before allocating, since a few bytes of a message can claim any size.
inline Status check_room(std::string_view what, uint64_t bytes, size_t room) {
  if (bytes <= room) return {};
  return unsupported(what, " would take ", bytes, " bytes, but the memory limit leaves room for ",
                     room);
}

/// What these vectors and strings have allocated.
size_t heap_bytes(const auto&... lists) { return (0 + ... + (lists.capacity() * sizeof lists[0])); }

}  // namespace tailrace::views
