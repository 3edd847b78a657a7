#include "tailrace/recording.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <mutex>
#include <thread>

#include "mcap/codec.h"
#include "mcap/compression.h"
#include "mcap/scanner.h"
#include "support/expect.h"
#include "support/temporary_folder.h"

namespace tailrace {
namespace {

using test::ok;
using Payloads = std::vector<std::string>;

class RecordingTest : public testing::Test {
 protected:
  /// The payloads that a reader of the file sees now, in file order.
  Payloads read(std::string_view topic) const {
    std::map<uint16_t, std::string> topics;
    Payloads payloads;
    mcap::Scanner scanner(*open_input(path));
    while (const std::optional<mcap::Record> record = *scanner.next()) {
      if (record->opcode == mcap::Opcode::channel) {
        const auto channel = *mcap::parse<mcap::Channel>(record->body);
        topics[channel.id] = channel.topic;
      }
      if (record->opcode != mcap::Opcode::chunk) continue;
      Buffer scratch;
      mcap::RecordCursor cursor(*mcap::unpack(*mcap::parse<mcap::Chunk>(record->body), scratch));
      for (mcap::Record inner; cursor.next(inner);) {
        const auto message = *mcap::parse<mcap::Message>(inner.body);
        if (topics[message.channel_id] == topic) payloads.emplace_back(to_text(message.data));
      }
    }
    return payloads;
  }

  const test::TemporaryFolder folder;
  const std::string path = folder / "run.mcap";
};

TEST_F(RecordingTest, LogsOnlyBetweenSaveAndClose) {
  Recording recording("test", {.flush_interval = std::chrono::hours(1)});
  const Channel channel = *recording.channel("/a");
  channel.log("before");
  EXPECT_FALSE(channel.has_sinks());
  ASSERT_TRUE(ok(recording.save(path)));
  channel.log("during");
  channel.log("");
  ASSERT_TRUE(ok(recording.flush()));
  EXPECT_EQ(read("/a"), (Payloads{"during", ""}));
  ASSERT_TRUE(ok(recording.close()));
  channel.log("after");
  EXPECT_EQ(read("/a").size(), 2);
  EXPECT_FALSE(recording.save(folder / "other.mcap").ok());
}

TEST_F(RecordingTest, FlushesOnItsOwn) {
  Recording recording("test");
  ASSERT_TRUE(ok(recording.save(path)));
  recording.channel("/a")->log("one");
  while (read("/a").empty()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  EXPECT_EQ(read("/a"), Payloads{"one"});
}

TEST_F(RecordingTest, KeepsTheOrderOfCallsAcrossThreadsThatComeAndGo) {
  Recording recording("test", {.ring_bytes = 4096});
  ASSERT_TRUE(ok(recording.save(path)));
  const Channel channel = *recording.channel("/a");
  std::mutex turn;
  Payloads logged;
  for (int round = 0; round < 3; ++round) {
    std::array<std::jthread, 4> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int n = 0; n < 2000; ++n) {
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
  const Channel channel = *recording.channel("/a");
  test::Random random(2);
  Payloads logged;
  for (int n = 0; n < 300; ++n) {
    std::string& payload = logged.emplace_back(random.below(random.one_in(20) ? 50'000 : 900), ' ');
    for (char& byte : payload) byte = static_cast<char>(random.below(256));
    channel.log(payload);
  }
  ASSERT_TRUE(ok(recording.close()));
  EXPECT_EQ(read("/a"), logged);
  EXPECT_EQ(recording.dropped(), 0);
}

TEST_F(RecordingTest, CountsAndRecordsEveryDrop) {
  constexpr uint64_t calls = 50'000;
  Recording recording("test", {.ring_bytes = 4096, .when_full = WhenFull::drop});
  ASSERT_TRUE(ok(recording.save(path)));
  const Channel channel = *recording.channel("/a");
  channel.log(std::string(5000, 'x'));
  for (uint64_t n = 1; n < calls; ++n) channel.log("a short message");
  ASSERT_TRUE(ok(recording.close()));

  uint64_t recorded = 0;
  constexpr std::string_view start = R"({"topic":"/a","count":)";
  for (const std::string& json : read("/tailrace/drops")) {
    ASSERT_TRUE(json.starts_with(start));
    recorded += std::stoull(json.substr(start.size()));
  }
  EXPECT_GT(recording.dropped(), 0);
  EXPECT_EQ(recorded, recording.dropped());
  EXPECT_EQ(read("/a").size() + recorded, calls);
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
  EXPECT_EQ(read("/a"), Payloads{"kept"});
}

TEST_F(RecordingTest, NeverOverwritesUnlessToldTo) {
  std::ofstream(path) << "precious";
  Recording recording("test");
  EXPECT_EQ(recording.save(path).status().message(), "cannot create " + path + ": File exists");
  EXPECT_EQ(std::filesystem::file_size(path), 8);
  EXPECT_TRUE(ok(recording.save(path, {.overwrite = true})));
}

TEST_F(RecordingTest, AFullDiskIsAnError) {
  EXPECT_EQ(Recording("test").save("/dev/full", {.overwrite = true}).status().message(),
            "cannot write /dev/full: No space left on device");
}

TEST_F(RecordingTest, NamesAWrongArgument) {
  Recording recording("test");
  EXPECT_EQ(recording.channel("").status().message(), "the topic is empty");
  EXPECT_EQ(recording.channel("/a", {.schema = {.name = "A"}}).status().message(),
            "/a: the schema's encoding is empty");
  EXPECT_EQ(recording.channel("/tailrace/runs").status().message(),
            "the topic /tailrace/runs is under /tailrace/, which is reserved");
  EXPECT_EQ(recording.set_time("log_time", 1).message(), "the timeline log_time is built in");
  EXPECT_TRUE(ok(recording.set_time("frame", 1)));
  EXPECT_EQ(recording.set_time("frame", std::chrono::seconds(1)).message(),
            "the timeline frame takes a sequence, not a duration");
}

}  // namespace
}  // namespace tailrace
