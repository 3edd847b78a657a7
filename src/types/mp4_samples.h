#pragma once

#include <cstdint>
#include <vector>

#include "types/mp4.h"
#include "types/mp4_boxes.h"

// Lists a track's samples, from its sample table and from the file's fragments.

namespace tailrace::mp4 {

struct TrackBoxes {
  Bytes file;
  const BoxList& top;
  const BoxList& movie;  ///< The children of moov.
  const BoxList& table;  ///< The children of the track's stbl.
  uint32_t track_id = 0;
};

struct SampleRequest {
  bool with_places = false;
  uint32_t max_count = UINT32_MAX;
};

/// In the order of decoding.
struct Samples {
  std::vector<int64_t> ticks;  ///< Composition times, in the track's timescale.
  std::vector<Sample> places;  ///< Empty unless asked for.
};

Result<Samples> read_samples(const TrackBoxes& boxes, const SampleRequest& request);

inline Status too_many_frames(size_t limit) {
  return unsupported("it has more than the ", limit, " frames that there is room for");
}

}  // namespace tailrace::mp4
