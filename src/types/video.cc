#include "tailrace/types/video.h"

#include "types/adapter.h"
#include "types/checks.h"
#include "types/file_formats.h"
#include "types/foxglove.h"
#include "types/keyframes.h"
#include "types/mp4.h"

namespace tailrace {
namespace {

struct WireVideoFrame {
  foxglove::Timestamp timestamp;
  std::string_view frame_id;
  Bytes data;
  std::string_view format;
  TAILRACE_FIELDS("foxglove.CompressedVideo", timestamp, frame_id, data, format);
};

struct WireVideoFile {
  Bytes data;
  std::string_view media_type;
  TAILRACE_FIELDS("tailrace.AssetVideo", data, media_type);
};

struct VideoFormat {
  std::string_view name;
  bool (*is_keyframe)(Bytes);
  bool needs_annex_b;
};

constexpr auto video_formats = std::to_array<VideoFormat>({
    {"h264", detail::is_h264_keyframe, true},
    {"h265", detail::is_h265_keyframe, true},
    {"vp9", detail::is_vp9_keyframe, false},
    {"av1", detail::is_av1_keyframe, false},
});

}  // namespace

namespace detail {

template <>
struct Adapter<CompressedVideo> {
  static constexpr std::string_view name = "CompressedVideo";

  static Status check(const CompressedVideo& frame) {
    const VideoFormat* format = find_named(video_formats, frame.format);
    if (!format) return not_in_table("format", frame.format, video_formats);
    if (frame.data.empty()) return invalid_argument("data is empty");
    if (format->needs_annex_b && !is_annex_b(frame.data)) {
      return invalid_argument("data lacks a start code; ", frame.format,
                              " must be in Annex B form");
    }
    return {};
  }

  static WireVideoFrame to_wire(const CompressedVideo& frame, int64_t time_ns) {
    return {foxglove::timestamp_of(frame, time_ns), frame.frame_id, frame.data, frame.format};
  }
};

template <>
struct Adapter<AssetVideo> {
  static constexpr std::string_view name = "AssetVideo";

  static Status check(const AssetVideo& video) {
    return looks_like_mp4(video.contents) ? Status()
                                          : invalid_argument("contents is not an MP4 file");
  }

  static WireVideoFile to_wire(const AssetVideo& video, int64_t /*time_ns*/) {
    return {video.contents, "video/mp4"};
  }
};

template struct BuiltinEncoder<CompressedVideo>;
template struct BuiltinEncoder<AssetVideo>;

}  // namespace detail

bool Encoder<CompressedVideo>::is_keyframe(const CompressedVideo& frame) {
  const VideoFormat* format = detail::find_named(video_formats, frame.format);
  return format != nullptr && format->is_keyframe(frame.data);
}

Result<std::vector<int64_t>> frame_timestamps_ns(const AssetVideo& video) {
  if (!detail::looks_like_mp4(video.contents)) {
    return unsupported("AssetVideo: contents is not an MP4 file");
  }
  auto times = mp4::presentation_times_ns(video.contents);
  if (!times.ok()) return within("AssetVideo: contents", times.status());
  return times;
}

}  // namespace tailrace
