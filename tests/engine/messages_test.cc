#include "tailrace/messages.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>

#include "base/text.h"
#include "engine/read_ahead.h"
#include "mcap/writer.h"
#include "support/expect.h"
#include "support/temporary_folder.h"
#include "tailrace/tailrace.h"

namespace tailrace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Lines = std::vector<std::string>;

/// A message's text, which dots then pad to any size.
std::string text_of(const RawMessage& message) {
  const std::string_view text = to_text(message.payload);
  return std::string(text.substr(0, text.find('.')));
}

Lines read(const std::vector<std::string>& sources, const ReadOptions& options = {}) {
  Lines lines;
  const auto add = [&](const RawMessage& message) {
    lines.push_back(concat(message.channel.topic, message.is_static ? " static " : " ",
                           message.log_time, ' ', text_of(message)));
    return true;
  };
  const Result<ReadReport> report = read_messages(sources, add, options);
  if (!report.ok()) return {report.status().message()};
  EXPECT_EQ(report->messages, lines.size());
  lines.insert(lines.end(), report->problems.begin(), report->problems.end());
  return lines;
}

class Messages : public testing::Test {
 protected:
  /// As another program would. Each message's text is its place in the file.
  std::string write(const std::string& name, const std::vector<Time>& times, size_t chunk_size,
                    size_t padding = 0) {
    const std::string path = folder / (name + ".mcap");
    mcap::Writer writer(*create_output(path, IfExists::replace),
                        {.compression = Compression::none, .chunk_size = chunk_size});
    const uint16_t schema = *writer.add(mcap::Schema{0, "Count", "text", "a number"});
    const uint16_t channel = *writer.add(mcap::Channel{0, schema, "/" + name, "digits"});
    for (uint32_t n = 0; const Time time : times) {
      const std::string text = concat(n, std::string(padding, '.'));
      const auto stamp = static_cast<uint64_t>(time);
      EXPECT_TRUE(test::ok(writer.write({channel, n++, stamp, stamp + 1, {to_bytes(text)}})));
    }
    EXPECT_TRUE(test::ok(writer.close()));
    return path;
  }

  test::TemporaryFolder folder;
};

TEST_F(Messages, CarryAllThatDecodingThemTakes) {
  int visits = 0;
  const auto check = [&](const RawMessage& message) {
    const RawChannel& channel = message.channel;
    EXPECT_THAT((Lines{channel.topic, channel.encoding, channel.schema_name,
                       channel.schema_encoding, channel.schema_data}),
                ElementsAre("/a", "digits", "Count", "text", "a number"));
    EXPECT_THAT(channel.recording, HasSubstr("tailrace-test-"));
    EXPECT_EQ(message.publish_time, message.log_time + 1);
    EXPECT_EQ(message.sequence, visits);
    return ++visits < 2;
  };
  const Result<ReadReport> report = read_messages({write("a", {5, 6, 7}, 100)}, check);
  ASSERT_TRUE(test::ok(report));
  EXPECT_EQ(report->messages, 2);
  EXPECT_EQ(visits, 2);
}

TEST_F(Messages, ComeByTimeAndThenByFileAndPlace) {
  const Lines files = {write("a", {3, 1, 3, 9}, 0), write("b", {3, 2}, 100)};
  EXPECT_THAT(read(files), ElementsAre("/a 1 1", "/b 2 1", "/a 3 0", "/a 3 2", "/b 3 0", "/a 9 3"));
  EXPECT_THAT(read(files, {.topics = {"/a"}, .start = 2, .end = 3}),
              ElementsAre("/a 3 0", "/a 3 2"));
  EXPECT_THAT(read(files, {.start = 10}), ElementsAre());
}

TEST_F(Messages, ComeInOrderHoweverManyBlocksOverlap) {
  test::Random random(1);
  // With the widest spread, all 60 MB overlap, which is more than is held or sorted in memory.
  for (const Time spread : {1, 300, 1'000'000}) {
    std::vector<Time> times(6000);
    std::vector<std::pair<Time, size_t>> sorted;
    for (size_t n = 0; n < times.size(); ++n) {
      times[n] = static_cast<Time>(n / 4) + random.below(spread);
      sorted.emplace_back(times[n], n);
    }
    std::ranges::sort(sorted);
    Lines expected;
    for (const auto& [time, n] : sorted) expected.push_back(concat("/a ", time, ' ', n));
    const std::string path = write("a", times, 1 << 20, 10'000);
    EXPECT_EQ(read({path}), expected) << spread;
    EXPECT_EQ(read({path}, {.start = sorted[0].first}), expected) << spread;
  }
}

TEST_F(Messages, ComeInOrderFromSortedBlocksThatInterleave) {
  // Thirty blocks at once are more than are held in memory.
  for (const size_t count : {3, 30}) {
    Lines files;
    std::vector<std::tuple<Time, size_t, size_t>> sorted;
    for (size_t file = 0; file < count; ++file) {
      std::vector<Time> times(40);
      for (size_t n = 0; n < times.size(); ++n) {
        times[n] = static_cast<Time>(n / 2 * (1 + file % 3));
        sorted.emplace_back(times[n], file, n);
      }
      files.push_back(write(concat(100 + file), times, 100));
    }
    std::ranges::sort(sorted);
    Lines expected;
    for (const auto& [time, file, n] : sorted)
      expected.push_back(concat('/', 100 + file, ' ', time, ' ', n));
    EXPECT_EQ(read(files), expected) << count;
  }
}

TEST_F(Messages, ComeInOrderFromABlockWhoseLaterChunksGoBack) {
  // The first block has the channel's record, and the second has only messages.
  const std::string path = write("a", {1, 2, 3, 5, 6, 4}, 0, 300'000);
  EXPECT_THAT(read({path}),
              ElementsAre("/a 1 0", "/a 2 1", "/a 3 2", "/a 4 5", "/a 5 3", "/a 6 4"));
}

TEST_F(Messages, OfOneTimeComeAsTheyWereLogged) {
  Recording recording("rover");
  ASSERT_TRUE(test::ok(recording.save(folder / "own.mcap", {.sync = SyncPolicy::never})));
  Lines expected;
  for (int n = 0; n < 1200; ++n) {
    // Half of the file has no ties, and so no runs.
    const Time time = n < 600 ? n : n / 7 * 7 + 7;
    const std::string topic = concat('/', n % 5 % 3);
    const std::string text = concat(n, std::string(10'000, '.'));
    recording.channel(topic)->log(to_bytes(text), {.time_ns = time});
    expected.push_back(concat(topic, ' ', time, ' ', n));
  }
  ASSERT_TRUE(test::ok(recording.close()));
  EXPECT_EQ(read({folder / "own.mcap"}), expected);
  EXPECT_EQ(read({folder / "own.mcap"}, {.topics = {"/2"}, .start = 300, .end = 309}),
            (Lines{expected[302], expected[307]}));
  std::filesystem::copy(folder / "own.mcap", folder / "copy.mcap");
  EXPECT_EQ(read({folder / "own.mcap", folder / "copy.mcap"}), expected);
}

TEST_F(Messages, ComeOnceFromFilesThatRepeatThem) {
  Recording recording("rover");
  ASSERT_TRUE(test::ok(recording.save(folder / "first.mcap")));
  recording.log("/calibration", "1", {.time_ns = 1, .is_static = true});
  recording.set_time("frame", 7);
  recording.log("/n", "2", {.time_ns = 5});
  ASSERT_TRUE(test::ok(recording.save(folder / "second.mcap")));
  recording.log("/n", "3", {.time_ns = 4});
  ASSERT_TRUE(test::ok(recording.close()));
  EXPECT_THAT(read({folder / "second.mcap", folder / "first.mcap"}),
              ElementsAre("/calibration static 1 1", "/n 4 3", "/n 5 2"));
}

TEST_F(Messages, OfAChunkThatFailsItsCrcAreSkippedAndReported) {
  const std::string path = write("a", {1, 2, 3}, 1 << 20, 1 << 20);
  std::fstream(path).seekp(3 << 19).put('!');
  EXPECT_THAT(read({path}), ElementsAre("/a 1 0", "/a 3 2", HasSubstr("fails its CRC check")));
}

TEST_F(Messages, PastWhereTheVisitorStopsAreNotReportedAsDamaged) {
  const std::string path = write("a", {1, 2, 3}, 1 << 20, 1 << 20);
  std::fstream(path).seekp(3 << 19).put('!');
  const auto dawdle_and_stop = [](const RawMessage& /*message*/) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));  // Others read ahead meanwhile.
    return false;
  };
  const Result<ReadReport> report = read_messages({path}, dawdle_and_stop);
  ASSERT_TRUE(test::ok(report));
  EXPECT_THAT(report->problems, ElementsAre());
}

TEST_F(Messages, AreRefusedWithTheCause) {
  const std::string path = write("a", {1}, 100);
  EXPECT_THAT(read({}), ElementsAre(HasSubstr("name a source")));
  EXPECT_THAT(read({folder / "none.mcap"}), ElementsAre(HasSubstr("none.mcap")));
  EXPECT_THAT(read({path}, {.topics = {"/b"}}), ElementsAre(HasSubstr("/b")));
  EXPECT_THAT(read({path}, {.start = 2, .end = 1}), ElementsAre(HasSubstr("after the end")));
  EXPECT_THAT(read({path}, {.open = {.follow = true}}), ElementsAre(HasSubstr("cannot follow")));
}

using ReadAhead = engine::ReadAhead<size_t>;

TEST(ReadAhead, GivesItemsInOrderAndHoldsOnlyWhatFitsItsBudget) {
  constexpr uint64_t budget = ReadAhead::budget_bytes;
  for (const uint64_t size : {uint64_t{1}, budget / 2, 2 * budget, UINT64_MAX}) {
    // Small items come first, so their sizes say nothing of the next.
    constexpr size_t small = 100;
    std::atomic<size_t> made = 0;
    const auto size_of = [&](size_t index) { return index < small ? 1 : size; };
    ReadAhead ahead(1000, size_of, [&](size_t index) {
      ++made;
      return index;
    });
    for (size_t taken = 1; taken < 900; ++taken) {
      ASSERT_EQ(ahead.next(), taken - 1);
      ASSERT_LE(made - taken, 8);
      ASSERT_LE(made, std::max(taken, small) + budget / size);
    }
  }
}

TEST(ReadAhead, ThrowsWhereTheItemIsTaken) {
  const auto size_of = [](size_t /*index*/) { return 1; };
  ReadAhead ahead(3, size_of, [](size_t index) {
    if (index == 1) throw std::bad_alloc();
    return index;
  });
  EXPECT_EQ(ahead.next(), 0);
  EXPECT_THROW(ahead.next(), std::bad_alloc);
  EXPECT_EQ(ahead.next(), 2);
}

}  // namespace
}  // namespace tailrace
