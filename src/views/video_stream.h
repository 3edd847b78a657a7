#pragma once

#include "views/message.h"
#include "views/room.h"

namespace tailrace::views {

/// A search for a keyframe gives up this many frames back.
inline constexpr size_t max_run_frames = 10'000;

/// The frames of a CompressedVideo topic that a decoder needs to show one of them. It names them
/// and does not hold them, since the run of each later frame would hold them again.
struct VideoRun {
  std::optional<Time> time;  ///< Of the frame to show. Nothing if it is static.
  std::string frame_id;
  std::string format;
  std::string_view field;  ///< That holds each frame's data. A literal.
  /// Ascending, from the last keyframe to the frame to show. Empty if there is no such keyframe.
  std::vector<store::Rank> frames;

  size_t bytes() const { return sizeof *this + heap_bytes(frame_id, format, frames); }
};

View<VideoRun> video_run(cache::Scope& scope, const MessageQuery& query);

struct VideoFrames {
  bool starts_with_keyframe = false;
  std::vector<Time> times;  ///< 0 for a static frame.
  std::vector<uint32_t> sizes;
  std::string data;  ///< End to end.
};

/// Copies the frames of a run that came from this scope and query. A decoder that has had those up
/// to the time `after` gets only the rest, if the run has a frame of that time.
Result<VideoFrames> read_frames(cache::Scope& scope, const MessageQuery& query, const VideoRun& run,
                                std::optional<Time> after);

}  // namespace tailrace::views
