#include <arrow/type.h>
#include <gmock/gmock.h>

#include <set>

#include "columns/format.h"
#include "store/latest_at.h"
#include "support/rerun_files.h"

namespace tailrace::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using Lines = std::multiset<std::string>;

/// A line for each row, with all that is known of it.
Lines spell(const std::vector<store::ChunkPtr>& chunks) {
  Lines lines;
  for (const store::ChunkPtr& chunk : chunks) {
    const auto loaded = chunk->load(store::Keep::no);
    EXPECT_TRUE(ok(loaded));
    if (!loaded.ok()) continue;
    const store::Rows& rows = **loaded;
    EXPECT_EQ(rows.rows().size(), chunk->info().row_count);
    EXPECT_TRUE(std::ranges::is_sorted(rows.rows(), {}, &store::Row::rank));
    const auto frames = *rows.times("frame");
    for (size_t i = 0; i < rows.rows().size(); ++i) {
      const store::Row& row = rows.rows()[i];
      std::string line = concat(chunk->topic(), ' ', row.log_time, ' ', row.id.order, ' ',
                                row.id.origin, ' ', frames[i].value_or(-99), ' ');
      const store::DecodedRow decoded = *rows.decode_row(i);
      for (const std::string& field : *row.written) {
        append(line, field, '=');
        const int index = store::find_field(decoded.fields, field).value_or(-1);
        columns::append_text(line, *decoded.columns.at(index), 0);
      }
      lines.insert(line);
    }
  }
  return lines;
}

std::vector<store::ChunkPtr> stored_chunks(const Reading& reading) {
  std::vector<store::ChunkPtr> chunks;
  for (const auto& snapshot : reading.stores.snapshots()) {
    for (const auto& [name, topic] : snapshot->topics) {
      std::ranges::copy(topic->chunks(), std::back_inserter(chunks));
      std::ranges::copy(topic->statics.chunks(), std::back_inserter(chunks));
    }
  }
  return chunks;
}

Lines read_whole(const std::string& content) {
  Reading reading(content);
  EXPECT_TRUE(ok(reading.poll()));
  EXPECT_TRUE(reading.is_finished());
  EXPECT_THAT(reading.problems->list(), IsEmpty());
  return spell(reading.chunks);
}

/// Where each frame begins, up to and with the End.
std::vector<size_t> frame_offsets(const std::string& content) {
  std::vector<size_t> offsets = {12};
  while (content.at(offsets.back()) != 0)
    offsets.push_back(offsets.back() + 16 + load<uint64_t>(&to_bytes(content)[offsets.back() + 8]));
  return offsets;
}

class Rrd : public testing::TestWithParam<const char*> {
 protected:
  const std::string content = rerun_fixture(GetParam());
  const Lines whole = read_whole(content);
  const std::vector<size_t> frames = frame_offsets(content);
};

INSTANTIATE_TEST_SUITE_P(Versions, Rrd, rerun_versions());

TEST_P(Rrd, SlicesEqualTheWhole) {
  ASSERT_GE(whole.size(), 40);
  for (uint64_t seed = 0; seed < 8; ++seed) {
    Random random(seed);
    Reading reading;
    std::string& written = reading.file->content;
    while (written.size() < content.size()) {
      ASSERT_FALSE(reading.is_finished()) << "at " << written.size();
      written += content.substr(written.size(), 1 + random.below(seed < 2 ? 8 : 500 * seed));
      ASSERT_TRUE(ok(reading.poll()));
    }
    EXPECT_TRUE(reading.is_finished());
    EXPECT_EQ(spell(reading.chunks), whole);
    EXPECT_EQ(reading.clears, 3);
    EXPECT_THAT(reading.problems->list(), IsEmpty());
  }
}

TEST_P(Rrd, JoinedFilesGoOnUnlessAskedToStop) {
  const std::string other =
      rerun_fixture(GetParam() == std::string("0.24.1") ? "0.47.0" : "0.24.1");
  Lines both = read_whole(other);
  both.insert(whole.begin(), whole.end());
  EXPECT_EQ(read_whole(content + other), both);
  EXPECT_EQ(read_whole(content.substr(0, frames.back()) + other), both) << "with no End between";
  EXPECT_EQ(read_whole(content + content), whole) << "a chunk counts once";

  Reading first(content + other);
  ASSERT_TRUE(ok(first.poll(/*stop_at_first_end=*/true)));
  EXPECT_TRUE(first.is_finished());
  EXPECT_EQ(spell(first.chunks), whole);
}

TEST_P(Rrd, AFileAfterOneThatWasCutShortIsReadWhole) {
  Reading reading(content.substr(0, frames[5] + 100) + content);
  ASSERT_TRUE(ok(reading.poll()));
  EXPECT_TRUE(reading.is_finished());
  EXPECT_EQ(spell(reading.chunks), whole);
  EXPECT_EQ(reading.problems->list().size(), 1);
}

TEST_P(Rrd, ACutFileIsUnfinishedAndNotDamaged) {
  Random random(1);
  for (int round = 0; round < 40; ++round) {
    Reading reading(content.substr(0, random.below(static_cast<int64_t>(frames.back()) + 16)));
    ASSERT_TRUE(ok(reading.poll()));
    EXPECT_FALSE(reading.is_finished());
    EXPECT_THAT(reading.problems->list(), IsEmpty());
    EXPECT_TRUE(std::ranges::includes(whole, spell(reading.chunks)));
  }
}

TEST_P(Rrd, ADamagedFrameHeaderCostsOnlyItsFrame) {
  for (size_t i = 2; i + 1 < frames.size(); ++i) {
    const Lines rest = read_whole(content.substr(0, frames[i]) + content.substr(frames[i + 1]));
    // The kind, and the low, middle and high parts of the length.
    for (const size_t place : {0, 8, 10, 15}) {
      SCOPED_TRACE(concat("frame ", i, ", byte ", place));
      Reading reading(content);
      reading.file->content[frames[i] + place] ^= 0x40;
      ASSERT_TRUE(ok(reading.poll()));
      EXPECT_EQ(spell(reading.chunks), rest);
      ASSERT_EQ(reading.problems->list().size(), 1);
      EXPECT_THAT(reading.problems->list()[0].message, HasSubstr(concat("at byte ", frames[i])));
    }
  }
}

TEST_P(Rrd, ChangedBytesNeverCostMoreThanTheirFrames) {
  constexpr size_t most_rows_in_a_frame = 6;
  constexpr size_t changes = 3;
  Random random(2);
  size_t reported = 0;
  for (int round = 0; round < 150; ++round) {
    Reading reading(content);
    for (size_t i = 0; i < changes; ++i) {
      reading.file->content[12 + random.below(static_cast<int64_t>(frames.back()) - 12)] =
          static_cast<char>(random.below(256));
    }
    ASSERT_TRUE(ok(reading.poll()));
    EXPECT_GE(spell(reading.chunks).size() + changes * most_rows_in_a_frame, whole.size());
    reported += reading.problems->list().size();
  }
  EXPECT_GT(reported, 50);
}

TEST_P(Rrd, RowsStayInTheFileUntilTheyAreAskedFor) {
  Reading reading(content, /*memory_limit=*/1);
  ASSERT_TRUE(ok(reading.poll()));
  EXPECT_EQ(reading.residency->bytes(), 0);
  EXPECT_EQ(reading.residency->budget().used(store::Use::live), 0);
  EXPECT_EQ(spell(reading.chunks), whole);

  std::ranges::fill(reading.file->content, 'x');
  EXPECT_THAT(reading.chunks.back()->load(store::Keep::no).status().message(),
              HasSubstr("run.rrd"));
}

TEST_P(Rrd, PackedRowsNeedNoFile) {
  Reading reading(content);
  ASSERT_TRUE(ok(reading.poll()));
  std::vector<store::ChunkPtr> copies;
  for (const store::ChunkPtr& chunk : reading.chunks) {
    std::vector<store::Portion> portions;
    for (auto row = static_cast<uint32_t>(chunk->info().row_count); row-- > 0;)
      portions.push_back({chunk, std::vector{row}});
    const auto copy = chunk->info().channel->pack(portions, store::Remnant::no);
    ASSERT_TRUE(ok(copy));
    EXPECT_TRUE((*copy)->is_live());
    EXPECT_EQ((*copy)->is_static(), chunk->is_static());
    EXPECT_EQ((*copy)->bounds("sim"), chunk->bounds("sim"));
    copies.push_back(*copy);
  }
  reading.file->content.clear();
  EXPECT_EQ(spell(copies), whole);
}

TEST_P(Rrd, TheLastStateOutlivesADeletedFile) {
  Reading reading(content);
  ASSERT_TRUE(ok(reading.poll()));
  reading.reader->forget(reading.emit());
  reading.file->content.clear();
  for (const store::ChunkPtr& chunk : stored_chunks(reading)) EXPECT_TRUE(chunk->is_live());
  const auto latest = [&](std::string_view topic, std::string_view field) -> std::string {
    const auto found = store::latest_at(*reading.stores.snapshots().at(0), {topic, "frame"});
    return found.ok() ? found->value_or(store::Latest())[field].text() : found.status().message();
  };
  EXPECT_EQ(latest("/speed", "value"), "13.5");
  EXPECT_EQ(latest("/fixed", "Points3D:radii"), "[3]");
}

}  // namespace
}  // namespace tailrace::test
