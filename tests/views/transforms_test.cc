#include "views/transforms/transforms.h"

#include <gmock/gmock.h>

#include <map>

#include "cache/resolver.h"
#include "store/collection.h"
#include "support/expect.h"
#include "support/live_store.h"

namespace tailrace::views::transforms {
namespace {

using test::ok;
using Places = std::map<std::string, double>;

constexpr Time second = nanos_per_second;

class TransformsTest : public testing::Test {
 protected:
  TransformsTest() {
    live.declare("/tf", {"foxglove.FrameTransform", "jsonschema", R"({"type":"object"})"});
  }

  /// A child of "map".
  void write(Time time, std::string_view child, double x, std::optional<Time> stamp = {}) {
    const std::string json =
        concat(R"({"parent_frame_id":"map","child_frame_id":")", child, R"(","translation":{"x":)",
               x, R"(},"timestamp":{"sec":)", stamp.value_or(time) / second, R"(,"nsec":)",
               stamp.value_or(time) % second, "}}");
    live.write("/tf", {json, time});
  }

  Tree ask(const TreeQuery& query) {
    cache::Scope scope(resolver);
    Result<Tree> answer = tree(scope, query);
    EXPECT_TRUE(ok(answer));
    return *std::move(answer);
  }

  Places places(Time at) {
    Places found;
    for (const Frame& frame : ask({.at = at}).frames) {
      if (frame.parent) found[frame.name] = frame.fixed_from_frame->translation.x;
    }
    return found;
  }

  uint64_t tiles_computed() const { return resolver.statistics()["transform_tile"].misses; }

  test::LiveStore live;
  cache::Resolver resolver{live.stores.hub(), live.residency};
};

TEST_F(TransformsTest, TheLastSamplesAreThoseOfTheStoresState) {
  test::Random random(1);
  for (int round = 0; round < 300; ++round) {
    for (int64_t rows = random.below(6); rows >= 0; --rows) {
      // Without stamps, so that each holds. A third of the rows come late.
      const Time time = (round - (random.one_in(3) ? random.below(200) : 0)) * second;
      live.write("/tf", {concat(R"({"parent_frame_id":"map","child_frame_id":"f)", random.below(40),
                                R"(","translation":{"x":)", random.below(1000), "}}"),
                         time});
    }
    live.flush();
    if (random.one_in(60)) live.clear("/", true, {.time = random.below(round + 1) * second});

    const Time at = random.one_in(4) ? max_time : (random.below(round + 60) - 50) * second;
    Places expected;
    const auto state = store::state_at(*live.snapshot(), {"/tf", log_time_timeline, at});
    for (const store::KeyState& key : state->keys)
      expected[key.key] = key.value["translation"]["x"].number().value_or(-1);
    ASSERT_EQ(places(at), expected) << "in round " << round;
  }
}

TEST_F(TransformsTest, AStaticClearHidesWhatWasLoggedBeforeIt) {
  write(2 * second, "old", 1);
  write(4 * second, "renewed", 2);
  live.clear("/tf", false, {.is_static = true});
  EXPECT_EQ(places(max_time), Places());
  write(1 * second, "late", 3);
  write(5 * second, "renewed", 4);
  live.flush();
  EXPECT_EQ(places(max_time), (Places{{"late", 3}, {"renewed", 4}}));
}

TEST_F(TransformsTest, CollectionSparesTheTree) {
  write(0, "once", 1);
  std::vector<store::ChunkPtr> old;
  for (int n = 0; n < 10; ++n) {
    write(n * second, "base", n);
    live.flush();
    if (n == 5) old = live.snapshot()->topic("/tf").chunks();
  }
  live.change([&](store::Editor& editor) { store::collect(editor, old); });
  EXPECT_EQ(places(7 * second), (Places{{"base", 7}, {"once", 1}}));
  cache::Scope scope(resolver);
  EXPECT_EQ(tree(scope, {.at = 2 * second}).status().code(), StatusCode::collected);

  old = live.snapshot()->topic("/tf").chunks();
  live.change([&](store::Editor& editor) { store::collect(editor, old, store::Spare::nothing); });
  write(20 * second, "base", 20);
  live.flush();
  EXPECT_EQ(places(max_time), (Places{{"base", 20}}));
}

TEST_F(TransformsTest, StampsAreFoundWhateverTheClockDoes) {
  test::Random random(2);
  std::map<Time, double> samples;
  Time time = 0;
  Time stamp = second;
  for (int burst = 0; burst < 60; ++burst) {
    // It runs slowly, races or nearly stands; and rows may share one time.
    const Time time_step = random.below(3) * random.below(second / 10);
    const Time stamp_step = 1 + random.below(random.one_in(3) ? 100 : second);
    for (int64_t rows = random.below(100); rows >= 0; --rows) {
      stamp += stamp_step;
      time += time_step;
      write(time, "base", samples[stamp] = static_cast<double>(random.below(1000)), stamp);
    }
    live.flush();
  }
  for (int round = 0; round < 300; ++round) {
    const Time wanted = second + random.below(stamp - second);
    const auto after = samples.upper_bound(wanted);
    const auto before = after == samples.begin() ? after : std::prev(after);
    const double fraction = before == after ? 0
                                            : static_cast<double>(wanted - before->first) /
                                                  static_cast<double>(after->first - before->first);
    const Tree answer = ask({.at = second + random.below(time), .lookups = {{"base", wanted}}});
    ASSERT_NEAR(answer.lookups[0]->translation.x,
                std::lerp(before->second, after->second, fraction), 1e-6);
  }
}

class LongTopicTest : public TransformsTest {
 protected:
  static constexpr int seconds = 8000;

  /// A chunk for each second.
  LongTopicTest() {
    write(0, "once", 1);
    for (int n = 0; n < seconds; ++n) {
      write(n * second, "base", n);
      if (n <= 2500) write(n * second, "early", n);
      if (n <= 6001) write(n * second, "late", n);
      live.flush();
    }
  }
};

TEST_F(LongTopicTest, FramesThatStoppedHoldTheirLastSample) {
  EXPECT_EQ(places(max_time),
            (Places{{"base", seconds - 1}, {"early", 2500}, {"late", 6001}, {"once", 1}}));
  EXPECT_LT(tiles_computed(), seconds / 3) << "most of the topic is not read";
  for (const int n : {700, 1030, 2499, 2510, 2600, 6000, 6040}) {
    EXPECT_EQ(
        places(n * second),
        (Places{
            {"base", n}, {"early", std::min(n, 2500)}, {"late", std::min(n, 6001)}, {"once", 1}}));
  }
}

TEST_F(LongTopicTest, ANewRowCostsOnlyTheTilesAtTheHead) {
  places(max_time);
  const uint64_t before = tiles_computed();
  for (int n = seconds; n < seconds + 100; ++n) {
    write(n * second, "base", n);
    live.flush();
    ASSERT_EQ(places(max_time)["base"], n);
  }
  EXPECT_LT(tiles_computed() - before, 300);
}

TEST_F(LongTopicTest, ARequestReadsOnlySoMuch) {
  TreeQuery query;
  for (int n = 0; n < 4000; ++n) query.lookups.push_back({"base", n * second * 2 + second / 2});
  const Tree answer = ask(query);
  EXPECT_EQ(answer.lookups.front()->translation.x, 0.5);
  EXPECT_THAT(answer.lookups.back().status().message(), testing::HasSubstr("one request may read"));
  EXPECT_TRUE(ok(answer.frames.front().fixed_from_frame));
}

TEST_F(TransformsTest, AWatcherHearsOfTheSampleThatItLacked) {
  write(second, "base", 1);
  live.flush();
  const TreeQuery query{.at = 2 * second, .lookups = {{"base", 2 * second}}};
  const auto hears_of = [&](Time time) {
    bool has_changed = false;
    cache::Scope scope(resolver);
    EXPECT_TRUE(ok(tree(scope, query)));
    const cache::Watch watch = scope.watch([&] { has_changed = true; });
    write(time * second, "base", static_cast<double>(time));
    live.flush();
    return has_changed;
  };
  EXPECT_TRUE(hears_of(3));
  EXPECT_EQ(ask(query).lookups[0]->translation.x, 2);
  for (const Time time : {4, 5}) hears_of(time);
  EXPECT_FALSE(hears_of(6)) << "a paused cursor is left in peace";
}

TEST_F(TransformsTest, AChainMayBeVeryLong) {
  constexpr int length = 20'000;
  for (int n = 0; n < length; ++n) {
    live.write("/tf", {concat(R"({"parent_frame_id":"f)", n + 1, R"(","child_frame_id":"f)", n,
                              R"(","translation":{"x":1}})")});
  }
  live.flush();
  EXPECT_EQ(places(0)["f0"], length);
}

}  // namespace
}  // namespace tailrace::views::transforms
