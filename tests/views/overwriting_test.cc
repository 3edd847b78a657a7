// A static value that is replaced again and again leaves only the last, in the store and the cache.

#include <numeric>

#include "views/image.h"
#include "views/live_engine.h"
#include "views/samples.h"
#include "views/tensor.h"
#include "views/video_asset.h"

namespace tailrace::test {
namespace {

using testing::ElementsAre;
using testing::Pair;

class Overwriting : public LiveEngine {
 protected:
  // A thousand large meshes take many minutes under the sanitizers.
  static constexpr int count = __has_feature(address_sanitizer) ? 30 : 1000;

  /// `make` gives the message that holds a number, and `read` the number that the cache shows.
  /// `views` are all that it uses, of which the first holds at least `answer_bytes`.
  void expect_only_the_last(const auto& make, const auto& read,
                            const std::vector<std::string>& views, size_t answer_bytes) {
    Statistics first;
    for (int number = 1; number <= count; ++number) {
      log(make(number), {.is_static = true});
      ASSERT_EQ(engine.statistics().memory.answers, 0U) << "the old answer must go at once";
      ASSERT_EQ(read(), number);
      if (number == 1) first = engine.statistics();
    }
    ASSERT_EQ(read(), count);

    const Statistics last = engine.statistics();
    const TopicSummary stored = engine.recordings().at(0).topics.at("/t");
    EXPECT_EQ(stored.rows(), 1U);
    EXPECT_EQ(stored.chunks, 1U);
    // A longer number may take a few more bytes, but far fewer than a second value.
    EXPECT_LE(last.memory.live, first.memory.live + 64);
    EXPECT_LE(last.memory.loaded, first.memory.loaded + 64);
    EXPECT_EQ(last.memory.answers, first.memory.answers);
    EXPECT_EQ(last.resolvers.size(), views.size());
    for (const std::string& view : views) expect_one_entry(view, first.resolvers.at(view).bytes);
    EXPECT_GE(cached(views.front()).bytes, answer_bytes);
    EXPECT_LE(cached(views.front()).bytes, answer_bytes + 2048);
  }

  void expect_one_entry(const std::string& view, size_t bytes) const {
    SCOPED_TRACE(view);
    const CacheStatistics found = cached(view);
    EXPECT_EQ(found.entries, 1U);
    EXPECT_EQ(found.bytes, bytes);
    EXPECT_EQ(found.misses, uint64_t{count});
    EXPECT_THAT(found.evictions, ElementsAre(Pair("overwritten", count - 1)));
  }

  int greatest_x() {
    const auto entity = *(*meshes_at(max_time)).at(0).content;
    return static_cast<int>(entity->meshes.at(0).bounds.value_or(views::Bounds()).greatest.x);
  }

  std::string file;
};

TEST_F(Overwriting, EncodedImage) {
  const auto make = [&](int number) { return EncodedImage{bytes_of(file = png_of(number))}; };
  const auto read = [&] {
    const auto image = *ask(views::image, max_time);
    const int number = __builtin_bswap16(load<uint16_t>(image->pixels.data.data()));
    EXPECT_EQ(number_in(**ask(views::image_statistics, max_time)), number);
    return number;
  };
  expect_only_the_last(make, read, {"image", "image_statistics"}, 768);
}

TEST_F(Overwriting, Mesh3D) {
  constexpr size_t vertices = 100'000;
  std::vector<Float3> positions(vertices);
  for (size_t i = 0; i < vertices; ++i) {
    positions[i] = {-1, static_cast<float>(i), static_cast<float>(i % 2 + 1)};
  }
  std::vector<uint32_t> indices(vertices / 3 * 3);
  std::iota(indices.begin(), indices.end(), 1);
  const auto make = [&](int number) {
    positions.back().x = static_cast<float>(number);
    return Mesh3D{positions, indices};
  };
  expect_only_the_last(
      make, [&] { return greatest_x(); }, {"mesh", "mesh_listing"},
      vertices * views::Mesh::vertex_bytes + indices.size() * sizeof(uint32_t));
}

TEST_F(Overwriting, Asset3D) {
  const auto make = [&](int number) { return Asset3D{bytes_of(file = obj_of(number))}; };
  expect_only_the_last(
      make, [&] { return greatest_x(); }, {"mesh", "mesh_listing"}, 3 * views::Mesh::vertex_bytes);
}

TEST_F(Overwriting, Tensor) {
  const std::array<uint64_t, 3> shape = {4, 32, 32};
  std::vector<float> values(size_t{4} * 32 * 32);
  const auto make = [&](int number) {
    values.front() = static_cast<float>(number);
    return Tensor{.shape = shape, .data = std::as_bytes(std::span(values))};
  };
  const auto read = [&] {
    const auto first =
        load<float>((*ask(views::tensor_slice, max_time, views::SliceChoice()))->data.data());
    EXPECT_EQ((*ask(views::tensor_statistics, max_time))->channels.at(0).greatest, first);
    return static_cast<int>(first);
  };
  expect_only_the_last(make, read, {"tensor_slice", "tensor_statistics"}, sizeof(float) * 32 * 32);
}

TEST_F(Overwriting, AssetVideo) {
  const auto make = [&](int number) {
    return AssetVideo{bytes_of(file = movie_of(number).file())};
  };
  const auto read = [&] {
    const auto video = ask(views::video_file, max_time);
    EXPECT_EQ(to_text((*video)["data"].bytes()), file);
    return (*ask(views::video_index, max_time))->mp4.frames.at(1).time_ns / 1'000'000;
  };
  expect_only_the_last(make, read, {"video_index"}, 4 * sizeof(mp4::Sample));
}

}  // namespace
}  // namespace tailrace::test
