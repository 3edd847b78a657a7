#pragma once

#include <span>

#include "decode/builder.h"
#include "decode/xcdr_stream.h"

namespace tailrace::decode::xcdr {

/// Reads all of `in` as a `root`, a struct or union, and adds a row to the builder of each of its
/// members. A member whose builder is null is only checked.
bool read_message(const Node& root, Stream& in, std::span<Builder* const> columns);

}  // namespace tailrace::decode::xcdr
