#include "store/key_replay.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "store/state_at.h"
#include "store/upkeep.h"
#include "support/expect.h"
#include "support/live_store.h"

namespace tailrace::store {
namespace {

constexpr int add = 0;
constexpr int remove_one = 2;
constexpr int remove_all = 3;

struct Marker {
  Time time = 0;
  std::string ns;
  int64_t id = 0;
  int action = add;
  Time lifetime = 0;
};

class KeyReplayTest : public testing::Test {
 protected:
  KeyReplayTest() { live.declare("/markers", {"visualization_msgs/msg/Marker"}); }

  void write(const Marker& marker) {
    live.write("/markers", {concat(R"({"ns":")", marker.ns, R"(","id":)", marker.id,
                                   R"(,"action":)", marker.action, R"(,"lifetime":{"nanosec":)",
                                   marker.lifetime, R"(},"n":)", written.size(), "}"),
                            marker.time});
    written.push_back(marker);
  }

  /// The number of each key's message, from applying them all in order.
  std::map<std::string, int64_t> expected(Time at) const {
    std::multimap<Time, int64_t> in_order;
    for (int64_t n = 0; n < std::ssize(written); ++n) {
      if (written[n].time <= at) in_order.emplace(written[n].time, n);
    }
    std::map<std::string, int64_t> state;
    for (const auto& [time, n] : in_order) {
      const Marker& marker = written[n];
      const std::string key = concat(marker.ns, '/', marker.id);
      if (marker.action == remove_all) {
        std::erase_if(state, [&](const auto& entry) { return entry.first.starts_with(marker.ns); });
      } else if (marker.action == remove_one ||
                 (marker.lifetime > 0 && at - time > marker.lifetime)) {
        state.erase(key);
      } else {
        state[key] = n;
      }
    }
    return state;
  }

  std::map<std::string, int64_t> found(Time at) const {
    const Result<State> state = state_at(*live.snapshot(), {"/markers", log_time_timeline, at});
    std::map<std::string, int64_t> numbers;
    for (const KeyState& key : state->keys)
      numbers[key.key] = key.value["n"].integer().value_or(-1);
    return numbers;
  }

  KeyReplay replay(Time at) const {
    const SnapshotPtr snapshot = live.snapshot();
    const Topic& topic = snapshot->topic("/markers");
    return *replay_keys(topic.on(log_time_timeline), {log_time_timeline, {}, topic.statics},
                        min_time, at);
  }

  Marker any_marker(Time now) {
    Marker marker{now, random.one_in(2) ? "m" : "n", random.below(6)};
    if (random.one_in(15)) marker.time -= random.below(100);
    if (random.one_in(3)) marker.lifetime = random.below(40);
    if (random.one_in(5)) marker.action = random.one_in(8) ? remove_all : remove_one;
    if (marker.action == remove_all && random.one_in(3)) marker.ns.clear();
    return marker;
  }

  test::Random random{1};
  test::LiveStore live;
  std::vector<Marker> written;
};

TEST_F(KeyReplayTest, AgreesWithAFullReplayThroughLateRowsAndCompaction) {
  Upkeep upkeep(live.stores, live.residency);
  for (Time now = 0; now < 1000; ++now) {
    for (auto count = 1 + random.below(3); count > 0; --count) write(any_marker(now));
    live.flush();
    if (now % 300 == 299) {
      ASSERT_TRUE(test::ok(upkeep.run()));
    }
    for (const Time at : {now, now + 20, random.below(now + 1)})
      ASSERT_EQ(found(at), expected(at)) << at << " of " << now;
  }
}

TEST_F(KeyReplayTest, ANewMessageOrASeekReplaysFewChunksAndEndedKeysAreForgotten) {
  write({0, "map", 0});
  for (Time now = 1; now < 1000; ++now) {
    write({now, "expires", now, add, /*lifetime=*/2});
    write({now, "deleted", now});
    write({now, "deleted", now - 1, remove_one});
    live.flush();
    const KeyReplay latest = replay(now);
    ASSERT_LE(latest.replayed, 4);
    ASSERT_LE(latest.events.size(), 16);
  }
  for (int seek = 0; seek < 100; ++seek) EXPECT_LE(replay(random.below(1000)).replayed, 4);
  EXPECT_EQ(found(999), expected(999));
}

TEST_F(KeyReplayTest, AColdQueryStopsAtTheLastWipeAndLeavesNoPartialCheckpoint) {
  write({0, "n", 0});
  for (Time now = 1; now < 100; ++now) {
    write({now, "n", now});
    if (now == 90) write({now, "", 0, remove_all});
    live.flush();
  }
  EXPECT_EQ(replay(99).replayed, 10);
  for (Time at = 99; at >= 0; --at) ASSERT_EQ(found(at), expected(at)) << at;
}

TEST_F(KeyReplayTest, ALargeMessageIsDecodedOnce) {
  live.write("/markers",
             {concat(R"({"ns":"n","id":1,"text":")", std::string(100'000, 'x'), "\"}")});
  live.flush();
  const Result<State> first = state_at(*live.snapshot(), {"/markers"});
  const Result<State> second = state_at(*live.snapshot(), {"/markers"});
  EXPECT_EQ(first->keys.at(0).value["text"].bytes().size(), 100'000);
  EXPECT_EQ(first->keys.at(0).value["text"].column(), second->keys.at(0).value["text"].column());
}

}  // namespace
}  // namespace tailrace::store
