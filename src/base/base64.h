#pragma once

#include <string>
#include <string_view>

#include "base/bytes.h"

namespace tailrace {

void append_base64(std::string& out, Bytes bytes);

/// Takes either alphabet, with or without padding. Only checks `text` if `out` is null.
bool decode_base64(std::string_view text, Buffer* out);

}  // namespace tailrace
