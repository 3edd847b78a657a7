#pragma once

#include <array>
#include <string_view>

#include "tailrace/types.h"

namespace tailrace::test {

/// Calls `use` with a name and a valid message, for each built-in type. Allocates nothing.
void for_each_sample(const auto& use) {
  using namespace std::string_view_literals;
  const std::array<Float3, 3> positions = {{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}};
  const std::array<Color, 3> colors = {{{255, 0, 0}, {0, 255, 0}, {0, 0, 255, 51}}};
  const std::array<uint32_t, 6> indices = {0, 1, 2, 2, 1, 0};
  const std::array<double, 9> numbers = {0, 1, 2, 3, 4, 5, 6, 7, 8};
  const std::array<Quaternion, 1> half_turn = {{{0, 0, 1, 0}}};
  const std::array<uint64_t, 2> shape = {3, 2};
  const std::array dimension_names = {"row"sv, "column"sv};
  const Pose pose = {.position = {1, 0, 0}};

  use("Scalar", Scalars{0});
  use("Scalars", Scalars{.values = std::span(numbers).first(3)});
  use("TextLog", TextLog{"low", LogLevel::warning, "battery", "power.cc", 12});
  use("Tensor", Tensor{shape, dimension_names, ElementType::uint32, bytes_of(indices)});
  use("Image", Image{.width = 2,
                     .height = 1,
                     .encoding = "rgb8",
                     .data = bytes_of("abcdef"sv),
                     .frame_id = "camera"});
  use("EncodedImage", EncodedImage{.contents = bytes_of("\xFF\xD8\xFF"sv), .frame_id = "camera"});
  use("Pinhole", Pinhole{.width = 640, .height = 480, .fx = 500, .frame_id = "camera"});
  use("Transform3D", Transform3D{"map", "base", {1, 2, 3}, half_turn[0], 7'000'000'008});
  use("Points3D", Points3D{positions, colors, pose, "lidar"});
  use("GpsFix", GpsFix{48, 11, 520, numbers, 0.0, Vector3{1, 0, 0}, colors[0], "antenna"});
  use("Lines", Lines{.positions = positions,
                     .type = LineType::list,
                     .indices = indices,
                     .colors = colors,
                     .thickness = 2,
                     .thickness_in_pixels = true,
                     .id = "path",
                     .frame_id = "map",
                     .lifetime_ns = 1'500'000'000});
  use("Boxes", Boxes{.centers = std::span(positions).first(2),
                     .sizes = std::span(positions).last(1),
                     .rotations = half_turn,
                     .colors = std::span(colors).first(2),
                     .id = "cars"});
  use("Mesh3D", Mesh3D{.positions = positions,
                       .indices = indices,
                       .colors = std::span(colors).first(1),
                       .pose = pose,
                       .id = "floor"});
  use("Asset3D", Asset3D{.contents = bytes_of("glTF"sv), .color = colors[1], .id = "body"});
  use("CompressedVideo", CompressedVideo{bytes_of("\0\0\1\x65"sv), "h264", "camera"});
  use("AssetVideo", AssetVideo{bytes_of("\0\0\0\10ftyp"sv)});
  use("VideoFrameReference", VideoFrameReference{.video_time_ns = 0, .video_topic = "/film"});
}

}  // namespace tailrace::test
