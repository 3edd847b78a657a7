#include "archetypes/archetypes.h"

#include <arrow/type.h>
#include <gmock/gmock.h>

#include "support/rerun_files.h"

namespace tailrace::test {
namespace {

using archetypes::Kind;
using columns::Cell;
using testing::ElementsAre;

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

TEST_P(Archetypes, AnotherKindComesBackAsItIs) {
  EXPECT_EQ(as(Kind::image, "/speed")["value"].number(), 13.5);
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

TEST_P(Archetypes, Scenes) {
  EXPECT_EQ(only_primitive(as(Kind::mesh, "/shapes/mesh"), "triangles")["indices"].text(),
            "[2,1,0]");
  EXPECT_EQ(only_primitive(as(Kind::asset, "/shapes/asset"), "models")["media_type"].text(),
            "model/obj");
}

TEST_P(Archetypes, Video) {
  EXPECT_EQ(to_text(as(Kind::video_asset, "/shapes/video")["data"].bytes()).substr(4, 4), "ftyp");
  if (GetParam() == std::string("0.23.4")) return;  // It has no VideoStream.
  const store::Latest frame = as(Kind::video_stream, "/shapes/stream");
  EXPECT_EQ(frame["format"].text(), "h264");
  EXPECT_EQ(frame["data"].bytes().size(), 5);
}

}  // namespace
}  // namespace tailrace::test
