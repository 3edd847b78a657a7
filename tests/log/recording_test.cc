#include <filesystem>
#include <fstream>
#include <numeric>

#include "log/harness.h"

namespace tailrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Timelines = std::map<std::string, Time>;

struct Battery {
  double volts = 0;
  double amps = 0;
  TAILRACE_FIELDS("rover.Battery", volts, amps);
};

class RecordingTest : public SdkTest {
 protected:
  Texts read(std::string_view topic) const { return data_of(read_file(path).messages, topic); }
};

TEST_F(RecordingTest, LogsOnlyBetweenSaveAndClose) {
  Recording recording("test", quiet());
  const Channel channel = *recording.channel("/a");
  channel.log("before");
  EXPECT_FALSE(channel.has_sinks());
  ASSERT_TRUE(ok(recording.save(path)));
  channel.log("during");
  channel.log("");
  ASSERT_TRUE(ok(recording.flush()));
  EXPECT_EQ(read("/a"), (Texts{"during", ""}));
  ASSERT_TRUE(ok(recording.close()));
  channel.log("after");
  channel.log("after", {.is_static = true});
  EXPECT_EQ(read("/a").size(), 2);
  EXPECT_EQ(recording.save(scratch / "b.mcap").status().message(), "save: the recording is closed");
}

TEST_F(RecordingTest, FlushesOnItsOwn) {
  Recording recording("test");
  ASSERT_TRUE(ok(recording.save(path)));
  recording.log("/a", "one");
  wait_until([&] { return !read("/a").empty(); });
  EXPECT_EQ(read("/a"), Texts{"one"});
}

TEST_F(RecordingTest, KeepsTheOrderOfCallsAcrossThreadsThatComeAndGo) {
  Recording recording("test", {.ring_bytes = 4096});
  ASSERT_TRUE(ok(recording.save(path)));
  const Channel channel = *recording.channel("/a");
  std::mutex turn;
  Texts logged;
  for (int round = 0; round < 30; ++round) {
    std::array<std::jthread, 4> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int n = 0; n < 200; ++n) {
          const std::scoped_lock lock(turn);
          channel.log(logged.emplace_back(concat(logged.size())));
        }
      });
    }
  }
  ASSERT_TRUE(ok(recording.close()));
  EXPECT_EQ(read("/a"), logged);
}

TEST_F(RecordingTest, PassesMessagesOfAnySizeThroughASmallRing) {
  Recording recording("test", {.ring_bytes = 4096});
  ASSERT_TRUE(ok(recording.save(path)));
  Random random(2);
  Texts logged;
  for (int n = 0; n < 600; ++n) {
    std::string& payload =
        logged.emplace_back(random.below(random.one_in(20) ? 50'000 : 1500), ' ');
    for (char& byte : payload) byte = static_cast<char>(random.below(256));
    recording.log("/a", payload);
  }
  ASSERT_TRUE(ok(recording.close()));
  EXPECT_EQ(read("/a"), logged);
  EXPECT_EQ(recording.dropped(), 0);
}

TEST_F(RecordingTest, AChannelMayOutliveItsRecording) {
  const Channel channel = [&] {
    Recording recording("test");
    EXPECT_TRUE(ok(recording.save(path)));
    const Channel made = *recording.channel("/a");
    made.log("kept");
    return made;
  }();
  channel.log("too late");
  EXPECT_EQ(read("/a"), Texts{"kept"});
}

TEST_F(RecordingTest, NeverOverwritesUnlessToldTo) {
  std::ofstream(path) << "precious";
  Recording recording("test");
  EXPECT_EQ(recording.save(path).status().message(), "cannot create " + path + ": File exists");
  EXPECT_EQ(std::filesystem::file_size(path), 8);
  EXPECT_TRUE(ok(recording.save(path, {.overwrite = true})));
  EXPECT_EQ(Recording("other").save(path, {.overwrite = true}).status().message(),
            "cannot replace " + path + ": it is being written");
  ASSERT_TRUE(ok(recording.close()));
  EXPECT_TRUE(read_file(path).is_finished);
}

TEST_F(RecordingTest, MakesALazyMessageOnlyIfItIsWanted) {
  Recording recording("test", quiet());
  int made = 0;
  const auto make = [&] { return concat(++made); };
  recording.log_lazy("/a", make);
  EXPECT_EQ(made, 0);
  recording.channel("/latched", {.latch = 1})->log_lazy(make);
  const auto sink = join(recording, {.exclude = {"/b"}});
  recording.log_lazy("/a", make);
  recording.log_lazy("/b", make);
  ASSERT_TRUE(ok(recording.flush()));
  EXPECT_EQ(data_of(sink->messages), (Texts{"1", "2"}));
  EXPECT_EQ(made, 2);
}

TEST_F(RecordingTest, EachThreadHasItsOwnTimelines) {
  Recording recording("test", quiet());
  ASSERT_TRUE(ok(recording.save(path)));
  recording.set_time("frame", 7);
  recording.set_time("lap", 2s);
  recording.log("/a", "both");
  for (int i = 0; i < 2; ++i) {  // The second takes over the first one's ring, but not its time.
    std::jthread([&] {
      recording.log("/a", "other thread");
      recording.set_time("frame", 99);
    }).join();
  }
  recording.reset_time("frame");
  recording.log("/a", "one");
  recording.reset_time();
  recording.log("/a", "none");
  ASSERT_TRUE(ok(recording.close()));
  std::vector<Timelines> timelines;
  for (const Received& row : read_file(path).messages) timelines.push_back(row.timelines);
  EXPECT_THAT(timelines, ElementsAre(Timelines{{"frame", 7}, {"lap", 2'000'000'000}}, Timelines(),
                                     Timelines(), Timelines{{"lap", 2'000'000'000}}, Timelines()));
}

TEST_F(RecordingTest, AClockThatIsSetStampsAllThatHasNoTimeOfItsOwn) {
  Recording recording("test", quiet());
  recording.set_clock(5);
  recording.log("/map", "copied", {.is_static = true});
  ASSERT_TRUE(ok(recording.save(path)));
  ASSERT_TRUE(ok(recording.flush()));
  recording.set_clock(6);
  std::jthread([&] { recording.clear("/a"); }).join();
  recording.log("/a", "own", {.time_ns = 7});
  recording.set_clock(std::nullopt);
  recording.log("/a", "wall");
  ASSERT_TRUE(ok(recording.close()));
  std::vector<Time> times;
  for (const Received& row : read_file(path).messages) times.push_back(row.stored_time);
  EXPECT_THAT(times, ElementsAre(5, 6, 7, testing::Gt(nanos_per_second)));
}

TEST_F(RecordingTest, GivesEachSchemaOfATopicItsOwnChannel) {
  Recording recording("test", quiet());
  const auto sink = join(recording);
  recording.log("/a", Scalars{1});
  recording.log("/a", "{}");
  recording.log("/a", std::string("[]"));
  recording.log("/a", std::vector<uint8_t>{1});
  recording.channel("/a", {.encoding = "cdr", .schema = {"a/msg/B", "ros2msg", "int8 c"}})
      ->log("x");
  recording.log("/a", "y");
  ASSERT_TRUE(ok(recording.flush()));
  Texts seen;
  for (const Received& row : sink->messages) {
    const ChannelInfo& channel = sink->channels[row.channel];
    seen.push_back(concat(channel.encoding, " ", channel.schema.name, " ", row.sequence));
  }
  EXPECT_THAT(seen, ElementsAre("protobuf tailrace.Scalars 0", "json  0", "json  1",
                                "application/octet-stream  0", "cdr a/msg/B 0", "cdr a/msg/B 1"));
}

TEST_F(RecordingTest, AnUpdateNamesItsFields) {
  Recording recording("test", quiet());
  ASSERT_TRUE(ok(recording.save(path)));
  recording.update("/b", Battery{24}, {"volts"});
  recording.update("/b", Battery{24, 2}, {"volts", "amps"});
  recording.log("/b", Battery{});
  EXPECT_THAT(recording.update("/b", Battery{}, {"volt"}).message(),
              HasSubstr(R"(/b: no field is named "volt")"));
  EXPECT_EQ(recording.update("/b", Battery{}, {}).message(), "/b: an update names no field");
  EXPECT_FALSE(recording.close().ok());
  const Messages rows = read_file(path).messages;
  ASSERT_EQ(data_of(rows, "/b").size(), 3);
  EXPECT_EQ(rows[0].fields, Texts{"volts"});
  EXPECT_EQ(rows[1].fields, (Texts{"amps", "volts"}));
  EXPECT_EQ(rows[2].fields, Texts());
  EXPECT_EQ(recorded_drops(rows, "/b"), 2);
}

TEST_F(RecordingTest, SendsABatchWholeEvenThroughARingThatDrops) {
  Recording recording("test", quiet({.ring_bytes = 4096, .when_full = WhenFull::drop}));
  ASSERT_TRUE(ok(recording.save(path)));
  recording.set_time("ignored", 1);
  std::vector<int64_t> times(5000);
  std::vector<int64_t> frames(times.size());
  std::iota(times.begin(), times.end(), 100);
  std::iota(frames.begin(), frames.end(), -3);
  ASSERT_TRUE(ok(recording.send_columns("/a", {times, {{"frame", frames}}}, {{"n", frames}})));
  ASSERT_TRUE(ok(recording.send_columns("/b", {}, Texts{"1", "2"})));
  ASSERT_TRUE(ok(recording.close()));
  const Messages rows = read_file(path).messages;
  ASSERT_EQ(rows.size(), times.size() + 2);
  for (size_t i = 0; i < times.size(); ++i) {
    ASSERT_EQ(rows[i].time, times[i]);
    ASSERT_EQ(rows[i].timelines, (Timelines{{"frame", frames[i]}}));
  }
  EXPECT_EQ(data_of(rows, "/b"), (Texts{"1", "2"}));
}

TEST_F(RecordingTest, RefusesAWrongBatchWhole) {
  Recording recording("test", quiet());
  const auto sink = join(recording);
  const Texts two = {"1", "2"};
  const std::vector<int64_t> times = {1, -2};
  const std::vector<int64_t> three = {1, 2, 3};
  EXPECT_EQ(recording.send_columns("/a", {times}, two).message(),
            "/a: row 1: time_ns is negative: -2");
  EXPECT_EQ(recording.send_columns("/a", {three}, two).message(),
            "/a: time_ns has 3 values for 2 rows");
  EXPECT_EQ(recording.send_columns("/a", {{}, {{"f", times}, {"f", times}}}, two).message(),
            "/a: the timeline f is given twice");
  EXPECT_THAT(recording.send_columns("/a", {three}, {{"n", times}}).message(), HasSubstr("/a: "));
  EXPECT_FALSE(recording.flush().ok());
  EXPECT_EQ(data_of(sink->messages, "/a"), Texts());
  EXPECT_EQ(recording.dropped(), 9);
}

TEST_F(RecordingTest, NamesAWrongArgument) {
  Recording recording("test", quiet());
  const auto sink = join(recording);
  const auto declaring = [&](std::string_view topic, const ChannelOptions& options = {}) {
    return recording.channel(topic, options).status().message();
  };
  EXPECT_EQ(declaring(""), "the topic is empty");
  EXPECT_EQ(declaring("/a", {.schema = {.name = "A"}}), "/a: the schema's encoding is empty");
  EXPECT_EQ(declaring("/tailrace/runs"),
            "the topic /tailrace/runs is under /tailrace/, which is reserved");
  EXPECT_EQ(declaring("/a", {.max_age = 1s}), "/a: max_age needs a latched or video channel");
  EXPECT_EQ(declaring("/a", {.is_static = true, .latch = 1}),
            "/a: a channel is only one of static, latched and video");

  EXPECT_EQ(recording.set_clock(-1).message(), "time_ns is negative: -1");
  EXPECT_EQ(recording.set_time("log_time", 1).message(), "the timeline log_time is built in");
  EXPECT_TRUE(ok(recording.set_time("frame", 1)));
  EXPECT_EQ(recording.set_time("frame", 1s).message(),
            "the timeline frame takes a sequence, not a duration");

  EXPECT_EQ(recording.log("", "{}").message(), "the topic is empty");
  EXPECT_EQ(recording.log("/a", "{}", {.time_ns = -1}).message(), "/a: time_ns is negative: -1");
  EXPECT_THAT(recording.log("/a", Image{.width = 2, .height = 2, .encoding = "rgb8"}).message(),
              HasSubstr("/a: Image: data has 0 bytes"));
  EXPECT_EQ(recording.channel("/c", {.encoding = "cdr"})->log(Scalars{1}).message(),
            "/c: the channel's encoding is cdr, but the message's is protobuf");

  EXPECT_EQ(recording.save(folder, {.keep = 0}).status().message(), "keep must be at least 1");
  EXPECT_EQ(recording.save(path, {.keep = 2}).status().message(),
            "rotation needs a folder, but " + path + " names one file");
  EXPECT_EQ(recording.attach({}).message(), "the attachment's name is empty");
  EXPECT_EQ(recording.remove_sink(SinkId{9}).message(), "the recording has no sink with the id 9");
  EXPECT_EQ(Recording("test", quiet({.ring_bytes = 1})).flush().message(),
            "ring_bytes must be from 4 KiB to 1 GiB");
}

TEST_F(RecordingTest, AnIdleWriterDozesUntilALogCallWakesIt) {
  Recording recording("test", {.flush_interval = 1ms});
  ASSERT_TRUE(ok(recording.save(path)));
  const detail::RecordingCore& core = detail::Access::core(recording);
  wait_until([&] { return core.is_dozing(); });
  recording.log("/a", "one");
  wait_until([&] { return !core.is_dozing() && !read("/a").empty(); });
  EXPECT_EQ(read("/a"), Texts{"one"});
}

TEST_F(RecordingTest, TheDefaultRecordingIsReplacedByInit) {
  init("first");
  ASSERT_TRUE(ok(save(path)));
  set_time("frame", 3);
  log("/a", "one");
  Recording& second = init("second");
  log("/a", "two");
  EXPECT_EQ(&recording(), &second);
  EXPECT_TRUE(read_file(path).is_finished);
  EXPECT_EQ(read("/a"), Texts{"one"});
}

}  // namespace
}  // namespace tailrace::test
