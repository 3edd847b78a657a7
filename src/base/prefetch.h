#pragma once

#include <cstddef>
#include <cstdint>

namespace tailrace {

inline constexpr size_t cache_line = 64;

/// Fetches a line that another core had last, since a store to it would hold up those that follow.
/// It need not exist.
inline void prefetch_to_write(const std::byte* base, size_t offset) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(base) + offset;
#ifdef __x86_64__
  // The builtin only reads, unless the whole program is built for newer processors.
  asm volatile("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(reinterpret_cast<const void*>(address), 1);
#endif
}

}  // namespace tailrace
