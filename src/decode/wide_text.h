#pragma once

#include <bit>

#include "base/bytes.h"

namespace tailrace::decode {

/// Appends as UTF-8 the UTF-16 `units`, each of which takes `width` bytes. A unit of four bytes
/// may also be a whole character. What is neither becomes U+FFFD.
void put_wide_text(Bytes units, size_t width, std::endian order, Buffer& out);

}  // namespace tailrace::decode
