#pragma once

#include <bit>
#include <string>

#include "base/bytes.h"

namespace tailrace::source::text {

/// How a text file's characters are stored.
struct Encoding {
  size_t width = 1;  ///< Of a unit: 2 for UTF-16.
  std::endian order = std::endian::little;
  size_t mark_size = 0;

  /// By the byte-order mark at the `start` of a file.
  static Encoding of(Bytes start);

  /// The unit at a byte offset if it is ASCII, and otherwise some character that is not.
  char unit_at(Bytes bytes, size_t offset) const {
    if (width == 1) return static_cast<char>(bytes[offset]);
    const size_t low = order == std::endian::little ? 0 : 1;
    return bytes[offset + 1 - low] == std::byte{} ? static_cast<char>(bytes[offset + low]) : '\x80';
  }
  /// Single bytes that are not UTF-8 are read as Windows-1252, as spreadsheets save them.
  std::string to_utf8(Bytes bytes) const;
};

}  // namespace tailrace::source::text
