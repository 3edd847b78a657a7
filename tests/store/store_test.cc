#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "store/drop.h"
#include "store/latest_at.h"
#include "store/packed_ints.h"
#include "support/expect.h"
#include "support/memory_chunk.h"

namespace tailrace::store {
namespace {

using test::TestSource;
using Values = std::map<std::string, int64_t>;

Values latest(const Snapshot& snapshot, const std::string& timeline, Time at) {
  Values values;
  const Latest found = (*latest_at(snapshot, {"/a", timeline, at})).value_or(Latest());
  for (const auto& [field, column] : found.values) {
    if (const auto value = found[field].integer()) values[field] = *value;
  }
  return values;
}

TEST(Store, FreesWhatAStaticRowReplacesOrHides) {
  TestSource source;
  source.add("/a", {{{1}, 5, {}, {{"a", 1}}}});
  const std::weak_ptr<const Chunk> hidden = source.snapshot()->topic("/a").chunks().at(0);
  source.add_static("/a", {{2}, 0, {}, {{"a", 2}}});
  EXPECT_TRUE(hidden.expired());
  const std::weak_ptr<const Chunk> replaced = source.snapshot()->topic("/a").statics.chunks().at(0);
  source.add_static("/a", {{3}, 0, {}, {{"a", 3}}});
  EXPECT_TRUE(replaced.expired());
  EXPECT_EQ(latest(*source.snapshot(), "frame", min_time), (Values{{"a", 3}}));
}

TEST(Store, LatestAtLoadsOnlyTheChunkThatHasTheAnswer) {
  TestSource source;
  for (int64_t n = 0; n < 1000; ++n) source.add("/a", {{{n}, 10 * n, {}, {{"a", n}}}});
  EXPECT_EQ(latest(*source.snapshot(), "log_time", 5005), (Values{{"a", 500}}));
  EXPECT_EQ(source.counts.loads, 2);  // Once for its order, and once for the row.
}

TEST(Store, LatestAtOfOneFieldStopsAtThePartialRowThatWroteIt) {
  TestSource source;
  for (int64_t n = 0; n < 100; ++n)
    source.add("/a", {{{n}, n, {}, {{n % 2 == 0 ? "a" : "b", n}}, true}});
  const std::string field = "a";
  const Latest found =
      (*latest_at(*source.snapshot(), {"/a", "log_time", 51, {&field, 1}})).value_or(Latest());
  EXPECT_EQ(found["a"].integer(), 50);
  EXPECT_EQ(source.counts.loads, 3);
}

TEST(Store, AChunkWhoseBoundsAreUnknownIsNeverSkipped) {
  TestSource source;  // Its publish times run backwards, and it does not tell their bounds.
  for (int64_t n = 0; n < 200; ++n) source.add("/a", {{{n}, n, {}, {{"a", n}}}});
  EXPECT_EQ(latest(*source.snapshot(), "publish_time", -7), (Values{{"a", 7}}));
}

TEST(Store, ASnapshotDoesNotChange) {
  TestSource source;
  for (int64_t n = 0; n < 200; ++n) source.add("/a", {{{n}, n, {}, {{"a", n}}}});
  const SnapshotPtr before = source.snapshot();
  source.add("/a", {{{300}, 100, {}, {{"a", -1}}}});
  source.add(Clear{"/a", false, {301}, {{"log_time", 150}}});
  EXPECT_EQ(latest(*source.snapshot(), "log_time", 100), (Values{{"a", -1}}));
  EXPECT_EQ(latest(*source.snapshot(), "log_time", 150), Values());
  EXPECT_EQ(latest(*before, "log_time", 100), (Values{{"a", 100}}));
  EXPECT_EQ(latest(*before, "log_time", 150), (Values{{"a", 150}}));
}

TEST(Store, AChangeThatFailsChangesNothing) {
  TestSource source;
  source.add("/a", {{{1}, 5, {}, {{"a", 1}}}});
  const SnapshotPtr before = source.snapshot();
  EXPECT_FALSE(source.stores
                   .change("test",
                           [](Editor& editor) {
                             drop_topic(editor, "/a");
                             return damaged("halfway");
                           })
                   .ok());
  EXPECT_EQ(source.snapshot(), before);
  EXPECT_EQ(latest(*before, "log_time", 5), (Values{{"a", 1}}));
}

TEST(Store, DroppingARangeFromAFileCopiesNoRow) {
  TestSource source;
  source.add("/a", {{{1}, 1, 9, {{"a", 1}}}, {{2}, 2, 5, {{"a", 2}}}, {{3}, 3, {}, {{"a", 3}}}});
  ASSERT_TRUE(test::ok(source.stores.change(
      "test", [](Editor& editor) { return drop_range(editor, "/a", "frame", {0, 6}).status(); })));
  const ChunkPtr rest = source.snapshot()->topic("/a").chunks().at(0);
  EXPECT_FALSE(rest->is_live());
  EXPECT_EQ(rest->bounds("frame"), (TimeRange{9, 9}));
  EXPECT_EQ(latest(*source.snapshot(), "log_time", 2), (Values{{"a", 1}}));
  EXPECT_EQ(latest(*source.snapshot(), "log_time", 3), (Values{{"a", 3}}));
}

struct Interval {
  int64_t id;
  TimeRange times;
};
using Index = IntervalIndex<std::shared_ptr<Interval>, &Interval::id>;
using Intervals = std::set<std::shared_ptr<Interval>>;

void expect_same(const Index& index, Intervals all, TimeRange range) {
  std::erase_if(all, [&](const auto& interval) { return !interval->times.overlaps(range); });
  const auto forwards = index.overlapping(range);
  EXPECT_EQ(Intervals(forwards.begin(), forwards.end()), all);
  EXPECT_TRUE(std::ranges::is_sorted(
      forwards, {}, [](const auto& each) { return std::pair(each->times.min, each->id); }));
  std::vector<std::shared_ptr<Interval>> backwards;
  index.visit_backwards(range.max, range.min, [&](const auto& entry) {
    backwards.insert(backwards.begin(), entry.value);
    return true;
  });
  EXPECT_EQ(backwards, forwards);
}

TEST(IntervalIndex, FindsWhatAListDoesAndLeavesItsCopiesAlone) {
  test::Random random(5);
  std::pair<Index, Intervals> now;
  std::pair<Index, Intervals> earlier;
  for (int64_t step = 0; step < 3000 && !HasFailure(); ++step) {
    auto& [index, all] = now;
    // It grows to several leaves, and then empties.
    if (!all.empty() && random.below(3000) < step) {
      const auto interval = *std::next(all.begin(), random.below(std::ssize(all)));
      EXPECT_TRUE(index.erase(interval, interval->times));
      EXPECT_FALSE(index.erase(interval, interval->times));
      all.erase(interval);
    } else {
      const Time start = random.one_in(2) ? step / 4 : random.below(800);
      const auto interval = std::make_shared<Interval>(
          step, TimeRange{start, start + random.below(random.one_in(40) ? 500 : 4)});
      index.insert(interval, interval->times);
      all.insert(interval);
    }
    if (step % 5 != 0) continue;
    const Time start = random.below(900);
    for (const auto& [each, list] : {now, earlier})
      expect_same(each, list, {start, start + random.below(20)});
    if (step % 50 == 0) earlier = now;
  }
}

TEST(PackedInts, GivesBackAnyValuesAndTakesNothingForACounter) {
  test::Random random(1);
  for (int bits = 0; bits <= 64; ++bits) {
    std::vector<uint64_t> values(1 + random.below(40));
    const uint64_t base = static_cast<uint64_t>(random.below(INT64_MAX)) * 2;
    const uint64_t step = random.one_in(2) ? 0 : random.below(INT64_MAX) - INT64_MAX / 2;
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] =
          base + step * i +
          (bits == 0 ? 0 : static_cast<uint64_t>(random.below(INT64_MAX)) * 2 >> (64 - bits));
    }
    const PackedInts packed(values);
    for (size_t i = 0; i < values.size(); ++i) ASSERT_EQ(packed[i], values[i]) << bits;
  }
  EXPECT_EQ(PackedInts::of(1000, [](size_t i) { return 7 - 3 * i; }).bytes(), 0);
  EXPECT_LE(PackedInts::of(1000, [](size_t i) { return (i << 40) + i % 100; }).bytes(), 1008);
}

struct Blob {
  size_t size;
  size_t bytes() const { return size; }
};

TEST(Residency, DropsWhatWasUsedLeastRecentlyAndWhatHasNoOwner) {
  const auto residency = std::make_shared<Residency>(28'571);
  std::string made;
  {
    const Residency::Owner owner(residency);
    for (const char name : std::string("abacab")) {
      std::ignore =
          owner.get<Blob>({Residency::Slot::column, {&name, 1}}, Keep::yes, [&]() -> Result<Blob> {
            made += name;
            return Blob{10'000};
          });
      EXPECT_LE(residency->bytes(), 25'000);
    }
  }
  EXPECT_EQ(made, "abcb");
  EXPECT_EQ(residency->bytes(), 0);
}

}  // namespace
}  // namespace tailrace::store
