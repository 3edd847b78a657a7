#pragma once

#include "types/mp4.h"
#include "types/mp4_boxes.h"

namespace tailrace::mp4 {

/// From the children of a video track's stbl box. Refuses a track with several configurations.
Result<Codec> read_codec(const BoxList& table);

}  // namespace tailrace::mp4
