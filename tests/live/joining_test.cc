#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <future>
#include <thread>

#include "base/text.h"
#include "live/client/client.h"
#include "support/expect.h"
#include "tailrace/tailrace.h"

namespace tailrace::live {
namespace {

using namespace std::chrono_literals;
using test::ok;

/// Nothing is dropped however busy the machine is.
ServeOptions roomy() {
  return {.port = 0, .queue_bytes = size_t{1} << 30, .max_delay = 1h, .linger = 1min};
}

/// Takes messages that are numbers, until the server closes.
class Watcher final : private Receiver {
 public:
  struct Got {
    int number = 0;
    bool is_copy = false;
  };
  using Topics = std::map<std::string, std::vector<Got>>;

  explicit Watcher(const Server& server, SinkOptions content = {})
      : options_{.content = std::move(content), .reconnect = Reconnect::never},
        end_(std::async(std::launch::async, [this, url = server.url()] {
          return receive(*Address::parse(url), options_, *this, {});
        })) {}

  void await_ready() { ready_.get_future().wait(); }
  Topics finish() {
    EXPECT_TRUE(ok(end_.get()));
    EXPECT_EQ(last_news_, News::Kind::closed);
    return topics_;
  }

 private:
  Status on_channel(const mcap::ChannelSpec& /*spec*/, const RecordingInfo& /*info*/) override {
    return {};
  }
  Status on_row(const mcap::Row& row) override {
    topics_[row.channel->topic].push_back(
        {parse_integer<int>(to_text(row.payload)).value_or(-1), row.copied_at.has_value()});
    return {};
  }
  Status on_ready() override {
    ready_.set_value();
    return {};
  }
  void on_news(const News& news) override { last_news_ = news.kind; }

  const ClientOptions options_;
  Topics topics_;
  News::Kind last_news_ = News::Kind::unreachable;
  std::promise<void> ready_;
  std::future<Status> end_;
};

TEST(Joining, WhileThreadsLogLeavesNoGapAndNoRepeat) {
  Recording recording("test", {.ring_bytes = 1 << 14, .flush_interval = 1ms});
  const Server server = *recording.serve(roomy());
  const std::map<std::string, ChannelOptions> kinds = {{"/plain", {}},
                                                       {"/latched", {.latch = 3}},
                                                       {"/static", {.is_static = true}},
                                                       {"/video", {.video = true}}};
  std::map<std::string, std::atomic<int>> counts;
  std::vector<std::jthread> loggers;
  loggers.reserve(kinds.size());
  for (const auto& [topic, options] : kinds) {
    loggers.emplace_back([channel = *recording.channel(topic, options),
                          &count = counts[topic]](const std::stop_token& stop) {
      for (int after_stop = 0; after_stop < 40; after_stop += stop.stop_requested() ? 1 : 0) {
        channel.log(concat(count.load()), {.is_keyframe = count % 30 == 0});
        if (++count % 16 == 0) std::this_thread::sleep_for(200us);
      }
    });
  }
  while (std::ranges::any_of(counts, [](const auto& count) { return count.second < 3; })) {
    std::this_thread::yield();
  }
  std::deque<Watcher> watchers;
  for (int i = 0; i < 8; ++i) {
    watchers.emplace_back(server);
    watchers.emplace_back(server).await_ready();
    watchers[watchers.size() - 2].await_ready();
  }
  loggers.clear();
  ASSERT_TRUE(ok(recording.close()));
  EXPECT_EQ(server.dropped(), 0U);

  for (Watcher& watcher : watchers) {
    Watcher::Topics topics = watcher.finish();
    ASSERT_EQ(topics.size(), kinds.size());
    for (const auto& [topic, got] : topics) {
      const int first = counts[topic] - static_cast<int>(got.size());
      for (int i = 0; i < std::ssize(got); ++i) ASSERT_EQ(got[i].number, first + i) << topic;
    }
    const auto copies = [&](const char* topic) {
      return std::ranges::count_if(topics[topic], &Watcher::Got::is_copy);
    };
    EXPECT_EQ(std::tuple(copies("/plain"), copies("/latched"), copies("/static")),
              std::tuple(0, 3, 1));
    EXPECT_EQ(topics["/video"].front().number % 30, 0);
    EXPECT_TRUE(topics["/video"].front().is_copy);
  }
}

TEST(Joining, OnlyWhatIsAskedForOrRetainedIsEncoded) {
  Recording recording("test");
  const Server server = *recording.serve(roomy());
  const Channel plain = *recording.channel("/plain");
  const Channel other = *recording.channel("/other");
  int made = 0;
  const auto log_both = [&] {
    for (const Channel& channel : {plain, other}) channel.log_lazy([&] { return concat(made++); });
  };
  for (int i = 0; i < 100; ++i) log_both();
  EXPECT_EQ(made, 2) << "only the first of each, which tells its type";
  recording.log("/tf", Transform3D{.parent_frame_id = "a", .child_frame_id = "b"});
  EXPECT_TRUE(recording.has_sinks("/tf"));

  Watcher watcher(server, {{"/plain"}});
  watcher.await_ready();
  log_both();
  EXPECT_EQ(made, 3);
  ASSERT_TRUE(ok(server.close()));
  EXPECT_EQ(watcher.finish().at("/plain").at(0).number, 2);
  EXPECT_FALSE(plain.has_sinks());
}

TEST(Joining, AServersHandleOutlivesIt) {
  std::optional<Recording> recording(std::in_place, "test");
  const Server server = *recording->serve(roomy());
  EXPECT_THAT(recording->serve({.port = server.port()}).status().message(),
              testing::HasSubstr("Address already in use"));
  EXPECT_TRUE(ok(server.close()));
  EXPECT_EQ(server.unadvertise("/t").message(), "unadvertise: the server is closed");
  recording.reset();
  EXPECT_TRUE(ok(server.close()));
  EXPECT_FALSE(server.send_status(StatusLevel::info, "late").ok());
}

}  // namespace
}  // namespace tailrace::live
