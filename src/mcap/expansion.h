#pragma once

#include <cstdint>
#include <new>

#include "base/bytes.h"
#include "base/errors.h"

/// What keeps a few compressed bytes from taking unbounded memory. docs/limits.md has the figures.
namespace tailrace::mcap {

/// Up to this size any ratio passes, since a blank map or image shrinks to nearly nothing.
inline constexpr uint64_t free_expansion = uint64_t{512} << 20;
inline constexpr uint64_t max_expansion = 1024;

constexpr bool may_expand(uint64_t packed, uint64_t plain) {
  return plain <= free_expansion || plain / max_expansion <= packed;
}

inline Status check_expansion(uint64_t packed, uint64_t plain) {
  if (may_expand(packed, plain)) return {};
  return damaged("its ", packed, " bytes would expand to ", plain, ", above the limit of ",
                 free_expansion >> 20, " MiB or ", max_expansion, " times their size");
}

/// A record takes far more memory as a row than as bytes, and real ones do not shrink to nothing.
constexpr uint64_t max_records_in(uint64_t packed) { return (uint64_t{1} << 20) + 4 * packed; }

/// Of what one block's chunks unpack to before its last. An index that says otherwise is wrong.
inline constexpr uint64_t max_gathered_size = uint64_t{64} << 20;

/// As Buffer::extend(), for a size that a file claims.
inline Result<std::span<std::byte>> make_room(Buffer& buffer, uint64_t size) {
  try {
    return buffer.extend(size);
  } catch (const std::bad_alloc&) {
    return damaged("it needs ", size, " bytes, above the limit on this process's memory");
  }
}

}  // namespace tailrace::mcap
