#include "log/harness.h"
#include "log/topic_filter.h"

namespace tailrace::test {
namespace {

using testing::ElementsAre;

class CallingSink final : public MemorySink {
 public:
  explicit CallingSink(std::function<Status(const Message&)> call) : call_(std::move(call)) {}

  Status write(const Message& message) override {
    const Status status = call_(message);
    return status.ok() ? MemorySink::write(message) : status;
  }

 private:
  std::function<Status(const Message&)> call_;
};

using SinkTest = SdkTest;

TEST(TopicFilter, GivesOnlyTheStarAMeaning) {
  const auto matches = [](const char* pattern, const char* topic) {
    return detail::accepts({.topics = {pattern}}, topic);
  };
  EXPECT_TRUE(matches("/a", "/a"));
  EXPECT_FALSE(matches("/a", "/a/b"));
  EXPECT_TRUE(matches("/a/*", "/a/b/c"));
  EXPECT_TRUE(matches("*/raw", "/a/raw/raw"));
  EXPECT_TRUE(matches("/*/b*d", "/a/bcd"));
  EXPECT_FALSE(matches("/ab*bc", "/abc"));
  EXPECT_TRUE(matches("/a[0]", "/a[0]"));
  EXPECT_FALSE(matches("/?", "/a"));
}

TEST_F(SinkTest, GetsOnlyItsTopicsAndTheirClears) {
  Recording recording("test", quiet());
  recording.log("/lidar", "static", {.is_static = true});
  const auto sink = join(recording, {.topics = {"/camera/*"}, .exclude = {"*/raw"}});
  for (const char* topic : {"/camera/jpeg", "/camera/raw", "/imu"}) {
    EXPECT_EQ(recording.has_sinks(topic), topic == std::string("/camera/jpeg"));
    recording.log(topic, topic);
    recording.clear(topic);
  }
  recording.clear("/", {.recursive = true});
  ASSERT_TRUE(ok(recording.flush()));
  EXPECT_THAT(
      data_of(sink->messages),
      ElementsAre("/camera/jpeg", R"({"topic":"/camera/jpeg","recursive":false,"static":false})",
                  R"({"topic":"/","recursive":true,"static":false})"));
}

TEST_F(SinkTest, GetsAllThatWasLoggedWhileItWasThere) {
  Recording recording("test", quiet());
  const auto stays = join(recording);
  const auto leaves = std::make_shared<MemorySink>();
  recording.log("/a", "1");
  const SinkId id = *recording.add_sink(leaves);
  recording.log("/a", "2");
  ASSERT_TRUE(ok(recording.remove_sink(id)));
  EXPECT_TRUE(leaves->is_closed);
  recording.log("/a", "3");
  ASSERT_TRUE(ok(recording.close()));
  EXPECT_EQ(data_of(leaves->messages), Texts{"2"});
  EXPECT_EQ(data_of(stays->messages), (Texts{"1", "2", "3"}));
}

TEST_F(SinkTest, GetsTheNewestAttachmentsAndMetadata) {
  Recording recording("test", quiet());
  const auto early = join(recording);
  ASSERT_TRUE(ok(recording.attach({.name = "map", .data = "old"})));
  ASSERT_TRUE(ok(recording.attach({.name = "map", .data = "new"})));
  ASSERT_TRUE(ok(recording.attach({.name = "dump", .data = "once"}, Retain::no)));
  ASSERT_TRUE(ok(recording.add_metadata({"versions", {{"os", "12"}}})));
  EXPECT_EQ(early->documents, (Texts{"map=old", "map=new", "dump=once", "versions"}));
  EXPECT_EQ(join(recording)->documents, (Texts{"versions", "map=new"}));
}

TEST_F(SinkTest, OneThatThrowsCostsOnlyItsOwnMessages) {
  Recording recording("test", quiet());
  const auto sound = join(recording);
  const auto faulty = std::make_shared<CallingSink>([](const Message& message) {
    if (to_text(message.data) == "bad") throw std::runtime_error("no\nway");
    return Status();
  });
  ASSERT_TRUE(ok(recording.add_sink(faulty)));
  for (const char* text : {"1", "bad", "bad", "2"}) recording.log("/a", text);
  EXPECT_EQ(recording.flush().message(), R"(a sink threw: no\nway)");
  EXPECT_TRUE(ok(recording.flush()));
  EXPECT_EQ(data_of(sound->messages), (Texts{"1", "bad", "bad", "2"}));
  EXPECT_EQ(data_of(faulty->messages, "/a"), (Texts{"1", "2"}));
  EXPECT_EQ(recorded_drops(faulty->messages, "/a"), 2);
  EXPECT_EQ(recording.dropped(), 2);
  EXPECT_EQ(errors().size(), 1);
}

TEST_F(SinkTest, MayLogButNeverWaitsForItself) {
  Recording recording("test", quiet({.ring_bytes = 4096}));
  Texts refusals;
  const auto sink = std::make_shared<CallingSink>([&](const Message& message) {
    if (message.channel->topic != "/a") return Status();
    for (int n = 0; n < 500; ++n) recording.log("/echo", "more than the ring holds");
    refusals = {recording.flush().message(), recording.close().message(),
                recording.save(path).status().message()};
    return Status();
  });
  ASSERT_TRUE(ok(recording.add_sink(sink)));
  recording.log("/a", "1");
  for (int i = 0; i < 2; ++i) ASSERT_TRUE(ok(recording.flush()));
  ASSERT_TRUE(ok(recording.close()));
  EXPECT_THAT(refusals, testing::Each(testing::HasSubstr("cannot call its own recording's")));
  EXPECT_EQ(refusals.size(), 3);
  EXPECT_EQ(data_of(sink->messages, "/echo").size() + recorded_drops(sink->messages, "/echo"), 500);
}

TEST_F(SinkTest, AFullRingDropsOrdinaryMessagesFirstAndCountsThem) {
  constexpr uint64_t calls = 1000;
  Recording recording("test", quiet({.ring_bytes = 4096, .when_full = WhenFull::drop}));
  std::mutex gate;
  const auto sink = std::make_shared<CallingSink>([&](const Message&) {
    const std::scoped_lock lock(gate);
    return Status();
  });
  ASSERT_TRUE(ok(recording.add_sink(sink)));
  {
    const std::scoped_lock lock(gate);
    for (uint64_t n = 0; n < calls; ++n) {
      EXPECT_TRUE(ok(recording.log("/a", std::string(n % 100 == 0 ? 5000 : 20, 'x'))));
    }
    recording.log("/map", "static", {.is_static = true});
    recording.channel("/mode", {.latch = 1})->log("latched");
  }
  ASSERT_TRUE(ok(recording.close()));
  EXPECT_GT(recording.dropped(), 0);
  EXPECT_EQ(recorded_drops(sink->messages, "/a"), recording.dropped());
  EXPECT_EQ(data_of(sink->messages, "/a").size() + recording.dropped(), calls);
  EXPECT_EQ(data_of(sink->messages, "/map"), Texts{"static"});
  EXPECT_EQ(data_of(sink->messages, "/mode"), Texts{"latched"});
}

struct Chatty {
  Recording* recording;
};

}  // namespace
}  // namespace tailrace::test

template <>
struct tailrace::Encoder<tailrace::test::Chatty> {
  static constexpr std::string_view encoding = "json";
  static Schema schema() { return {}; }
  static size_t size(const test::Chatty& /*message*/, int64_t /*time_ns*/) { return 1; }
  static void write(const test::Chatty& message, int64_t /*time_ns*/, std::span<std::byte> out) {
    if (message.recording == nullptr) throw std::runtime_error("cannot encode");
    message.recording->log("/inner", "text");
    out[0] = std::byte{'1'};
  }
};

namespace tailrace::test {
namespace {

TEST_F(SinkTest, AnEncoderThatLogsOrThrowsLeavesTheRingSound) {
  Recording recording("test", quiet());
  const auto sink = join(recording, {.topics = {"/a", "/inner"}});
  EXPECT_THROW(recording.log("/a", Chatty{nullptr}), std::runtime_error);
  recording.log("/a", Chatty{&recording});
  recording.log("/a", "2");
  EXPECT_EQ(recording.flush().message(), "/inner: logged while encoding another message");
  EXPECT_EQ(data_of(sink->messages, "/a"), (Texts{"1", "2"}));
}

}  // namespace
}  // namespace tailrace::test
