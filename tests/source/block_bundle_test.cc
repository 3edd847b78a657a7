#include "source/block_bundle.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "mcap/summary.h"
#include "source/sources.h"
#include "support/expect.h"
#include "support/temporary_folder.h"
#include "tailrace/tailrace.h"

namespace tailrace::source {
namespace {

/// One of our files, opened in bundles that have not read their part of its index again.
class OpenedInBundles : public testing::Test {
 protected:
  static constexpr int64_t messages = 120;

  void SetUp() override {
    Recording recording("rover");
    ASSERT_TRUE(test::ok(recording.save(path, {.sync = SyncPolicy::never})));
    const std::string text(100'000, '.');
    for (int64_t n = 0; n < messages; ++n) {
      recording.set_time("frame", n);
      recording.log("/text", text, {.time_ns = n});
    }
    ASSERT_TRUE(test::ok(recording.close()));
    ASSERT_TRUE(test::ok(sources.read([&](const store::Update& update) {
      chunks.insert(chunks.end(), update.chunks.begin(), update.chunks.end());
    })));
    ASSERT_EQ(chunks.size(), 1);
  }

  /// Of each row that the bundles hold.
  std::vector<Time> frames() {
    store::open_bundles(chunks);
    std::vector<Time> all;
    for (const store::ChunkPtr& chunk : chunks) {
      const auto times = (*chunk->load(store::Keep::no))->times("frame");
      for (const std::optional<Time> time : *times) {
        all.push_back(time.value_or(-1));
        EXPECT_TRUE(chunk->bounds("frame").contains(all.back()));
      }
    }
    return all;
  }

  test::TemporaryFolder folder;
  const std::string path = folder / "long.mcap";
  const Context context{std::make_shared<store::Residency>(0), std::make_shared<Problems>()};
  Progress progress;
  Sources sources{{{path}, {}, {.bundles_blocks = true}}, context, progress};
  std::vector<store::ChunkPtr> chunks;
};

TEST_F(OpenedInBundles, AnIndexThatIsDamagedLaterCostsNoRow) {
  const mcap::Summary summary = mcap::read_summary(**open_input(path)).value_or(mcap::Summary());
  const mcap::AttachmentIndex& index = summary.attachments.at(0);
  std::fstream(path).seekp(static_cast<int64_t>(index.offset + index.length - 20)) << "damage";
  const std::vector<Time> found = frames();
  ASSERT_EQ(found.size(), messages);
  for (int64_t n = 0; n < messages; ++n) EXPECT_EQ(found[n], n);
  EXPECT_TRUE(context.problems->list().empty());
}

TEST_F(OpenedInBundles, AFileThatIsEmptiedLaterIsReported) {
  std::filesystem::resize_file(path, 0);
  EXPECT_TRUE(frames().empty());
  ASSERT_EQ(context.problems->list().size(), 1);
  EXPECT_THAT(context.problems->list()[0].describe(), testing::HasSubstr("skipped the chunk"));
}

}  // namespace
}  // namespace tailrace::source
