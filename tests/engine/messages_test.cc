#include "tailrace/messages.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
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

TEST_F(Messages, AreRefusedWithTheCause) {
  const std::string path = write("a", {1}, 100);
  EXPECT_THAT(read({}), ElementsAre(HasSubstr("name a source")));
  EXPECT_THAT(read({folder / "none.mcap"}), ElementsAre(HasSubstr("none.mcap")));
  EXPECT_THAT(read({path}, {.topics = {"/b"}}), ElementsAre(HasSubstr("/b")));
  EXPECT_THAT(read({path}, {.start = 2, .end = 1}), ElementsAre(HasSubstr("after the end")));
  EXPECT_THAT(read({path}, {.open = {.follow = true}}), ElementsAre(HasSubstr("cannot follow")));
}

struct Item {
  size_t index = 0;
  size_t size = 0;

  size_t bytes() const { return size; }
};

TEST(ReadAhead, GivesItemsInOrderAndHoldsOnlyWhatFitsItsBudget) {
  constexpr size_t budget = engine::ReadAhead<Item>::budget_bytes;
  for (const size_t size : {size_t{1}, budget / 2, 2 * budget}) {
    std::atomic<size_t> made = 0;
    engine::ReadAhead<Item> ahead(1000, [&](size_t index) {
      ++made;
      return Item{index, size};
    });
    for (size_t taken = 1; taken < 900; ++taken) {
      ASSERT_EQ(ahead.next().index, taken - 1);
      ASSERT_LE(made - taken, std::min<size_t>(budget / size, 8));
    }
  }
}

TEST(ReadAhead, ThrowsWhereTheItemIsTaken) {
  engine::ReadAhead<Item> ahead(3, [](size_t index) {
    if (index == 1) throw std::bad_alloc();
    return Item{index};
  });
  EXPECT_EQ(ahead.next().index, 0);
  EXPECT_THROW(ahead.next(), std::bad_alloc);
  EXPECT_EQ(ahead.next().index, 2);
}

}  // namespace
}  // namespace tailrace
