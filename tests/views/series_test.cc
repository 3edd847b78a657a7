#include "views/series.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "cache/resolver.h"
#include "support/expect.h"
#include "support/memory_chunk.h"

namespace tailrace::views {
namespace {

using Points = std::vector<Point>;

class SeriesTest : public testing::Test {
 protected:
  /// One chunk, with a row at each of 100 times from `start`.
  void add_chunk(Time start) {
    std::vector<test::TestRow> rows;
    rows.reserve(100);
    for (Time time = start; time < start + 100; ++time) {
      rows.push_back({{++serial}, time, {}, {{"a", random.below(100)}}});
    }
    source.add("/a", rows);
  }

  Points plot(cache::Resolver& with, TimeRange times, int64_t buckets) const {
    cache::Scope scope(with);
    return series(scope, source.snapshot()->store_id, {"/a", {"a"}, "log_time", times, buckets})
        ->points;
  }
  Points plot(TimeRange times, int64_t buckets) { return plot(resolver, times, buckets); }

  test::Random random{3};
  int64_t serial = 0;
  test::TestSource source;
  cache::Resolver resolver{source.stores.hub(),
                           std::make_shared<store::Residency>(size_t{1} << 28)};
};

TEST_F(SeriesTest, GivesEveryRowWhenZoomedIn) {
  source.add("/a", {{{1}, -3, {}, {{"a", 7}}}, {{2}, 4, {}, {{"b", 1}}}, {{3}, 9, {}, {{"a", 8}}}});
  source.add(Clear{"/", true, {4}, {{"log_time", 5}}});
  EXPECT_EQ(plot({-10, 10}, 100), (Points{{-3, 7}, {5, std::nullopt}, {9, 8}}));
}

TEST_F(SeriesTest, SpikesSurviveAndTheSizeFollowsThePixels) {
  for (Time start = 0; start < 50'000; start += 100) add_chunk(start);
  source.add("/a", {{{0}, 12'345, {}, {{"a", 1000}}}, {{0, 1}, 12'346, {}, {{"a", -1000}}}});
  const Points points = plot({0, 49'999}, 50);
  EXPECT_LE(points.size(), 8 * 50 + 8);
  EXPECT_TRUE(std::ranges::is_sorted(points, {}, &Point::time));
  EXPECT_EQ(std::ranges::count(points, Point{12'345, 1000}), 1);
  EXPECT_EQ(std::ranges::count(points, Point{12'346, -1000}), 1);
}

TEST_F(SeriesTest, WorksAtTheEndsOfTime) {
  source.add("/a", {{{1}, min_time, {}, {{"a", 1}}}, {{2}, max_time, {}, {{"a", 2}}}});
  EXPECT_EQ(plot(TimeRange::all(), 1), (Points{{min_time, 1}, {max_time, 2}}));
  EXPECT_EQ(plot({max_time - 1, max_time}, 10), (Points{{max_time, 2}}));
}

TEST_F(SeriesTest, AppendingAtTheHeadLeavesThePastCached) {
  for (Time start = 0; start < 50'000; start += 100) add_chunk(start);
  plot({0, 60'000}, 100);
  source.counts.loads = 0;
  plot({0, 60'000}, 100);
  EXPECT_EQ(source.counts.loads, 0);

  add_chunk(50'000);
  EXPECT_GT(resolver.statistics()["series tile"].evictions["new_rows"], 0);
  EXPECT_EQ(plot({0, 60'000}, 100).back().time, 50'099);
  EXPECT_LT(source.counts.loads, 50);
}

TEST_F(SeriesTest, RowsThatPassATilesEndDoNotHaveItReadAgain) {
  // With no room for finer tiles, only those near the head are split.
  const auto plot_in_no_room = [&] {
    cache::Scope scope(resolver);
    const SeriesQuery query{"/a", {"a"}, "log_time", {0, 200'000}, 100, /*room=*/0};
    return series(scope, source.snapshot()->store_id, query)->points;
  };
  int most_loads = 0;
  for (Time start = 0; start < 70'000; start += 100) {
    add_chunk(start);
    if (start % 1000 != 0) continue;
    source.counts.loads = 0;
    ASSERT_EQ(plot_in_no_room().back().time, start + 99);
    most_loads = std::max<int>(most_loads, source.counts.loads);
  }
  EXPECT_LT(most_loads, 100);
}

TEST_F(SeriesTest, ACachedPlotIsNeverStale) {
  for (int step = 0; step < 200; ++step) {
    if (random.one_in(10)) {
      source.add(Clear{"/a", false, {++serial}, {{"log_time", random.below(5000)}}});
    } else if (step > 190) {
      source.add_static("/a", {{++serial}, 0, {}, {{"a", step}}});
    } else {
      add_chunk(random.below(5000));
    }
    const TimeRange times{random.below(2000), 2000 + random.below(3000)};
    const int64_t buckets = 1 + random.below(300);
    cache::Resolver fresh(source.stores.hub(), std::make_shared<store::Residency>(size_t{1} << 28));
    ASSERT_EQ(plot(times, buckets), plot(fresh, times, buckets)) << step;
  }
  EXPECT_GT(resolver.statistics()["series tile"].hits, 0);
}

TEST_F(SeriesTest, TheCacheKeepsToItsBudget) {
  cache::Resolver small(source.stores.hub(), std::make_shared<store::Residency>(342'856));
  for (Time start = 0; start < 20'000; start += 100) add_chunk(start);
  EXPECT_EQ(plot(small, {0, 20'000}, 8000), plot({0, 20'000}, 8000));
  EXPECT_LE(small.statistics()["series tile"].bytes, 100'000);
  EXPECT_GT(small.statistics()["series tile"].evictions["space"], 0);
}

}  // namespace
}  // namespace tailrace::views
