#include "store/upkeep.h"

#include <gtest/gtest.h>

#include "store/compaction.h"
#include "store/latest_at.h"
#include "store/state_at.h"
#include "support/expect.h"
#include "support/live_store.h"

namespace tailrace::store {
namespace {

constexpr size_t limit = size_t{2} << 20;

class UpkeepTest : public testing::Test {
 protected:
  explicit UpkeepTest(size_t bytes = limit) : live(bytes) {}

  void flush() {
    live.flush();
    ASSERT_TRUE(test::ok(upkeep.run()));
    peak = std::max(peak, upkeep.held_bytes());
  }

  /// Ten times the limit, of rows that do not compress, from `start` on.
  void flood(Time start) {
    for (Time time = start; time < start + 4000; ++time) {
      std::string noise(5000, ' ');
      for (char& letter : noise) letter = static_cast<char>('a' + random.below(26));
      live.write("/flood", {concat(R"({"a":)", time, R"(,"noise":")", noise, "\"}"), time});
      if (time % 10 == 0) flush();
    }
    flush();
  }

  /// The field `a`, or the error.
  std::string latest(const std::string& topic, Time at) const {
    const auto found = latest_at(*live.snapshot(), {topic, "log_time", at});
    if (!found.ok())
      return found.status().code() == StatusCode::collected ? "collected"
                                                            : found.status().message();
    return found->value_or(Latest())["a"].text();
  }

  /// The most chunks that hold any one time.
  size_t deepest_overlap(const std::string& timeline) const {
    const SnapshotPtr snapshot = live.snapshot();
    const TimelineIndex& index = snapshot->topic("/a").on(timeline).chunks;
    size_t deepest = 0;
    for (const ChunkPtr& chunk : index.overlapping(TimeRange::all())) {
      const Time start = chunk->bounds(timeline).min;
      deepest = std::max(deepest, index.overlapping({start, start}).size());
    }
    return deepest;
  }

  test::Random random{1};
  size_t peak = 0;
  test::LiveStore live;
  Upkeep upkeep{live.stores, live.residency};
};

TEST_F(UpkeepTest, CollectsTheOldestFirstAndSaysSo) {
  flood(0);
  EXPECT_LE(peak, live.residency->budget().room_for_data());
  EXPECT_EQ(live.residency->budget().used(Use::live), upkeep.held_bytes());
  EXPECT_EQ(latest("/flood", -1), "");
  EXPECT_EQ(latest("/flood", 100), "collected");
  EXPECT_EQ(latest("/flood", 3900), "3900");

  const Time last_lost = live.snapshot()->topic("/flood").on("log_time").gap.times.max;
  EXPECT_EQ(latest("/flood", last_lost), "collected");
  EXPECT_EQ(latest("/flood", last_lost + 1), concat(last_lost + 1));
  Statistics statistics;
  upkeep.report(statistics);
  EXPECT_EQ(statistics.collected_rows, last_lost + 1);
}

TEST_F(UpkeepTest, SparesStaticLatchedAndLastRows) {
  live.declare("/latched", {}, /*latch=*/3);
  for (int n = 0; n < 10; ++n) live.log("/latched", n, n);
  live.log("/static", 0, 42, /*is_static=*/true);
  live.write("/partial", {.json = R"({"a":1})", .time = 1, .fields = {"a"}});
  for (Time time = 2; time < 9; ++time)
    live.write("/partial", {.json = R"({"b":2})", .time = time, .fields = {"b"}});
  for (uint64_t n = 0; n < 9; ++n)
    live.write("/keyed", {.json = concat(R"({"a":)", n, "}"), .key = 1 + n % 3});
  flood(10);

  EXPECT_EQ(latest("/static", 0), "42");
  EXPECT_EQ(latest("/partial", 100), "1");
  EXPECT_EQ(latest("/latched", 100), "9");
  EXPECT_EQ(latest("/latched", 7), "7");
  EXPECT_EQ(latest("/latched", 6), "collected");
  std::string keys;
  for (const KeyState& key : (*state_at(*live.snapshot(), {"/keyed"})).keys)
    keys += key.value["a"].text();
  EXPECT_EQ(keys, "678");
  for (const auto& [topic, rows] : {std::pair{"/latched", 3}, {"/partial", 2}, {"/keyed", 3}}) {
    EXPECT_EQ(live.snapshot()->topic(topic).chunks().at(0)->info().row_count, rows) << topic;
  }
}

TEST_F(UpkeepTest, SparesAVideoFromItsLastKeyframe) {
  live.declare("/video", {"foxglove.CompressedVideo", "jsonschema",
                          R"({"type":"object","properties":{"format":{"type":"string"},
                              "data":{"type":"string","contentEncoding":"base64"}}})"});
  for (Time frame = 0; frame <= 45; ++frame) {
    // An H.264 IDR slice, or another.
    live.write("/video", {concat(R"({"format":"h264","data":")",
                                 frame % 30 == 0 ? "AAAAAWWI" : "AAAAAUGa", "\"}"),
                          frame});
  }
  flood(100);
  const ChunkPtr kept = live.snapshot()->topic("/video").chunks().at(0);
  EXPECT_EQ(kept->bounds("log_time"), (TimeRange{30, 45}));
  EXPECT_EQ(kept->info().row_count, 16);
}

TEST_F(UpkeepTest, AStateThatOutgrowsTheLimitIsGivenUpAndSaysSo) {
  const std::string json = concat(R"({"a":1,"pad":")", std::string(5000, 'x'), "\"}");
  for (uint64_t key = 1; key < 2000; ++key) {
    live.write("/keys", {.json = json, .time = static_cast<Time>(key), .key = key});
    flush();
  }
  EXPECT_LE(peak, limit);
  EXPECT_EQ(state_at(*live.snapshot(), {"/keys"}).status().code(), StatusCode::collected);
  EXPECT_EQ(latest("/keys", max_time), "1");
}

TEST_F(UpkeepTest, ForgetsOldDeletionsAndDistrustsARowFromBeforeThem) {
  live.declare("/markers", {"visualization_msgs/msg/Marker"});
  const auto marker = [&](Time time, int64_t id, int action) {
    live.write("/markers", {concat(R"({"ns":"n","id":)", id, R"(,"action":)", action, "}"), time});
  };
  marker(0, -1, 0);
  for (Time id = 1; id < 3000; ++id) {
    marker(id, id, 0);
    marker(id, id, 2);
  }
  flood(3000);
  EXPECT_EQ(live.snapshot()->topic("/markers").chunks().at(0)->info().row_count, 1 + 1024);
  EXPECT_EQ(state_at(*live.snapshot(), {"/markers"})->keys.at(0).key, "n/-1");
  marker(2500, 2600, 0);
  flush();
  EXPECT_EQ(state_at(*live.snapshot(), {"/markers"})->keys.size(), 1);
  marker(5, 10, 0);
  flush();
  EXPECT_EQ(state_at(*live.snapshot(), {"/markers"}).status().code(), StatusCode::collected);
}

TEST_F(UpkeepTest, ClearsDoNotPileUp) {
  live.log("/a", 0, 1);
  for (Time time = 1; time < 10'000; ++time) {
    live.clear("/a", false, {.time = time});
    flush();
  }
  EXPECT_LE(peak, limit);
  EXPECT_LT(live.snapshot()->clears->all().size(), 2500);
  EXPECT_EQ(latest("/a", 0), "1");
  EXPECT_EQ(latest("/a", 5), "collected");
  EXPECT_EQ(latest("/a", max_time), "");
}

TEST_F(UpkeepTest, CompactsSingleRowsIntoFewChunks) {
  for (Time time = 0; time < 20'000; ++time) {
    live.write("/a", {R"({"a":1})", time});
    flush();
  }
  EXPECT_LT(live.snapshot()->topic("/a").chunks().size(), 40);
  EXPECT_LT(upkeep.held_bytes(), 20'000 * 10);
  EXPECT_EQ(deepest_overlap("log_time"), 1);
}

/// With room for all, so that no remnant of a collection is among the chunks.
struct RoomyUpkeepTest : UpkeepTest {
  RoomyUpkeepTest() : UpkeepTest(100 * limit) {}
};

TEST_F(RoomyUpkeepTest, CompactionMakesNoChunkThatSpansTheOthers) {
  for (Time batch = 0; batch < 600; ++batch) {
    for (Time time = batch * 500; time < (batch + 1) * 500; ++time)
      live.write("/a", {"{}", time, time});
    flush();
    // A straggler from anywhere in the past, and one whose frame alone is.
    if (batch % 2 == 0) {
      const Time late = random.below(batch * 500 + 1);
      live.write("/a", {"{}", batch % 4 == 0 ? late : batch * 500 + 499, late});
      flush();
    }
  }
  EXPECT_LE(deepest_overlap("log_time"), 3);
  EXPECT_LE(deepest_overlap("frame"), 4);
  EXPECT_LT(live.snapshot()->topic("/a").chunks().size(), 400);
}

}  // namespace
}  // namespace tailrace::store
