#include "log/harness.h"

namespace tailrace::test {
namespace {

using JournalTest = SdkTest;

Texts numbers(size_t count, size_t padding = 0) {
  Texts all;
  for (size_t n = 0; n < count; ++n) all.push_back(concat(n, std::string(n % 7 * padding, ' ')));
  return all;
}

TEST_F(JournalTest, ThreadsLoseNothingWhileJournalsComeAndGo) {
  Recording recording("test", quiet({.ring_bytes = 4096, .crash_safe = true}));
  const auto sink = join(recording);
  const Texts sent = numbers(3000, 300);  // The longer ones travel as parcels.
  std::atomic<int> busy = 2;
  const auto log_all = [&](const char* topic) {
    for (const std::string& text : sent) recording.log(topic, text);
    --busy;
  };
  const std::jthread first(log_all, "/a");
  const std::jthread second(log_all, "/b");
  do {
    const Result<SinkId> files = recording.save(folder, {.sync = SyncPolicy::never});
    ASSERT_TRUE(ok(files.status()));
    std::this_thread::sleep_for(5ms);
    ASSERT_TRUE(ok(recording.remove_sink(*files)));
  } while (busy > 0);
  ASSERT_TRUE(ok(recording.flush()));
  EXPECT_EQ(data_of(sink->messages, "/a"), sent);
  EXPECT_EQ(data_of(sink->messages, "/b"), sent);
  EXPECT_THAT(files_in(folder), testing::Each(testing::EndsWith(".mcap")));
}

TEST_F(JournalTest, ARingThatIsSmallerThanAChunkStillEmpties) {
  Recording recording("test", quiet({.ring_bytes = 4096, .crash_safe = true}));
  ASSERT_TRUE(ok(recording.save(path)));
  const Texts sent = numbers(2000, 300);
  for (const std::string& text : sent) recording.log("/a", text);
  ASSERT_TRUE(ok(recording.close()));
  EXPECT_EQ(data_of(read_file(path).messages), sent);
}

TEST_F(JournalTest, AFullDiskDoesNotHoldUpTheLogCalls) {
  Recording recording("test", quiet({.ring_bytes = 4096, .crash_safe = true}));
  ASSERT_TRUE(ok(save_on_disk(recording, path, {.chunk_bytes = 1000})));
  disk.room = 0;
  for (const std::string& text : numbers(2000)) recording.log("/a", text);
  EXPECT_FALSE(recording.flush().ok());
  disk.room = INT64_MAX;
  std::ignore = recording.close();
  EXPECT_GT(recording.dropped(), 0);
  EXPECT_EQ(data_of(read_file(path).messages, "/a").size() + recording.dropped(), 2000);
}

}  // namespace
}  // namespace tailrace::test
