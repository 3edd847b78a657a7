#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "tailrace/fields.h"
#include "tailrace/status.h"
#include "tailrace/types/builtin.h"

namespace tailrace {

// NOLINTBEGIN(readability-redundant-member-init): see builtin.h.

/// One frame of a video stream. So that a reader can start at any keyframe, have the encoder repeat
/// its parameter sets, or AV1's sequence header, in each.
struct CompressedVideo {
  /// Annex B for H.264 and H.265; a temporal unit in the low-overhead format for AV1.
  std::span<const std::byte> data = {};
  std::string_view format = {};  ///< "h264", "h265", "vp9" or "av1".
  std::string_view frame_id = {};
  std::optional<int64_t> timestamp_ns = {};
};

/// The bytes of an MP4 file. Log it as static, and a VideoFrameReference for each of its frames.
struct AssetVideo {
  std::span<const std::byte> contents = {};
};

/// Says which frame of an AssetVideo is to be shown from this row on.
struct VideoFrameReference {
  int64_t video_time_ns = 0;          ///< One of frame_timestamps_ns().
  std::string_view video_topic = {};  ///< Where the AssetVideo is. By default, on this topic.
  TAILRACE_FIELDS("tailrace.VideoFrameReference", video_time_ns, video_topic);
};

// NOLINTEND(readability-redundant-member-init)

/// When each frame of the first video track is shown, in rising order. Frames that the track's edit
/// list cuts are left out. Fails as `damaged` or `unsupported`.
Result<std::vector<int64_t>> frame_timestamps_ns(const AssetVideo& video);

template <>
struct Encoder<CompressedVideo> : detail::BuiltinEncoder<CompressedVideo> {
  /// Reads only the frame's headers. False for data that is not of its format.
  static bool is_keyframe(const CompressedVideo& frame);
};
template <>
struct Encoder<AssetVideo> : detail::BuiltinEncoder<AssetVideo> {};

}  // namespace tailrace
