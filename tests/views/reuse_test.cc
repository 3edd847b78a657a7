// What the views compute again, and what they do not.

#include "views/image.h"
#include "views/live_engine.h"
#include "views/samples.h"
#include "views/video_stream.h"

namespace tailrace::test {
namespace {

Result<views::VideoFrames> frames_up_to(cache::Scope& scope, const views::MessageQuery& query) {
  TR_ASSIGN(const auto run, views::video_run(scope, query));
  return run ? views::read_frames(scope, query, *run, std::nullopt) : views::VideoFrames();
}

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Reuse : public LiveEngine {
 protected:
  void log_image(int number, Time time) {
    log(EncodedImage{bytes_of(png_of(number))}, {.time_ns = time});
  }
  double statistics_at(Time time) { return number_in(**ask(views::image_statistics, time)); }

  void log_frame(bool is_keyframe, Time time) {
    const std::string frame = concat(is_keyframe ? '\x80' : '\x84', time);
    log(CompressedVideo{bytes_of(frame), "vp9"}, {.time_ns = time});
  }
  std::vector<Time> frames_at(Time time) { return ask(frames_up_to, time)->times; }
};

TEST_F(Reuse, ScrubbingBetweenTwoImagesDecodesEachOnce) {
  log_image(1, 100);
  log_image(2, 200);
  for (Time step = 0; step < 50; ++step) {
    EXPECT_EQ((*ask(views::image, 100 + step))->time, 100);
    EXPECT_EQ((*ask(views::image, 299 - step))->time, 200);
    EXPECT_EQ(statistics_at(199 - step), 1);
    EXPECT_EQ(statistics_at(200 + step), 2);
  }
  EXPECT_EQ(cached("image").misses, 2U);
  EXPECT_EQ(cached("image_statistics").misses, 2U);
}

TEST_F(Reuse, StatisticsShareTheImageAndOutlastNewOnes) {
  log_image(1, 100);
  EXPECT_EQ(statistics_at(max_time), 1);
  log_image(2, 200);
  EXPECT_EQ(statistics_at(150), 1);
  EXPECT_EQ((*ask(views::image, 150))->time, 100);
  EXPECT_EQ(cached("image").misses, 1U);
  EXPECT_EQ(cached("image_statistics").misses, 1U);

  log_image(3, 100);
  EXPECT_EQ(cached("image").entries + cached("image_statistics").entries, 0U);
  EXPECT_EQ(statistics_at(150), 3);
}

TEST_F(Reuse, AnImageLargerThanTheCacheIsRefused) {
  const std::vector<uint8_t> black(size_t{12'000} * 12'000);
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = 12'000,
                  .height = 12'000,
                  .flags = PNG_IMAGE_FLAG_FAST};
  std::string file(2 << 20, '\0');
  size_t size = file.size();
  ASSERT_NE(png_image_write_to_memory(&image, file.data(), &size, 0, black.data(), 0, nullptr), 0);
  log(EncodedImage{bytes_of(file).first(size)}, {});
  EXPECT_THAT(ask(views::image, max_time).status().message(),
              HasSubstr("would take 144000000 bytes"));
}

TEST_F(Reuse, AModelOutlastsChangesToOtherEntities) {
  const std::array<Float3, 3> corners = {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}};
  log(Asset3D{.contents = bytes_of(obj_of(5)), .id = "robot"}, {.time_ns = 0});
  const auto robot = *meshes_at(max_time)->at(0).content;
  for (Time time = 10; time <= 50; time += 10) {
    log(Mesh3D{.positions = corners, .id = "target"}, {.time_ns = time});
    for (const Time asked : {max_time, time + 5}) {
      const auto entities = *meshes_at(asked);
      EXPECT_EQ(*entities.at(0).content, robot);
      EXPECT_EQ(entities.at(1).time, time);
    }
  }
  EXPECT_EQ(cached("mesh").misses, 6U);

  log(Asset3D{.contents = bytes_of(obj_of(6)), .id = "robot"}, {.time_ns = 0});
  EXPECT_EQ((*meshes_at(25)->at(0).content)->meshes.at(0).positions.at(1).x, 6);
  ASSERT_TRUE(ok(recording.clear("/t", {.is_static = true})));
  ASSERT_TRUE(ok(recording.flush()));
  EXPECT_THAT(*meshes_at(25), IsEmpty());
  EXPECT_EQ(cached("mesh").entries, 0U);
}

TEST_F(Reuse, AStaticClearFreesStaticMeshes) {
  for (const char* id : {"a", "b"}) {
    log(Asset3D{.contents = bytes_of(obj_of(5)), .id = id}, {.is_static = true});
  }
  EXPECT_EQ(meshes_at(0)->size(), 2U);
  ASSERT_TRUE(ok(recording.clear("/t", {.is_static = true})));
  ASSERT_TRUE(ok(recording.flush()));
  EXPECT_EQ(engine.statistics().memory.answers, 0U);
  EXPECT_THAT(*meshes_at(0), IsEmpty());
}

TEST_F(Reuse, AppendingFramesLeavesPastRunsCached) {
  for (Time frame = 0; frame < 70; ++frame) {
    log_frame(frame % 30 == 0, frame);
    const std::vector<Time> run = frames_at(max_time);
    ASSERT_EQ(std::ssize(run), frame % 30 + 1);
    EXPECT_EQ(run.back(), frame);
  }
  for (Time frame = 0; frame < 70; ++frame) EXPECT_EQ(frames_at(frame).at(0), frame / 30 * 30);
  EXPECT_EQ(cached("video_run").misses, 70U);
  EXPECT_THAT(cached("video_run").evictions, IsEmpty());
}

TEST_F(Reuse, ALateFrameEvictsOnlyTheRunsThatItJoins) {
  for (const Time time : {10, 20, 30, 40, 50}) log_frame(time == 20 || time == 50, time);
  EXPECT_THAT(frames_at(10), IsEmpty());
  EXPECT_THAT(frames_at(20), ElementsAre(20));
  EXPECT_THAT(frames_at(40), ElementsAre(20, 30, 40));
  EXPECT_THAT(frames_at(50), ElementsAre(50));

  log_frame(false, 25);
  log_frame(true, 5);
  EXPECT_EQ(cached("video_run").entries, 2U);
  EXPECT_THAT(frames_at(10), ElementsAre(5, 10));
  EXPECT_EQ(ask(frames_up_to, 30)->data, concat('\x80', 20, '\x84', 25, '\x84', 30));
}

TEST_F(Reuse, TheSearchForAKeyframeIsBounded) {
  log_frame(true, 1);
  const auto last = static_cast<Time>(views::max_run_frames);
  for (Time time = 2; time <= last; ++time) {
    recording.log("/t", CompressedVideo{bytes_of(std::string("\x84")), "vp9"}, {.time_ns = time});
  }
  log_frame(false, last + 1);
  EXPECT_EQ(frames_at(last).size(), views::max_run_frames);
  EXPECT_THAT(frames_at(last + 1), IsEmpty());
}

TEST_F(Reuse, AStaticKeyframeIsItsOwnRun) {
  log_frame(true, 1);
  log(CompressedVideo{bytes_of(std::string("\x80still")), "vp9"}, {.is_static = true});
  EXPECT_EQ(ask(frames_up_to, 0)->data, "\x80still");
}

class Collection : public LiveEngine {
 protected:
  Collection() : LiveEngine(size_t{16} << 20) {}

  /// Logs twice the limit to another topic.
  void crowd_out(Time start) {
    Random random(1);
    std::vector<uint64_t> noise(8192);
    for (Time time = start; time < start + 512; ++time) {
      for (uint64_t& word : noise) word = random.below(INT64_MAX);
      recording.log("/other", EncodedImage{std::as_bytes(std::span(noise)), "png"},
                    {.time_ns = time});
      ASSERT_TRUE(ok(recording.flush()));
    }
    ASSERT_GT(engine.statistics().collected_rows, 0U);
  }
};

TEST_F(Collection, SparesTheLastRunOfFrames) {
  for (Time time = 0; time <= 45; ++time) {
    log(CompressedVideo{bytes_of(std::string(time % 30 == 0 ? "\x80" : "\x84")), "vp9"},
        {.time_ns = time});
  }
  EXPECT_EQ(ask(frames_up_to, 15)->times.size(), 16U);
  crowd_out(100);
  EXPECT_EQ(cached("video_run").entries, 0U);
  EXPECT_EQ(ask(frames_up_to, 15).status().code(), StatusCode::collected);
  EXPECT_EQ(ask(frames_up_to, max_time)->times.size(), 16U);
}

TEST_F(Collection, SparesTheLastImage) {
  for (const int number : {1, 2, 3})
    log(EncodedImage{bytes_of(png_of(number))}, {.time_ns = number});
  crowd_out(100);
  EXPECT_EQ(ask(views::image_statistics, 1).status().code(), StatusCode::collected);
  EXPECT_EQ(number_in(**ask(views::image_statistics, max_time)), 3);
}

TEST_F(Collection, SparesEachEntity) {
  for (const int number : {1, 2, 3, 4}) {
    log(Asset3D{.contents = bytes_of(obj_of(number)), .id = number == 1 ? "a" : "b"},
        {.time_ns = number});
  }
  crowd_out(100);
  const auto entities = *meshes_at(max_time);
  ASSERT_EQ(entities.size(), 2U);
  EXPECT_EQ((*entities[0].content)->meshes.at(0).positions.at(1).x, 1);
  EXPECT_EQ((*entities[1].content)->meshes.at(0).positions.at(1).x, 4);
}

}  // namespace
}  // namespace tailrace::test
