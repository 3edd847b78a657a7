#include "log/harness.h"

namespace tailrace::test {
namespace {

using DiskTest = SdkTest;

TEST_F(DiskTest, AFullDeviceFailsTheSave) {
  EXPECT_EQ(Recording("test").save("/dev/full", {.overwrite = true}).status().message(),
            "cannot write /dev/full: No space left on device");
}

TEST_F(DiskTest, ABriefFailureLosesNothing) {
  Recording recording("test", quiet());
  ASSERT_TRUE(ok(save_on_disk(recording, path)));
  disk.room = 10;
  recording.log("/a", "1");
  EXPECT_EQ(recording.flush().message(), "the disk is full");
  recording.log("/a", "2");
  EXPECT_FALSE(recording.attach({.name = "map", .data = "grid"}).ok());
  EXPECT_FALSE(recording.attach({.name = "refused"}, Retain::no).ok());
  EXPECT_FALSE(recording.flush().ok());
  disk.room = INT64_MAX;
  ASSERT_TRUE(ok(recording.close()));
  EXPECT_EQ(data_of(read_file(path).messages), (Texts{"1", "2"}));
  EXPECT_EQ(read_file(path).attachments, Texts{"map=grid"});
  EXPECT_EQ(errors(), Texts{"the disk is full"});
}

TEST_F(DiskTest, LoggingResumesWithItsLossesCountedAndItsStateRestored) {
  constexpr size_t calls = 1000;
  Recording recording("test", quiet({.ring_bytes = 4096}));
  ASSERT_TRUE(ok(save_on_disk(recording, path, {.chunk_bytes = 1000})));
  disk.room = 0;
  for (size_t n = 0; n < calls; ++n) recording.log("/a", concat(n));
  recording.clear("/cleared");
  recording.log("/map", "lost at first", {.is_static = true});
  EXPECT_EQ(recording.flush().message(), "the disk is full");
  disk.room = INT64_MAX;
  ASSERT_TRUE(ok(recording.flush()));
  recording.log("/b", "resumed");
  ASSERT_TRUE(ok(recording.close()));

  const Messages rows = read_file(path).messages;
  EXPECT_GT(recorded_drops(rows, "/a"), calls / 2);
  EXPECT_EQ(data_of(rows, "/a").size() + recorded_drops(rows, "/a"), calls);
  EXPECT_EQ(recording.dropped(), recorded_drops(rows, "/a") + 2);
  EXPECT_EQ(data_of(rows, "/tailrace/clears").size(), 1);
  EXPECT_EQ(data_of(rows, "/map"), Texts{"lost at first"});
  EXPECT_EQ(rows.back().data, "resumed");
}

TEST_F(DiskTest, WhereverTheDiskFillsUpForGoodNoLossGoesUncounted) {
  constexpr size_t calls = 300;
  for (int64_t room = 0; room < 12'000; room += 97) {
    const std::string each = scratch / concat(room, "/");
    Recording recording("test", quiet({.ring_bytes = 4096}));
    disk.room = INT64_MAX;
    ASSERT_TRUE(ok(save_on_disk(recording, each,
                                {.compression = Compression::none,
                                 .chunk_bytes = 500,
                                 .sync = SyncPolicy::never,
                                 .rotate_size = 6000})));
    disk.room = room;
    for (size_t n = 0; n < calls; ++n) recording.log("/a", concat(n));
    ASSERT_FALSE(recording.close().ok()) << room;
    const Texts stored = data_of(read_folder(each), "/a");
    for (size_t n = 0; n < stored.size(); ++n) ASSERT_EQ(stored[n], concat(n)) << room;
    ASSERT_EQ(stored.size() + recording.dropped(), calls) << room;
  }
}

/// With chunks that are large enough to be compressed on other threads.
class BusyDiskTest : public SdkTest, public testing::WithParamInterface<Compression> {
 protected:
  static constexpr size_t calls = 400;

  Status save(Recording& recording, const std::string& to) {
    disk.room = INT64_MAX;
    return save_on_disk(
        recording, to,
        {.compression = GetParam(), .chunk_bytes = 150'000, .sync = SyncPolicy::never});
  }

  static void log_noise(Recording& recording) {
    Random random(1);
    std::string noise(10'000, ' ');
    for (size_t n = 0; n < calls; ++n) {
      for (char& letter : noise) letter = static_cast<char>('0' + random.below(64));
      recording.log("/a", concat(n, ':', noise));
    }
  }

  /// Checks that they are the first that were logged.
  static size_t count_in_order(const Texts& stored) {
    for (size_t n = 0; n < stored.size(); ++n) EXPECT_TRUE(stored[n].starts_with(concat(n, ':')));
    return stored.size();
  }
};

INSTANTIATE_TEST_SUITE_P(Log, BusyDiskTest, testing::Values(Compression::none, Compression::zstd));

TEST_P(BusyDiskTest, AFlushPutsEveryChunkInTheFileInOrder) {
  Recording recording("test", quiet());
  ASSERT_TRUE(ok(save(recording, path)));
  log_noise(recording);
  ASSERT_TRUE(ok(recording.flush()));
  EXPECT_EQ(count_in_order(data_of(read_file(path).messages, "/a")), calls);
}

TEST_P(BusyDiskTest, EveryLossIsCountedWhetherOrNotRoomComesBack) {
  for (int64_t room = 0; room < 2'900'000; room += 410'000) {
    for (const bool comes_back : {false, true}) {
      const std::string each = scratch / concat(room, comes_back ? "-back" : "", ".mcap");
      Recording recording("test", quiet());
      ASSERT_TRUE(ok(save(recording, each)));
      disk.room = room;
      log_noise(recording);
      ASSERT_FALSE(recording.flush().ok());
      if (comes_back) disk.room = INT64_MAX;
      ASSERT_EQ(recording.close().ok(), comes_back);
      const FileContent file = read_file(each);
      EXPECT_EQ(file.is_finished, comes_back);
      EXPECT_EQ(count_in_order(data_of(file.messages, "/a")) + recording.dropped(), calls) << room;
    }
  }
}

TEST_F(DiskTest, SyncsAsItsPolicySays) {
  const auto syncs_under = [&](SyncPolicy policy) {
    disk.syncs = 0;
    Recording recording("test", quiet());
    EXPECT_TRUE(ok(save_on_disk(recording, path, {.overwrite = true, .sync = policy})));
    recording.log("/a", "1");
    for (int i = 0; i < 2; ++i) EXPECT_TRUE(ok(recording.flush()));
    const int before_close = disk.syncs;
    EXPECT_TRUE(ok(recording.close()));
    return std::pair(before_close, disk.syncs - before_close);
  };
  EXPECT_EQ(syncs_under(SyncPolicy::never), std::pair(0, 0));
  EXPECT_EQ(syncs_under(SyncPolicy::on_close), std::pair(0, 1));
  EXPECT_EQ(syncs_under(SyncPolicy::periodic), std::pair(1, 1));
}

TEST_F(DiskTest, SyncsOnATimer) {
  Recording recording("test", {.flush_interval = 1ms});
  ASSERT_TRUE(
      ok(save_on_disk(recording, path, {.sync = SyncPolicy::periodic, .sync_interval = 1ms})));
  wait_until([&] {
    recording.log("/a", "1");
    return disk.syncs >= 3;
  });
  EXPECT_TRUE(ok(recording.close()));
}

}  // namespace
}  // namespace tailrace::test
