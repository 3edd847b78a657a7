#include "log/harness.h"

namespace {

struct SlowToEncode {
  std::function<void()> meanwhile;
};

}  // namespace

template <>
struct tailrace::Encoder<SlowToEncode> {
  static constexpr std::string_view encoding = "slow";
  static Schema schema() { return {}; }
  static size_t size(const SlowToEncode& /*message*/, int64_t /*time_ns*/) { return 0; }
  static void write(const SlowToEncode& message, int64_t /*time_ns*/,
                    std::span<std::byte> /*out*/) {
    std::jthread(message.meanwhile).join();
  }
};

namespace tailrace::test {
namespace {

constexpr Time second = nanos_per_second;

class RetentionTest : public SdkTest {
 protected:
  Texts retained(const SinkOptions& content = {}) { return data_of(replay(recording, content)); }
  Channel declare(std::string_view topic, const ChannelOptions& options) {
    return *recording.channel(topic, options);
  }

  Recording recording{"test", quiet()};
};

TEST_F(RetentionTest, IsOffByDefault) {
  const auto sink = join(recording);
  recording.log("/a", "gone");
  EXPECT_EQ(retained(), Texts());
}

TEST_F(RetentionTest, AClearThatOvertakesARowStillEndsIt) {
  const SlowToEncode message{[this] {
    recording.clear("/a", {.is_static = true});
    EXPECT_TRUE(ok(recording.flush()));
  }};
  recording.log("/a", message, {.is_static = true});
  EXPECT_EQ(retained(), Texts());
}

TEST_F(RetentionTest, KeepsATopicsNewestStaticValue) {
  recording.log("/a", "old", {.time_ns = 9, .is_static = true});
  recording.log("/b", "other", {.is_static = true});
  declare("/a", {.is_static = true}).log("new", {.time_ns = 1});
  EXPECT_EQ(retained(), (Texts{"other", "new"}));
}

TEST_F(RetentionTest, GivesEachSinkALatchedMessageOnce) {
  declare("/mode", {.latch = 1}).log("auto", {.time_ns = 5});
  const auto first = join(recording);
  ASSERT_TRUE(ok(recording.flush()));
  const auto late = join(recording);
  recording.log("/mode", "manual");
  ASSERT_TRUE(ok(recording.flush()));
  for (const auto& sink : {first, late}) {
    ASSERT_EQ(data_of(sink->messages), (Texts{"auto", "manual"}));
    EXPECT_EQ(data_of(copies_in(sink->messages)), Texts{"auto"});
    EXPECT_EQ(sink->messages[0].time, 5);
  }
}

TEST_F(RetentionTest, KeepsTheLastFewOfEachKey) {
  const Channel channel = declare("/a", {.latch = 2});
  for (const char* text : {"a1", "b1", "a2", "a3", "c1", "a4"}) {
    channel.log(text, {.key = std::string_view(text, 1)});
  }
  EXPECT_EQ(retained(), (Texts{"b1", "a3", "c1", "a4"}));
}

TEST_F(RetentionTest, KeepsOneTransformForEachChildFrame) {
  const Channel channel = declare("/tf", {.latch = 1});
  Time time = 0;
  for (const char* child : {"arm", "wheel", "arm"}) {
    channel.log(Transform3D{.parent_frame_id = "base", .child_frame_id = child},
                {.time_ns = ++time});
  }
  const Messages copies = replay(recording);
  ASSERT_EQ(copies.size(), 2);
  EXPECT_EQ(copies[0].time, 2);
  EXPECT_EQ(copies[1].time, 3);
}

TEST_F(RetentionTest, KeepsAKeyedTypesStateWhileItHasASink) {
  const SinkId first = *recording.add_sink(std::make_shared<MemorySink>());
  for (const char* child : {"arm", "wheel", "arm"})
    recording.log("/tf", Transform3D{"base", child});
  EXPECT_EQ(retained().size(), 2);
  ASSERT_TRUE(ok(recording.remove_sink(first)));
  EXPECT_FALSE(recording.has_sinks("/tf"));
  EXPECT_EQ(retained(), Texts());
}

TEST_F(RetentionTest, BoundsWhatItKeepsUnasked) {
  struct Counter : Sink {
    Status write(const Message& message) override {
      sequences.push_back(message.sequence);
      return {};
    }
    std::vector<uint64_t> sequences;
  };
  ASSERT_TRUE(ok(recording.add_sink(std::make_shared<Counter>())));
  const std::string parent(size_t{10} << 20, 'p');
  for (int n = 0; n < 15; ++n) recording.log("/tf", Transform3D{parent, concat(n)});
  const auto late = std::make_shared<Counter>();
  ASSERT_TRUE(ok(recording.remove_sink(*recording.add_sink(late))));
  EXPECT_THAT(late->sequences, testing::ElementsAre(7, 8, 9, 10, 11, 12, 13, 14));
}

TEST_F(RetentionTest, ForgetsAnEntityAtTheEndOfItsLifetime) {
  const Channel channel = declare("/tracks", {.latch = 2});
  const std::array<Float3, 1> unit = {{{1, 1, 1}}};
  recording.set_clock(0);
  channel.log(Boxes{.centers = unit, .sizes = unit, .id = "lasting"});
  channel.log(Boxes{.centers = unit, .sizes = unit, .id = "brief"});
  channel.log(Boxes{.centers = unit, .sizes = unit, .id = "brief", .lifetime_ns = 10});
  recording.set_clock(10);
  EXPECT_EQ(retained().size(), 3);
  recording.set_clock(11);
  EXPECT_THAT(retained(), testing::ElementsAre(testing::HasSubstr("lasting")));
}

TEST_F(RetentionTest, AskingForAChannelByNameKeepsItLatched) {
  declare("/mode", {.latch = 1}).log("old");
  recording.channel("/mode")->log("new");
  EXPECT_EQ(retained(), Texts{"new"});
}

TEST_F(RetentionTest, KeepsOlderRowsWhoseFieldsStillShow) {
  const Channel channel = declare("/a", {.latch = 1});
  channel.update("hidden", {"z"});
  channel.log("whole");
  channel.update("x1", {"x"});
  channel.update("xy", {"x", "y"});
  channel.update("x2", {"x"});
  EXPECT_EQ(retained(), (Texts{"whole", "xy", "x2"}));
  channel.log("again");
  EXPECT_EQ(retained(), Texts{"again"});
}

TEST_F(RetentionTest, ForgetsAnOldEventInSimulatedTime) {
  const auto sink = join(recording);
  declare("/event", {.latch = 5, .max_age = 600s}).log("early", {.time_ns = 0});
  recording.log("/event", "late", {.time_ns = 500 * second});
  EXPECT_EQ(retained(), (Texts{"early", "late"}));
  recording.log("/clock", "", {.time_ns = 700 * second});
  EXPECT_EQ(retained(), Texts{"late"});
}

TEST_F(RetentionTest, ForgetsAnOldEventInRealTime) {
  declare("/brief", {.latch = 1, .max_age = 1ms}).log("stale");
  declare("/long", {.latch = 1, .max_age = 1h}).log("fresh");
  std::this_thread::sleep_for(3ms);
  EXPECT_EQ(retained(), Texts{"fresh"});
}

TEST_F(RetentionTest, KeepsVideoFromTheLastKeyframe) {
  const Channel video = declare("/video", {.video = true});
  video.log("no keyframe yet");
  EXPECT_EQ(retained(), Texts());
  Texts expected;
  for (int frame = 0; frame <= 45; ++frame) {
    video.log(concat(frame), {.is_keyframe = frame % 30 == 0});
    if (frame >= 30) expected.push_back(concat(frame));
  }
  EXPECT_EQ(retained(), expected);
}

TEST_F(RetentionTest, AVideoThatNobodyWantedIsNotReplayedWithAGap) {
  const std::array<uint8_t, 6> keyframe = {0, 0, 1, 0x65, 0x88, 0x80};
  const SinkId first = *recording.add_sink(std::make_shared<MemorySink>());
  ASSERT_TRUE(ok(recording.log("/video", CompressedVideo{bytes_of(keyframe), "h264"})));
  EXPECT_EQ(retained().size(), 1);
  ASSERT_TRUE(ok(recording.remove_sink(first)));
  EXPECT_FALSE(recording.has_sinks("/video"));
  EXPECT_EQ(retained(), Texts());
}

TEST_F(RetentionTest, AClearEndsTheRetentionOfWhatItHides) {
  for (const char* topic : {"/world", "/world/a", "/worldly"}) {
    declare(topic, {.latch = 1}).log(topic, {.time_ns = 10});
  }
  recording.log("/world/b", "static", {.is_static = true});
  recording.clear("/world", {.recursive = true, .time_ns = 9});
  EXPECT_EQ(retained().size(), 4);
  recording.clear("/world", {.time_ns = 10});
  EXPECT_EQ(retained(), (Texts{"/world/a", "/worldly", "static"}));
  recording.clear("/world", {.recursive = true, .time_ns = 10});
  EXPECT_EQ(retained(), (Texts{"/worldly", "static"}));
  recording.clear("/world/", {.recursive = true, .is_static = true, .time_ns = 0});
  EXPECT_EQ(retained(), Texts{"/worldly"});
}

TEST_F(RetentionTest, RepeatsAsCopies) {
  const auto sink = join(recording);
  declare("/often", {.latch = 1, .repeat_every = 1ns}).log("often");
  declare("/static", {.is_static = true, .repeat_every = 1ns}).log("static");
  declare("/seldom", {.latch = 1, .repeat_every = 1h}).log("seldom");
  for (int i = 0; i < 2; ++i) ASSERT_TRUE(ok(recording.flush()));
  const Messages copies = copies_in(sink->messages);
  ASSERT_EQ(data_of(copies), (Texts{"often", "static", "often", "static"}));
  EXPECT_EQ(copies[2].sequence, sink->messages[0].sequence);
  EXPECT_EQ(copies[2].time, sink->messages[0].time);
}

TEST_F(RetentionTest, ReplaysEveryLastMessageOnRequest) {
  const SinkId first = *recording.add_sink(std::make_shared<MemorySink>(), {.replay_last = true});
  for (const char* text : {"1", "2"}) recording.log("/a", text);
  EXPECT_EQ(retained(), Texts());
  EXPECT_EQ(retained({.replay_last = true}), Texts{"2"});
  ASSERT_TRUE(ok(recording.remove_sink(first)));
  recording.log("/a", "unheard");
  EXPECT_EQ(retained({.replay_last = true}), Texts());

  Recording eager("test", quiet({.keep_last = true}));
  for (const char* text : {"1", "2"}) eager.log("/a", text);
  EXPECT_EQ(data_of(replay(eager, {.replay_last = true})), Texts{"2"});
}

TEST_F(RetentionTest, ASinkThatJoinsWhileThreadsLogSeesNoGapOrRepeat) {
  std::vector<std::shared_ptr<MemorySink>> sinks;
  {
    std::vector<std::jthread> threads;
    for (const char* topic : {"/a", "/b", "/c"}) {
      const Channel channel = declare(topic, {.latch = 3});
      for (int n = 0; n < 3; ++n) channel.log(concat(n));
      threads.emplace_back([channel](const std::stop_token& stop) {
        for (int n = 3; n < 20'000 && !stop.stop_requested(); ++n) {
          channel.log(concat(n));
          if (n % 8 == 0) std::this_thread::sleep_for(20us);
        }
      });
    }
    for (int i = 0; i < 40; ++i) {
      const SinkId id = *recording.add_sink(sinks.emplace_back(std::make_shared<MemorySink>()));
      std::this_thread::sleep_for(200us);
      ASSERT_TRUE(ok(recording.remove_sink(id)));
    }
  }
  for (const auto& sink : sinks) {
    std::map<std::string, std::vector<Received>> by_topic;
    for (const Received& row : sink->messages) by_topic[row.topic].push_back(row);
    ASSERT_EQ(by_topic.size(), 3);
    for (const auto& [topic, rows] : by_topic) {
      ASSERT_GE(rows.size(), 3);
      for (size_t i = 0; i < rows.size(); ++i) {
        ASSERT_EQ(rows[i].data, concat(rows[0].sequence + i));
        ASSERT_EQ(rows[i].is_copy, i < 3);
      }
    }
  }
}

}  // namespace
}  // namespace tailrace::test
