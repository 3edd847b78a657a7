// The values of each type are compared with Foxglove's own reading in interop/test_types.py.

#include <gmock/gmock.h>

#include <cmath>

#include "support/type_samples.h"
#include "types/harness.h"

namespace tailrace::test {
namespace {

using namespace std::string_view_literals;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr std::array<std::byte, 64> zeros = {};
constexpr std::array<Float3, 3> three_positions = {};
constexpr std::array<Color, 2> two_colors = {};

std::span<const std::byte> bytes(size_t count) { return std::span(zeros).first(count); }

TEST(BuiltinTypes, AreReadByLibprotobuf) {
  for_each_sample([](std::string_view name, const auto& message) {
    EXPECT_THAT(read_back(message), testing::ContainsRegex("^[a-z_]+(:| \\{) ")) << name;
  });
  EXPECT_EQ(read_back(Scalars{24.1}), "value: 24.1");
}

TEST(BuiltinTypes, AreStampedWithTheLogTimeOrTheirOwn) {
  EXPECT_THAT(read_back(TextLog{}, 2'000'000'003), StartsWith("timestamp { seconds: 2 nanos: 3 }"));
  EXPECT_THAT(read_back(TextLog{.timestamp_ns = 0}, 5), StartsWith("timestamp { }"));
  EXPECT_THAT(read_back(TextLog{}, -1), StartsWith("timestamp { seconds: -1 nanos: 999999999 }"));
}

TEST(BuiltinTypes, HaveKeys) {
  EXPECT_EQ(Encoder<Transform3D>::key({"map", "base"}), "base");
  EXPECT_EQ(Encoder<Boxes>::key({.id = "cars"}), "cars");
}

TEST(Images, MustFitTheirData) {
  EXPECT_EQ(refusal(Image{2, 2, "rgb8", bytes(11)}),
            "Image: data has 11 bytes, but 2 by 2 pixels of rgb8 need 12");
  EXPECT_EQ(refusal(Image{2, 2, "rgb8", bytes(16), 8}), "");
  EXPECT_EQ(refusal(Image{2, 2, "rgb8", bytes(10), 5}), "Image: step is 5, but a row has 6 bytes");
  EXPECT_EQ(refusal(Image{4, 2, "nv12", bytes(12)}), "");
  EXPECT_EQ(refusal(Image{4, 3, "nv12", bytes(18)}), "Image: height must be even for nv12, not 3");
  EXPECT_EQ(refusal(Image{3, 1, "yuyv", bytes(6)}), "Image: width must be even for yuyv, not 3");
  EXPECT_THAT(refusal(Image{1U << 31, 1U << 31, "rgba8"}), HasSubstr("width is too large"));
  EXPECT_THAT(refusal(Image{0, 2, "rgb8"}), HasSubstr("width and height must be positive"));
  EXPECT_THAT(refusal(Image{1, 1, "rgb\n"}), StartsWith(R"(Image: encoding is "rgb\)"));
}

TEST(EncodedImages, HaveTheirFormatDetected) {
  const auto read = [](std::string_view file) { return read_back(EncodedImage{bytes_of(file)}); };
  EXPECT_THAT(read("\xFF\xD8\xFF\xE0"), HasSubstr(R"(format: "jpeg")"));
  EXPECT_THAT(read("\x89PNG\r\n\x1A\n"), HasSubstr(R"(format: "png")"));
  EXPECT_THAT(read("RIFF1234WEBP"), HasSubstr(R"(format: "webp")"));
  EXPECT_THAT(read("\0\0\0\24ftypmif1\0\0\0\0avif"sv), HasSubstr(R"(format: "avif")"));
  EXPECT_EQ(refusal(EncodedImage{bytes_of("RIFF"sv)}),
            "EncodedImage: contents is not JPEG, PNG, WebP or AVIF");
  EXPECT_EQ(refusal(EncodedImage{bytes(1), "gif"}),
            R"(EncodedImage: format is "gif", not one of jpeg, png, webp, avif)");
}

TEST(Assets, HaveTheirMediaTypeDetected) {
  const auto read = [](std::string_view file) { return read_back(Asset3D{bytes_of(file)}); };
  std::string binary_stl(84 + 50, '\0');
  binary_stl[80] = 1;
  EXPECT_THAT(read("glTF\2"), HasSubstr("model/gltf-binary"));
  EXPECT_THAT(read("\xEF\xBB\xBF\n{\"asset\":{}}"), HasSubstr("model/gltf+json"));
  EXPECT_THAT(read("# A cube\r\n\r\nv 0 0 0"), HasSubstr("model/obj"));
  EXPECT_THAT(read("solid cube\n"), HasSubstr("model/stl"));
  EXPECT_THAT(read(binary_stl), HasSubstr("model/stl"));
  EXPECT_THAT(refusal(Asset3D{bytes_of("# only a comment"sv)}), HasSubstr("give its media_type"));
  EXPECT_THAT(refusal(Asset3D{bytes(1), "model/fbx"}), HasSubstr(R"(media_type is "model/fbx")"));
}

TEST(Points, HaveColoursOnlyIfGiven) {
  const std::string plain = read_back(Points3D{three_positions});
  EXPECT_THAT(plain, testing::AllOf(HasSubstr("point_stride: 12"), Not(HasSubstr("red"))));
  const std::array<Color, 1> color = {{{'R', 'G', 'B', 'A'}}};
  EXPECT_THAT(read_back(Points3D{three_positions, color}), testing::ContainsRegex("(RGBA.*){3}"));
}

TEST(Shapes, MustAgreeWithTheirPositions) {
  const std::array<uint32_t, 3> indices = {0, 3, 1};
  EXPECT_EQ(refusal(Points3D{three_positions, two_colors}),
            "Points3D: colors has 2 values for 3 positions; give one for all, or one for each");
  EXPECT_EQ(refusal(Mesh3D{three_positions, indices}),
            "Mesh3D: indices[1] is 3, out of range for 3 positions");
  EXPECT_EQ(refusal(Mesh3D{three_positions, std::span(indices).first(1)}),
            "Mesh3D: indices has 1 value, which is not a multiple of 3");
  EXPECT_EQ(refusal(Lines{three_positions, LineType::list}),
            "Lines: positions has 3 values, which is not a multiple of 2");
  EXPECT_THAT(refusal(Lines{.positions = three_positions, .colors = two_colors}),
              StartsWith("Lines: colors has 2 values"));
  EXPECT_EQ(refusal(Boxes{three_positions}), "Boxes: sizes is empty");
  EXPECT_THAT(refusal(Boxes{three_positions, std::span(three_positions).first(2)}),
              StartsWith("Boxes: sizes has 2 values for 3 centers"));
  EXPECT_EQ(refusal(Boxes{.lifetime_ns = -1}), "Boxes: lifetime_ns is negative");
  EXPECT_EQ(refusal(Boxes{}), "");
}

TEST(Tensors, MustFitTheirData) {
  const std::array<uint64_t, 2> shape = {2, 3};
  const std::array<uint64_t, 2> huge = {uint64_t{1} << 32, uint64_t{1} << 32};
  const std::array names = {"row"sv};
  EXPECT_EQ(refusal(Tensor{shape, {}, ElementType::float16, bytes(12)}), "");
  EXPECT_EQ(refusal(Tensor{.data = bytes(4)}), "");
  EXPECT_EQ(refusal(Tensor{.shape = shape, .data = bytes(12)}),
            "Tensor: data has 12 bytes, but shape and element_type need 24");
  EXPECT_EQ(refusal(Tensor{shape, names}),
            "Tensor: dimension_names has 1 name for a shape of 2 dimensions");
  EXPECT_EQ(refusal(Tensor{huge}), "Tensor: shape has more elements than memory can hold");
}

TEST(BuiltinTypes, RefuseOtherNonsense) {
  const std::array<double, 2> two = {};
  EXPECT_EQ(refusal(Transform3D{"map"}), "Transform3D: child_frame_id is empty");
  EXPECT_THAT(refusal(Transform3D{"map", "map"}), HasSubstr(R"(are both "map")"));
  EXPECT_EQ(refusal(Transform3D{"a", "b", {NAN}}), "Transform3D: translation is not finite");
  EXPECT_THAT(refusal(Transform3D{"a", "b", {}, {.w = 0}}), HasSubstr("rotation is a quaternion"));
  EXPECT_EQ(refusal(GpsFix{91}), "GpsFix: latitude is 91, outside -90 to 90");
  EXPECT_EQ(refusal(GpsFix{NAN, NAN}), "");
  EXPECT_EQ(refusal(GpsFix{.position_covariance = two}),
            "GpsFix: position_covariance has 2 values, not 9");
  EXPECT_THAT(refusal(Pinhole{640, 480}), HasSubstr("fx and fy must be positive"));
  EXPECT_EQ(refusal(Pinhole{.width = 1, .height = 1, .fx = 1, .distortion = two}),
            "Pinhole: distortion has 2 coefficients, but plumb_bob takes 5");
  EXPECT_EQ(refusal(CompressedVideo{bytes(1), "vp8"}),
            R"(CompressedVideo: format is "vp8", not one of h264, h265, vp9, av1)");
  EXPECT_THAT(refusal(CompressedVideo{bytes_of("\0\0\0\2\x65\x88"sv), "h264"}),
              HasSubstr("Annex B"));
  EXPECT_EQ(refusal(AssetVideo{bytes(16)}), "AssetVideo: contents is not an MP4 file");
}

}  // namespace
}  // namespace tailrace::test
