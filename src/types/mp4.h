#pragma once

#include <cstdint>
#include <vector>

#include "base/bytes.h"
#include "tailrace/status.h"

namespace tailrace::mp4 {

/// When each frame of the first video track is shown, in rising order. Takes any bytes: its time
/// and memory are in proportion to their number.
Result<std::vector<int64_t>> presentation_times_ns(Bytes file);

}  // namespace tailrace::mp4
