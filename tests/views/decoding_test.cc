// Other programs' files are decoded in tests/cli. Here is what they never write.

#include <gmock/gmock.h>

#include <cfloat>
#include <cmath>

#include "support/expect.h"
#include "types/mp4.h"
#include "views/distribution.h"
#include "views/model.h"
#include "views/pixels.h"
#include "views/samples.h"

namespace tailrace::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

constexpr size_t room = 1 << 20;

template <typename T>
views::Distribution distribution_of(const std::vector<T>& values) {
  return views::distributions(element_type_of<T>(), std::as_bytes(std::span(values)), 1).front();
}

/// Cuts the file at each length and changes each byte. `decode` returns whether it succeeded.
void expect_damage_is_survived(const std::string& file, const auto& decode) {
  size_t refused = 0;
  for (size_t at = 0; at < file.size(); ++at) {
    const Bytes bytes = to_bytes(file);
    // Of the exact size, so that a sanitizer sees a read past the end.
    if (!decode(std::vector(bytes.begin(), bytes.begin() + at))) ++refused;
    for (const std::byte mask : {std::byte{0x01}, std::byte{0xFF}}) {
      std::vector changed(bytes.begin(), bytes.end());
      changed[at] ^= mask;
      if (!decode(changed)) ++refused;
    }
  }
  EXPECT_TRUE(decode(to_bytes(file)));
  EXPECT_GT(refused, file.size() / 2);
}

TEST(RawImage, RefusesSizesThatItsDataDoesNotHave) {
  const std::vector<std::byte> data(11);
  const auto error = [&](uint32_t width, uint32_t height, const char* encoding, uint32_t step = 0) {
    return views::decode_raw({width, height, encoding, step, false, data}, room).status().message();
  };
  EXPECT_EQ(error(2, 2, "rgb8"), "data has 11 bytes, but 2 by 2 pixels of rgb8 need 12");
  EXPECT_EQ(error(2, 2, "rgb8", 5), "step is 5, but a row has 6 bytes");
  EXPECT_EQ(error(1, 2, "rgb8", 8), "");
  EXPECT_THAT(error(4, 2, "nv12"), HasSubstr("need 12"));
  EXPECT_THAT(error(UINT32_MAX, UINT32_MAX, "64FC512"), HasSubstr("data has 11 bytes"));
  EXPECT_THAT(error(0, 2, "mono8"), HasSubstr("too few"));
  EXPECT_THAT(error(4, 1, "bayer_rggb8"), HasSubstr("too few"));
  EXPECT_THAT(error(3, 1, "uyvy"), HasSubstr("in pairs"));
  EXPECT_THAT(error(2, 3, "nv12"), HasSubstr("in pairs"));
  for (const char* name : {"", "8", "rgb9", "8UC0", "8UC513", "bayer_rrrr8"}) {
    EXPECT_THAT(error(1, 1, name), HasSubstr("is not known"));
  }
}

TEST(CompressedImage, TakesExactlyItsRoom) {
  const std::string file = png_of(1);
  EXPECT_TRUE(ok(views::decode_compressed(to_bytes(file), "", 768)));
  EXPECT_EQ(views::decode_compressed(to_bytes(file), "", 767).status().message(),
            "an image of 16 by 16 pixels would take 768 bytes, but the memory limit leaves room "
            "for 767");
}

TEST(CompressedImage, SurvivesDamage) {
  expect_damage_is_survived(
      png_of(1), [](Bytes file) { return views::decode_compressed(file, "", room).ok(); });
}

TEST(Distribution, IntegerBinsSpanAsManyValuesEach) {
  const views::Distribution found = distribution_of<int16_t>({-300, -299, -298, -297, 300});
  EXPECT_EQ(found.bin_width, 3);
  ASSERT_EQ(found.histogram.size(), 201U);
  EXPECT_THAT((std::array{found.histogram[0], found.histogram[1], found.histogram[200]}),
              ElementsAre(3, 1, 1));
}

TEST(Distribution, TakesExtremes) {
  const views::Distribution wide = distribution_of<double>({DBL_MAX, DBL_MAX, -DBL_MAX, NAN});
  EXPECT_DOUBLE_EQ(wide.mean, DBL_MAX / 3);
  EXPECT_EQ(wide.histogram.front(), 1U);
  EXPECT_EQ(wide.histogram.back(), 2U);
  EXPECT_THAT(distribution_of<double>({0, DBL_TRUE_MIN}).histogram, ElementsAre(2));
  EXPECT_THAT(distribution_of<float>({4, 4}).histogram, ElementsAre(2));
  EXPECT_EQ(distribution_of<int64_t>({INT64_MIN, INT64_MAX}).histogram.size(), views::max_bins);
}

TEST(Mesh, LeavesOutWhatIsNotFinite) {
  views::Mesh mesh{.positions = {{0, 0, 0}, {2, 0, 0}, {0, 3, 0}, {NAN, 9, 9}},
                   .indices = {0, 1, 2, 0, 1, 3}};
  ASSERT_TRUE(ok(views::complete(mesh)));
  EXPECT_THAT(mesh.bounds, testing::Optional(FieldsAre(FieldsAre(0, 0, 0), FieldsAre(2, 3, 0))));
  EXPECT_THAT(mesh.normals[0], FieldsAre(0, 0, 1));
  EXPECT_THAT(mesh.normals[3], FieldsAre(0, 0, 0));
}

TEST(Model, RefusesAnObjOfTooManyCorners) {
  std::string file = obj_of(1) + "f";
  for (int i = 0; i < 20'000; ++i) file += " 1 2 3";
  EXPECT_THAT(views::import_model(to_bytes(file), "", room).status().message(),
              HasSubstr("the memory limit leaves room"));
}

TEST(Model, SurvivesDamage) {
  const std::string gltf = R"({"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0]}],
"nodes":[{"children":[1],"scale":[1,2,3]},{"mesh":0}],"materials":[{}],
"meshes":[{"primitives":[{"attributes":{"POSITION":0,"NORMAL":0,"COLOR_0":0},"indices":1,"material":0,
"mode":4}]}],"accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3","sparse":
{"count":1,"indices":{"bufferView":0,"componentType":5121},"values":{"bufferView":0}}},
{"bufferView":0,"componentType":5121,"count":3,"type":"SCALAR"}],
"bufferViews":[{"buffer":0,"byteLength":36}],"buffers":[{"byteLength":36,
"uri":"data:application/octet-stream;base64,AAECAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]})";
  for (const std::string& file : {gltf, obj_of(1)}) {
    expect_damage_is_survived(
        file, [](Bytes bytes) { return views::import_model(bytes, "", room).ok(); });
  }
}

TEST(Mp4Index, ReadsWideOffsetsAndRepeatedFrames) {
  Movie movie = movie_of(10);
  movie.edits = words({0, 2, 20, 20, 0x1'0000, 10, 20, 0x1'0000});
  const auto index = mp4::read_index(to_bytes(movie.file()), 4);
  ASSERT_TRUE(ok(index));
  EXPECT_THAT(index->codec, FieldsAre("avc1.64001f", testing::SizeIs(4), 640, 480));
  EXPECT_THAT(index->samples, ElementsAre(FieldsAre(100, 5, true), FieldsAre(105, 6, false),
                                          FieldsAre(111, 7, false), FieldsAre(200, 8, true)));
  EXPECT_THAT(index->frames,
              ElementsAre(FieldsAre(0, 2), FieldsAre(10'000'000, 3), FieldsAre(20'000'000, 2)));
  EXPECT_THAT(mp4::read_index(to_bytes(movie.file()), 3).status().message(),
              HasSubstr("more than the 3 frames"));
}

TEST(Mp4Index, NeverPointsOutsideTheFile) {
  expect_damage_is_survived(movie_of(10).file(), [](Bytes file) {
    const auto index = mp4::read_index(file, 1000);
    if (!index.ok()) return false;
    for (const mp4::Sample& sample : index->samples)
      EXPECT_LE(sample.offset + sample.size, file.size());
    for (const mp4::Frame& frame : index->frames) EXPECT_LT(frame.sample, index->samples.size());
    return true;
  });
}

}  // namespace
}  // namespace tailrace::test
