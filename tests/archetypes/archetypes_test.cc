#include "archetypes/archetypes.h"

#include <arrow/type.h>
#include <gmock/gmock.h>

#include <cmath>

#include "support/rerun_files.h"

namespace tailrace::test {
namespace {

using archetypes::Kind;
using columns::Cell;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

std::vector<double> numbers(const Cell& parent, std::string_view letters) {
  std::vector<double> found;
  for (const char letter : letters) found.push_back(parent[{&letter, 1}].number().value_or(NAN));
  return found;
}

auto is_near(const std::vector<double>& expected) { return Pointwise(DoubleNear(1e-6), expected); }

template <typename T>
std::vector<T> values_in(const Cell& blob) {
  std::vector<T> values(blob.bytes().size() / sizeof(T));
  for (size_t i = 0; i < values.size(); ++i) values[i] = load<T>(&blob.bytes()[i * sizeof(T)]);
  return values;
}

Cell only_primitive(const store::Latest& scene, std::string_view kind) {
  return scene["entities"].items().at(0)[kind].items().at(0);
}

class Archetypes : public testing::TestWithParam<const char*> {
 protected:
  Archetypes() { EXPECT_TRUE(ok(reading.poll())); }

  store::Latest state(std::string_view topic, Time frame = max_time) const {
    const auto found = store::latest_at(*reading.stores.snapshots().at(0), {topic, "frame", frame});
    EXPECT_TRUE(ok(found));
    return found->value_or(store::Latest());
  }

  store::Latest as(Kind kind, std::string_view topic, Time frame = max_time) const {
    const Result<store::Latest> converted = archetypes::convert(state(topic, frame), kind);
    EXPECT_TRUE(ok(converted));
    return converted.ok() ? *converted : store::Latest();
  }

  Reading reading{rerun_fixture(GetParam())};
};

INSTANTIATE_TEST_SUITE_P(Versions, Archetypes, rerun_versions());

TEST_P(Archetypes, FieldsTellTheKinds) {
  const auto field = [](const char* name) { return arrow::field(name, arrow::null()); };
  EXPECT_THAT(archetypes::kinds_of({field("Asset3D:blob"), field("Transform3D:translation"),
                                    field("Transform3D:quaternion"), field("data")}),
              ElementsAre(Kind::transform, Kind::asset));
  EXPECT_EQ(as(Kind::image, "/speed")["value"].number(), 13.5) << "comes back as it is";
}

TEST_P(Archetypes, Text) {
  const store::Latest line = as(Kind::text, "/log");
  EXPECT_EQ(line["message"].text(), "low battery");
  EXPECT_EQ(line["level"].text(), "WARNING");
  EXPECT_EQ(line.time, 7);
}

TEST_P(Archetypes, Images) {
  const store::Latest image = as(Kind::image, "/shapes/image");
  EXPECT_EQ(image["encoding"].text(), "rgb8");
  EXPECT_EQ(image["width"].integer(), 3);
  EXPECT_EQ(image["height"].integer(), 2);
  EXPECT_EQ(image["frame_id"].text(), "tf#/shapes/image");
  const store::Latest depth = as(Kind::image, "/shapes/depth");
  EXPECT_EQ(depth["encoding"].text(), "16UC1");
  EXPECT_THAT(values_in<uint16_t>(depth["data"]), ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_EQ(as(Kind::image, "/shapes/png")["format"].text(), "png");
}

TEST_P(Archetypes, AnImageThatDoesNotFitItsFormatIsRefused) {
  store::Latest image = state("/shapes/image");
  image.values.at(0) = {"Image:buffer", columns::make_blob(to_bytes("abc"))};
  EXPECT_EQ(archetypes::convert(image, Kind::image).status().message(),
            "Image: data has 3 bytes, but 3 by 2 pixels of rgb8 need 18");
}

TEST_P(Archetypes, Tensors) {
  const store::Latest tensor = as(Kind::tensor, "/shapes/tensor");
  EXPECT_EQ(tensor["shape"].text(), "[2,3]");
  EXPECT_EQ(tensor["dimension_names"].text(), R"(["y","x"])");
  EXPECT_EQ(tensor["element_type"].text(), "int16");
  EXPECT_THAT(values_in<int16_t>(tensor["data"]), ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_THAT(values_in<float>(as(Kind::tensor, "/shapes/halves")["data"]), ElementsAre(0.5, -2));
}

TEST_P(Archetypes, Camera) {
  const store::Latest camera = as(Kind::camera, "/shapes/camera");
  EXPECT_EQ(camera["K"].text(), "[500,0,320,0,510,240,0,0,1]");
  EXPECT_EQ(camera["width"].integer(), 640);
}

TEST_P(Archetypes, Transforms) {
  const double half = std::sqrt(0.5);
  const store::Latest hand = as(Kind::transform, "/shapes/arm/hand");
  EXPECT_EQ(hand["parent_frame_id"].text(), "tf#/shapes/arm");
  EXPECT_EQ(hand["child_frame_id"].text(), "tf#/shapes/arm/hand");
  EXPECT_THAT(numbers(hand["translation"], "xyz"), is_near({1, 2, 3}));
  EXPECT_THAT(numbers(hand["rotation"], "xyzw"), is_near({0, 0, half, half}));
  const store::Latest inverted = as(Kind::transform, "/shapes/arm/back");
  EXPECT_THAT(numbers(inverted["translation"], "xyz"), is_near({0, 1, 0}));
  EXPECT_THAT(numbers(inverted["rotation"], "xyzw"), is_near({0, 0, -half, half}));
}

TEST_P(Archetypes, PointsTakeEachComponentFromItsOwnRow) {
  const store::Latest cloud = as(Kind::points, "/world/a", 3);
  ASSERT_EQ(cloud["point_stride"].integer(), 16);
  EXPECT_THAT(values_in<float>(cloud["data"]),
              ElementsAre(1, 2, 3, testing::_, 4, 5, 6, testing::_));
  EXPECT_EQ(values_in<uint32_t>(cloud["data"]).at(7), 0xFF00FF00) << "opaque green";
}

TEST_P(Archetypes, Scenes) {
  const store::Latest lines = as(Kind::lines, "/shapes/lines");
  EXPECT_EQ(only_primitive(lines, "lines")["indices"].text(), "[0,1,2,3]");
  EXPECT_EQ(only_primitive(lines, "lines")["type"].text(), "LINE_LIST");
  EXPECT_EQ(only_primitive(lines, "lines")["thickness"].number(), 0.5);

  const store::Latest boxes = as(Kind::boxes, "/shapes/boxes");
  const Cell second = boxes["entities"].items().at(0)["cubes"].items().at(1);
  EXPECT_THAT(numbers(second["size"], "xyz"), is_near({2, 4, 6}));
  EXPECT_THAT(numbers(second["pose"]["position"], "xyz"), is_near({2, 0, 0}));
  EXPECT_THAT(numbers(second["color"], "rgba"), is_near({0, 0, 1, 1}));

  EXPECT_EQ(only_primitive(as(Kind::mesh, "/shapes/mesh"), "triangles")["indices"].text(),
            "[2,1,0]");
  EXPECT_EQ(only_primitive(as(Kind::asset, "/shapes/asset"), "models")["media_type"].text(),
            "model/obj");
}

TEST_P(Archetypes, Video) {
  EXPECT_EQ(to_text(as(Kind::video_asset, "/shapes/video")["data"].bytes()).substr(4, 4), "ftyp");
  const store::Latest reference = as(Kind::video_reference, "/shapes/video/frame");
  EXPECT_EQ(reference["video_time_ns"].integer(), 40);
  EXPECT_EQ(reference["video_topic"].text(), "/video");
  if (GetParam() == std::string("0.23.4")) return;  // It has no VideoStream.
  const store::Latest frame = as(Kind::video_stream, "/shapes/stream");
  EXPECT_EQ(frame["format"].text(), "h264");
  EXPECT_EQ(frame["data"].bytes().size(), 5);
}

}  // namespace
}  // namespace tailrace::test
