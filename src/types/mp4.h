#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "tailrace/status.h"

namespace tailrace::mp4 {

/// When each frame of the first video track is shown, in rising order. Takes any bytes: its time
/// and memory are in proportion to their number.
Result<std::vector<int64_t>> presentation_times_ns(Bytes file);

/// What a decoder is set up with.
struct Codec {
  /// As in a media type's `codecs` parameter, such as "avc1.64001f". For a codec other than H.264,
  /// H.265, VP9 and AV1, only its four letters.
  std::string name;
  std::vector<std::byte> configuration;  ///< The body of the avcC, hvcC, vpcC or av1C box.
  uint32_t width = 0;
  uint32_t height = 0;
};

/// One coded picture. It lies within the file.
struct Sample {
  uint64_t offset = 0;
  uint32_t size = 0;
  bool is_keyframe = false;
};

/// One showing of a sample. An edit list may show a sample twice, or never.
struct Frame {
  int64_t time_ns = 0;
  uint32_t sample = 0;
};

struct Index {
  Codec codec;
  std::vector<Sample> samples;  ///< In the order of decoding.
  std::vector<Frame> frames;    ///< At the times that presentation_times_ns() gives.
};

/// Of the first video track. Takes any bytes, and refuses more than `max_frames` samples or frames.
Result<Index> read_index(Bytes file, uint32_t max_frames);

}  // namespace tailrace::mp4
