#pragma once

#include "views/pixels.h"

// Pictures as a Mesh holds them, in 8-bit RGBA. Each refuses one of more than `room` bytes.

namespace tailrace::views {

/// From grey or colour, of 8 or 16 bits.
Result<Pixels> to_texture(Pixels picture, size_t room);

/// From a JPEG, PNG or WebP file.
Result<Pixels> decode_texture(Bytes file, size_t room);

}  // namespace tailrace::views
