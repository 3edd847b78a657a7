#include <filesystem>
#include <fstream>

#include "log/harness.h"

namespace tailrace::test {
namespace {

namespace fs = std::filesystem;

constexpr Time second = nanos_per_second;
constexpr uint64_t file_bytes = 64 << 10;

class RotationTest : public SdkTest {
 protected:
  /// Logs about `bytes` that compress to half.
  Texts log_noise(Recording& recording, size_t bytes) {
    Texts logged(bytes / 200, std::string(200, ' '));
    for (std::string& text : logged) {
      for (char& c : text) c = static_cast<char>('a' + random_.below(16));
      recording.log("/noise", text);
    }
    return logged;
  }

  Texts names() const {
    Texts all;
    for (const std::string& file : files_in(folder)) all.push_back(fs::path(file).filename());
    return all;
  }

 private:
  Random random_{1};
};

TEST_F(RotationTest, EveryFileStandsAloneAndTheCountIsBounded) {
  Recording recording("rover", quiet());
  recording.log("/tf", "transform", {.time_ns = 1, .is_static = true});
  recording.channel("/mode", {.latch = 1})->log("auto", {.time_ns = 2});
  ASSERT_TRUE(ok(recording.attach({.name = "map", .data = "grid"})));
  ASSERT_TRUE(ok(recording.add_metadata({.name = "versions"})));
  ASSERT_TRUE(ok(recording.save(folder, {.rotate_size = file_bytes, .keep = 3})));
  const Texts logged = log_noise(recording, 1 << 20);
  ASSERT_TRUE(ok(recording.close()));

  const Texts files = files_in(folder);
  ASSERT_EQ(files.size(), 3);
  for (const std::string& file : files) {
    const FileContent content = read_file(file);
    EXPECT_TRUE(content.is_finished);
    EXPECT_LE(fs::file_size(file), file_bytes);
    EXPECT_GE(fs::file_size(file), file == files.back() ? 0 : file_bytes * 3 / 4);
    ASSERT_EQ(data_of(copies_in(content.messages)), (Texts{"transform", "auto"}));
    EXPECT_EQ(content.messages[1].time, 2);
    EXPECT_EQ(content.messages[1].stored_time, content.messages[2].time);
    EXPECT_EQ(content.attachments, Texts{"map=grid"});
    EXPECT_EQ(content.metadata, Texts{"versions"});
  }
  const Texts kept = data_of(read_folder(folder), "/noise");
  EXPECT_EQ(kept, Texts(logged.end() - kept.size(), logged.end()));
}

TEST_F(RotationTest, StaysWithinItsBytes) {
  Recording recording("rover", quiet());
  ASSERT_TRUE(
      ok(recording.save(folder, {.compression = Compression::none, .keep_bytes = 200'000})));
  uint64_t most = 0;
  for (int round = 0; round < 50; ++round) {
    log_noise(recording, 20'000);
    ASSERT_TRUE(ok(recording.flush()));
    uint64_t total = 0;
    for (const std::string& file : files_in(folder)) total += fs::file_size(file);
    most = std::max(most, total);
  }
  EXPECT_LE(most, 200'000);
  EXPECT_GT(most, 150'000);
}

TEST_F(RotationTest, AFileGetsTheVideoFromItsKeyframe) {
  Recording recording("rover", quiet());
  ASSERT_TRUE(ok(recording.save(folder, {.rotate_every = 45s})));
  const Channel video = *recording.channel("/video", {.video = true});
  Texts expected;
  for (Time frame = 0; frame <= 45; ++frame) {
    video.log(concat(frame), {.time_ns = frame * second, .is_keyframe = frame % 30 == 0});
    if (frame >= 30) expected.push_back(concat(frame));
  }
  ASSERT_TRUE(ok(recording.close()));
  ASSERT_EQ(names(), (Texts{"rover-000001.mcap", "rover-000002.mcap"}));
  EXPECT_EQ(data_of(read_file(files_in(folder)[1]).messages), expected);
}

TEST_F(RotationTest, RotatesInRealTimeWhenLogTimeStepsBack) {
  Recording recording("rover", quiet());
  ASSERT_TRUE(ok(recording.save(folder, {.rotate_every = 1ms})));
  for (const Time hours : {3, 2, 1}) {
    recording.log("/a", concat(hours), {.time_ns = hours * 3600 * second});
    ASSERT_TRUE(ok(recording.flush()));
    std::this_thread::sleep_for(2ms);
    ASSERT_TRUE(ok(recording.flush()));
  }
  ASSERT_TRUE(ok(recording.close()));
  EXPECT_EQ(names().size(), 3);
  EXPECT_EQ(data_of(read_folder(folder)), (Texts{"3", "2", "1"}));
}

TEST_F(RotationTest, MoreRetainedThanAFileHoldsStillMakesProgress) {
  Recording recording("rover", quiet());
  ASSERT_TRUE(
      ok(recording.save(folder, {.compression = Compression::none, .rotate_size = 20'000})));
  recording.log("/map", std::string(50'000, 'm'), {.is_static = true});
  const Texts logged = log_noise(recording, 40'000);
  ASSERT_TRUE(ok(recording.close()));
  EXPECT_LE(names().size(), 10);
  EXPECT_EQ(data_of(read_folder(folder), "/noise"), logged);
}

TEST_F(RotationTest, LeavesEarlierRunsAloneUnlessAskedTo) {
  fs::create_directory(folder);
  for (const char* name : {"rover-000007.mcap", "rover-notes.mcap", "other-000009.mcap"}) {
    std::ofstream(folder + name) << "precious";
  }
  const auto run = [&](const FileOptions& options) {
    Recording recording("rover", quiet());
    ASSERT_TRUE(ok(recording.save(folder, options)));
    for (Time n = 0; n < 3; ++n) recording.log("/a", "", {.time_ns = n * 3600 * second});
    ASSERT_TRUE(ok(recording.close()));
  };
  run({.overwrite = true, .rotate_every = 1h, .keep = 1});
  EXPECT_EQ(names(), (Texts{"other-000009.mcap", "rover-000007.mcap", "rover-000010.mcap",
                            "rover-notes.mcap"}));
  run({.keep = 1, .prune_earlier_runs = true});
  EXPECT_EQ(names(), (Texts{"other-000009.mcap", "rover-000007.mcap", "rover-000011.mcap",
                            "rover-notes.mcap"}));
}

TEST_F(RotationTest, PrunesOnlyWhatAFinishedRunOfTheSameNameLeft) {
  ASSERT_TRUE(ok(Recording("arm 1").save(folder)));
  ASSERT_TRUE(ok(Recording("arm_1").save(folder)));
  fs::copy_file(folder + "arm_1-000002.mcap", folder + "arm_1-000003.mcap");
  Recording running("arm_1");
  ASSERT_TRUE(ok(running.save(folder)));
  ASSERT_TRUE(ok(Recording("arm_1").save(folder, {.keep = 1, .prune_earlier_runs = true})));
  EXPECT_EQ(names(), (Texts{"arm_1-000001.mcap", "arm_1-000003.mcap", "arm_1-000004.mcap",
                            "arm_1-000005.mcap"}));
}

TEST_F(RotationTest, PrunesEarlierRunsBeforeItNeedsRoom) {
  ASSERT_TRUE(ok(Recording("rover").save(folder)));
  Recording recording("rover", quiet());
  disk.room = 0;
  EXPECT_FALSE(save_on_disk(recording, folder, {.keep = 1, .prune_earlier_runs = true}).ok());
  EXPECT_EQ(names(), Texts());
}

TEST_F(RotationTest, AttachmentsFillFilesToo) {
  Recording recording("rover", quiet());
  ASSERT_TRUE(ok(recording.save(folder, {.rotate_size = file_bytes})));
  for (int n = 0; n < 10; ++n) {
    ASSERT_TRUE(ok(recording.attach({concat(n), "", std::string(25'000, 'x')}, Retain::no)));
  }
  ASSERT_TRUE(ok(recording.close()));
  EXPECT_EQ(names().size(), 5);
  for (const std::string& file : files_in(folder)) EXPECT_EQ(read_file(file).attachments.size(), 2);
}

TEST_F(RotationTest, LeavesAFileThatTakesNoMoreWhenItsTimeIsUp) {
  Recording recording("rover", quiet());
  disk.max_file_size = 2000;
  ASSERT_TRUE(ok(save_on_disk(recording, folder, {.sync = SyncPolicy::never, .rotate_every = 1h})));
  recording.log("/a", log_noise(recording, 20'000).front(), {.time_ns = 0});
  EXPECT_FALSE(recording.flush().ok());
  recording.log("/a", "resumed", {.time_ns = wall_clock() + 7200 * second});
  EXPECT_FALSE(recording.close().ok());
  EXPECT_EQ(data_of(read_folder(folder)), Texts{"resumed"});
  EXPECT_EQ(recording.dropped(), 101);
}

TEST_F(RotationTest, ANewPathWithNoExtensionIsAFolder) {
  ASSERT_TRUE(ok(Recording("rover").save(scratch / "run")));
  EXPECT_EQ(names(), Texts{"rover-000001.mcap"});
}

TEST_F(RotationTest, TwoWritersShareAFolder) {
  Recording first("../a b", quiet());
  Recording other("../a b", quiet());
  for (Recording* each : {&first, &other})
    ASSERT_TRUE(ok(each->save(folder, {.rotate_every = 1h})));
  for (Time n = 0; n < 2; ++n) {
    for (Recording* each : {&first, &other}) {
      each->log("/a", concat(n), {.time_ns = n * 3600 * second});
      ASSERT_TRUE(ok(each->flush()));
    }
  }
  EXPECT_EQ(names().front(), "_._a_b-000001.mcap");
  EXPECT_EQ(data_of(read_folder(folder)), (Texts{"0", "0", "1", "1"}));
}

TEST_F(RotationTest, AFileThatIsSlowToCloseHoldsUpNobody) {
  Recording recording("rover", quiet({.ring_bytes = 4096}));
  ASSERT_TRUE(ok(save_on_disk(recording, folder, {.rotate_size = file_bytes})));
  std::unique_lock stuck(disk.closing);
  const Texts logged = log_noise(recording, 400'000);
  EXPECT_GE(names().size(), 3);
  stuck.unlock();
  ASSERT_TRUE(ok(recording.close()));
  EXPECT_EQ(data_of(read_folder(folder)), logged);
}

TEST_F(RotationTest, GoesOnInTheOldFileWhileNoNewOneOpens) {
  Recording recording("rover", quiet());
  ASSERT_TRUE(ok(save_on_disk(recording, folder, {.rotate_size = file_bytes})));
  disk.refuses_new_files = true;
  Texts logged = log_noise(recording, 300'000);
  EXPECT_EQ(recording.flush().message(), "too many open files");
  EXPECT_EQ(names().size(), 1);
  disk.refuses_new_files = false;
  logged.push_back(log_noise(recording, 200).front());
  ASSERT_TRUE(ok(recording.close()));
  EXPECT_EQ(names().size(), 2);
  EXPECT_EQ(data_of(read_folder(folder)), logged);
}

}  // namespace
}  // namespace tailrace::test
