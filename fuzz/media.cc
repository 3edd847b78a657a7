// An input is a file's content.

#include "target.h"
#include "types/keyframes.h"
#include "types/mp4.h"
#include "views/gltf.h"
#include "views/robot/urdf.h"

namespace tailrace::fuzz {
namespace {
// NOLINTBEGIN(bugprone-throwing-static-initialization): the targets register themselves

void read_as_frame(Bytes frame) {
  for (const auto is_keyframe : {detail::is_h264_keyframe, detail::is_h265_keyframe,
                                 detail::is_vp9_keyframe, detail::is_av1_keyframe}) {
    is_keyframe(frame);
  }
}

const Target mp4("mp4", [](Bytes file) {
  read_as_frame(file);
  std::ignore = mp4::presentation_times_ns(file);
  const auto index = mp4::read_index(file, /*max_frames=*/10'000);
  if (!index.ok()) return false;
  for (const mp4::Sample& sample : index->samples) {
    require(sample.offset <= file.size() && sample.size <= file.size() - sample.offset,
            "a sample lies within the file");
  }
  for (const mp4::Frame& frame : index->frames)
    require(frame.sample < index->samples.size(), "a frame shows a sample");
  return true;
});

const Target gltf("gltf", [](Bytes file) {
  constexpr size_t room = 4 << 20;
  views::GltfTextures textures;
  std::ignore = views::reduce_gltf(file, room, &textures);
  return views::reduce_gltf(file, room).ok();
});

const Target urdf("urdf", [](Bytes file) {
  const auto robot = views::robot::parse_urdf(to_text(file));
  if (!robot.ok()) return false;
  for (const views::robot::Joint& joint : robot->joints) joint.pose_at(0.5);
  return true;
});

// NOLINTEND(bugprone-throwing-static-initialization)
}  // namespace
}  // namespace tailrace::fuzz
