// What a scene computes again, what it frees, and the sums that place its shapes.

#include "views/scene/scene.h"

#include <atomic>
#include <set>

#include "views/live_engine.h"
#include "views/samples.h"
#include "views/scene/geometry.h"
#include "views/scene/packed.h"

namespace tailrace::test {
namespace {

namespace scene = views::scene;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::array<Float3, 3> corners = {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}};

class Scene : public LiveEngine {
 protected:
  scene::Items items_at(Time time, size_t room = SIZE_MAX) {
    const auto view = [room](cache::Scope& scope, views::MessageQuery query) {
      query.room = room;
      return scene::items(scope, {query});
    };
    return *ask(view, time);
  }

  void log_model(int number, const char* id, const LogOptions& options) {
    log(Asset3D{.contents = bytes_of(obj_of(number)), .id = id}, options);
  }

  void clear_everything() {
    ASSERT_TRUE(ok(recording.clear("/t", {.is_static = true})));
    ASSERT_TRUE(ok(recording.flush()));
  }

  static float number_of(const scene::Item& item) {
    const scene::Shape& shape = (*item.drawing)->shapes().at(0);
    return std::get<scene::Triangles>(shape.geometry).mesh->positions.at(1).x;
  }
};

TEST_F(Scene, AModelOutlastsChangesToItsNeighbour) {
  log_model(5, "robot", {.time_ns = 0});
  const auto robot = *items_at(max_time).at(0).drawing;
  for (Time time = 10; time <= 50; time += 10) {
    log(Lines{.positions = corners, .id = "target"}, {.time_ns = time});
    for (const Time asked : {max_time, time + 5}) {
      const scene::Items items = items_at(asked);
      EXPECT_EQ(*items.at(0).drawing, robot);
      EXPECT_EQ(items.at(1).time, time);
    }
  }
  EXPECT_EQ(cached("scene_item").misses, 6U);

  log_model(6, "robot", {.time_ns = 0});
  EXPECT_EQ(number_of(items_at(25).at(0)), 6);
  EXPECT_EQ(robot.use_count(), 1) << "the cache has let go of it";
  clear_everything();
  EXPECT_EQ(cached("scene_item").entries, 0U);
  EXPECT_THAT(items_at(25), IsEmpty());
}

TEST_F(Scene, StaticOverwritesLeaveOneItem) {
  for (int number = 1; number <= 50; ++number) {
    log_model(number, "robot", {.is_static = true});
    EXPECT_EQ(cached("scene_item").entries, 0U);
    const scene::Item item = items_at(number).at(0);
    EXPECT_EQ(number_of(item), number);
    EXPECT_FALSE(item.time || item.stamp);
  }
  EXPECT_EQ(cached("scene_item").entries, 1U);
  clear_everything();
  EXPECT_EQ(engine.statistics().memory.answers, 0U);
}

TEST_F(Scene, ScrubbingBetweenTwoCloudsReadsEachOnce) {
  for (const Time time : {100, 200}) log(Points3D{.positions = corners}, {.time_ns = time});
  for (Time step = 0; step < 20; ++step) {
    EXPECT_EQ(items_at(100 + step).at(0).stamp, 100);
    EXPECT_EQ(items_at(299 - step).at(0).stamp, 200);
  }
  EXPECT_EQ(cached("scene_message").misses, 2U);
}

TEST_F(Scene, AWatcherHearsOfItsOwnTopicOnly) {
  log_model(5, "robot", {.time_ns = 0});
  items_at(max_time);  // So that the watcher's answer comes from the cache.
  std::atomic<bool> has_heard = false;
  ASSERT_TRUE(ok(recording.log("/other", Lines{.positions = corners}, {.time_ns = 1})));
  ASSERT_TRUE(ok(recording.flush()));

  engine::Look look(engine);
  ASSERT_TRUE(ok(scene::items(look.scope(), {*look.locate({.topic = {"", "/t"}})})));
  const cache::Watch watch = look.watch([&] { has_heard = true; });
  ASSERT_TRUE(ok(recording.log("/other", Lines{.positions = corners}, {.time_ns = 2})));
  ASSERT_TRUE(ok(recording.flush()));
  EXPECT_FALSE(has_heard);
  log(Lines{.positions = corners, .id = "target"}, {.time_ns = 3});
  EXPECT_TRUE(has_heard);
}

TEST_F(Scene, ALackOfRoomIsNotRemembered) {
  log(Points3D{.positions = corners}, {.time_ns = 0});
  EXPECT_THAT(items_at(0, 10).at(0).drawing.status().message(), HasSubstr("leaves room for 10"));
  EXPECT_TRUE(ok(items_at(0).at(0).drawing));
}

TEST_F(Scene, ItemsShareTheRoom) {
  const std::vector<Float3> many(1000);
  for (const char* id : {"a", "b"}) log(Lines{.positions = many, .id = id}, {.time_ns = 0});
  const scene::Items items = items_at(0, 40'000);
  EXPECT_TRUE(ok(items.at(0).drawing));
  EXPECT_THAT(items.at(1).drawing.status().message(), HasSubstr("would take"));
}

TEST(SceneRevision, DiffersWithEveryMember) {
  const auto revision = [](const auto& change) {
    scene::Shape shape{scene::Points{.positions = {{1, 2, 3}}, .colors = {Color()}}};
    change(shape, std::get<scene::Points>(shape.geometry));
    return scene::Drawing({shape}).revision();
  };
  const std::set<std::string> all = {
      revision([](auto&, auto&) {}),
      revision([](auto&, auto&) {}),
      revision([](auto& shape, auto&) { shape.pose.position.z = 1; }),
      revision([](auto& shape, auto&) { shape.scale.y = 2; }),
      revision([](auto&, auto& points) { points.positions[0].z = 4; }),
      revision([](auto&, auto& points) { points.colors[0].a = 4; }),
      revision([](auto&, auto& points) { points.size_in_pixels = false; }),
  };
  EXPECT_EQ(all.size(), 6U);
}

TEST(SceneGeometry, AimTurnsXTowardsAnyDirection) {
  for (const Vector3& direction :
       {Vector3{2, 0, 0}, {-2, 0, 0}, {-1, 1e-9, 0}, {0, 0, -1}, {1, -2, 3}}) {
    const Pose tip = scene::compose({{}, scene::aim(direction)}, {{scene::length(direction)}});
    EXPECT_LT(scene::length(scene::difference(tip.position, direction)), 1e-6);
  }
  EXPECT_EQ(scene::aim({}).w, 1);
}

TEST(ScenePacked, AnyLayoutIsRefusedOrStaysInsideItsData) {
  Random random(1);
  constexpr std::array names = {"x", "y", "z", "rgb", "red", "green", "blue"};
  int opened = 0;
  for (int round = 0; round < 20'000; ++round) {
    const auto size = [&](uint64_t usual) -> uint64_t {
      return random.below(20) == 0 ? UINT32_MAX - random.below(3) : random.below(usual);
    };
    scene::PackedLayout layout{size(4), size(4), size(64), size(20), random.below(2) == 0};
    for (uint64_t count = random.below(4); count > 0; --count) {
      layout.fields.push_back({names.at(random.below(names.size())), size(12),
                               static_cast<ElementType>(random.below(8))});
    }
    // Every byte of the data is zero, and every byte after it is not.
    const size_t length = random.below(200);
    std::vector<std::byte> bytes(length);
    bytes.resize(length + 200, std::byte{1});
    const Result<scene::Packed> packed = scene::Packed::open(layout, Bytes(bytes).first(length));
    if (!packed.ok() || packed->size() == 0) continue;
    ++opened;
    for (const Float3 p : packed->positions()) ASSERT_EQ(p.x + p.y + p.z, 0);
    const scene::Coloring coloring = *packed->coloring("", {});
    EXPECT_EQ(coloring.values ? coloring.values->values.size() : coloring.colors.size(),
              packed->size());
  }
  EXPECT_GT(opened, 500);
}

}  // namespace
}  // namespace tailrace::test
