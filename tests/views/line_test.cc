#include <cmath>
#include <map>

#include "support/memory_chunk.h"
#include "views/plot_store.h"
#include "views/series.h"

namespace tailrace::views {

// NOLINTNEXTLINE(readability-identifier-naming,misc-use-anonymous-namespace): found by ADL.
static void PrintTo(const Point& point, std::ostream* out) {
  *out << point.time << ':' << point.value.value_or(NAN);
}

namespace {

using Points = std::vector<Point>;
constexpr std::nullopt_t gap = std::nullopt;

class LineTest : public test::PlotStore {
 protected:
  Points points(TimeRange times, int64_t buckets) {
    return ask(line, query(times, buckets)).points;
  }

  /// Each sample and break, by bucket.
  std::map<int64_t, Points> by_bucket(int level) const {
    std::map<int64_t, Points> buckets;
    for (const auto& [time, json] : history) {
      if (json == "null") continue;
      const bool breaks = !json || json == "NaN";
      buckets[time >> level].push_back({time, breaks ? gap : std::optional(std::stod(*json))});
    }
    return buckets;
  }

  /// The first, lowest, highest and last.
  static Points extremes(Points all) {
    std::erase_if(all, [](const Point& point) { return !point.value; });
    if (all.empty()) return {};
    const auto [first, last] = std::ranges::minmax(
        all, {}, [](const Point& point) { return std::pair(point.time, point.value); });
    const auto [lowest, highest] = std::ranges::minmax(
        all, {}, [](const Point& point) { return std::pair(point.value, point.time); });
    return {first, lowest, highest, last};
  }

  void expect_brute_force(const SeriesQuery& question) {
    const Points drawn = ask(line, question).points;
    const int level = *level_for(question);
    const std::map<int64_t, Points> buckets = by_bucket(level);
    ASSERT_TRUE(std::ranges::is_sorted(drawn, {}, &Point::time));
    ASSERT_LE(drawn.size(), 7 * (2 * question.buckets + 3));

    std::map<int64_t, Points> drawn_by_bucket;
    for (const Point& point : drawn) {
      ASSERT_GT(std::ranges::count(buckets.at(point.time >> level), point), 0);
      drawn_by_bucket[point.time >> level].push_back(point);
    }
    Points all;
    for (const auto& [index, bucket] : buckets) {
      all.insert(all.end(), bucket.begin(), bucket.end());
      if (!question.times.contains({index << level, ((index + 1) << level) - 1})) continue;
      ASSERT_EQ(extremes(drawn_by_bucket[index]), extremes(bucket));
    }

    // Two samples with empty buckets between them are joined just if no break lies between.
    for (size_t i = 0; i < drawn.size(); ++i) {
      const auto next = std::find_if(drawn.begin() + i + 1, drawn.end(),
                                     [](const Point& point) { return point.value.has_value(); });
      if (!drawn[i].value || next == drawn.end()) continue;
      const TimeRange span{drawn[i].time, next->time};
      if ((span.max >> level) - (span.min >> level) < 2) continue;
      if (!question.times.contains(span)) continue;
      ASSERT_EQ(next != drawn.begin() + i + 1, breaks_in(span)) << span.min << " to " << span.max;
    }

    // What is nearest beyond each end comes too, or something of the same bucket.
    const auto inside = std::ranges::lower_bound(all, question.times.min, {}, &Point::time);
    if (inside != all.begin()) {
      ASSERT_FALSE(drawn.empty());
      ASSERT_EQ(drawn.front().time >> level, std::prev(inside)->time >> level);
    }
    const auto beyond = std::ranges::upper_bound(all, question.times.max, {}, &Point::time);
    if (beyond != all.end()) {
      ASSERT_FALSE(drawn.empty());
      ASSERT_TRUE(!drawn.back().value || drawn.back().time >> level == beyond->time >> level);
    }
  }

  /// At the span's start, only a clear that no row of its time follows counts.
  bool breaks_in(TimeRange span) const {
    const auto after = std::ranges::upper_bound(history, span.min, {}, &Logged::time);
    return !std::prev(after)->json || std::any_of(after, history.end(), [&](const Logged& logged) {
      return logged.time <= span.max && (!logged.json || logged.json == "NaN");
    });
  }
};

TEST_F(LineTest, AgreesWithBruteForceWhileRowsArrive) {
  const auto value = [&] {
    return random.one_in(12) ? std::string(random.one_in(2) ? "NaN" : "null")
                             : concat(random.below(200) - 100, ".5");
  };
  for (int round = 0; round < 12; ++round) {
    log_at_random(15, value);
    for (int turn = 0; turn < 12; ++turn) {
      SeriesQuery question = any_query();
      SCOPED_TRACE(concat(question.times.min, "..", question.times.max, " in ", question.buckets));
      ASSERT_NO_FATAL_FAILURE(expect_brute_force(question));
      const Series merged = ask(line, question);
      cache::Resolver fresh(live.stores.hub(), live.residency);
      question.room = 0;
      ASSERT_EQ(merged.points, ask(fresh, line, question).points);
    }
  }
}

TEST_F(LineTest, ValuesThatAreNotFiniteBreakOnlyTheLine) {
  for (Time time = 0; const char* json : {"1.5", "NaN", "Infinity", "2.5", "null", "3.5"}) {
    write(time++, json);
  }
  live.flush();
  EXPECT_EQ(points({0, 9}, 10), (Points{{0, 1.5}, {1, gap}, {3, 2.5}, {5, 3.5}}));
  EXPECT_EQ(ask(series, query({0, 9}, 10)).points, (Points{{0, 1.5}, {3, 2.5}, {5, 3.5}}));
}

TEST_F(LineTest, ReachesNeighboursHoweverFarAndFollowsThem) {
  const Time far = Time{1} << 60;
  log(-far, "1");
  EXPECT_EQ(points({0, 100}, 100), (Points{{-far, 1}}));
  log(far, "2");
  EXPECT_EQ(points({0, 100}, 100), (Points{{-far, 1}, {far, 2}}));
  log(-5000, "3");
  clear(5000);
  EXPECT_EQ(points({0, 100}, 100), (Points{{-5000, 3}, {5000, gap}}));
  EXPECT_LT(resolver.statistics()["series tile"].entries, 300);
}

TEST_F(LineTest, AClearAndARowOfOneTimeCountInTheirOrder) {
  clear(10);
  log(10, "1");
  log(20, "2");
  clear(20);
  log(30, "3");
  EXPECT_EQ(points({11, 40}, 100), (Points{{10, 1}, {20, gap}, {20, 2}, {20, gap}, {30, 3}}));
}

TEST_F(LineTest, WorksAtTheEndsOfTime) {
  test::TestSource source;
  source.add("/t", {{{1}, min_time, {}, {{"a", 1}}}, {{2}, max_time, {}, {{"a", 2}}}});
  cache::Resolver with(source.stores.hub(), live.residency);
  for (const TimeRange times : {TimeRange::all(), {0, 0}, {max_time, max_time}}) {
    cache::Scope scope(with);
    EXPECT_EQ(line(scope, source.snapshot()->store_id, {"/t", {"a"}, "log_time", times})->points,
              (Points{{min_time, 1}, {max_time, 2}}));
  }
}

TEST_F(LineTest, AStaticValueSpansTheRangeUntilItIsCleared) {
  log(5, "1");
  live.write("/t", {.json = R"({"v":7})", .is_static = true});
  live.flush();
  EXPECT_EQ(ask(line, query({0, 9000}, 9000 / 2)), (Series{{{0, 7}, {9000, 7}}, {}, true}));
  live.clear("/t", false, {.is_static = true});
  EXPECT_EQ(points({0, 9000}, 10), Points());
}

/// Every use of one of its chunks counts as two loads: of its times, and of its values.
class PyramidTest : public testing::Test {
 protected:
  static constexpr int chunks = 1024;
  static constexpr Time chunk_length = 1000;
  static constexpr Time end = chunks * chunk_length;

  PyramidTest() {
    for (Time start = 0; start < end; start += chunk_length) add_chunk(start);
  }

  void add_chunk(Time start) {
    std::vector<test::TestRow> rows;
    for (Time time = start; time < start + chunk_length; time += chunk_length / 8) {
      rows.push_back({{time}, time, {}, {{"a", time % 7}, {"b", time % 5}}});
    }
    source.add("/t", rows);
  }

  int chunks_read_for(TimeRange times, const std::string& field = "a") {
    source.counts.loads = 0;
    cache::Scope scope(resolver);
    const size_t room = residency->budget().room_for_answers();
    EXPECT_TRUE(test::ok(
        line(scope, source.snapshot()->store_id, {"/t", {field}, "log_time", times, 500, room})));
    return source.counts.loads / 2;
  }

  test::TestSource source;
  std::shared_ptr<store::Residency> residency = std::make_shared<store::Residency>(size_t{1} << 31);
  cache::Resolver resolver{source.stores.hub(), residency};
};

TEST_F(PyramidTest, AfterTheFirstLookNoZoomReadsMoreThanAFewChunks) {
  EXPECT_LT(chunks_read_for({0, end}), chunks * 1.1);
  test::Random random(1);
  for (Time span = end; span > 100; span = span * 2 / 3) {
    const Time start = random.below(end - span + 1);
    EXPECT_LE(chunks_read_for({start, start + span}), span > end / 32 ? 0 : 40) << span;
  }
}

TEST_F(PyramidTest, AnAppendRecomputesOneTileAtEachLevel) {
  chunks_read_for({0, end});
  for (Time head = end; head < end + 40 * chunk_length; head += chunk_length) {
    const uint64_t before = resolver.statistics()["series tile"].misses;
    add_chunk(head);
    EXPECT_LE(chunks_read_for({0, head + chunk_length}), 20);
    EXPECT_LE(resolver.statistics()["series tile"].misses - before, 14);
  }
}

TEST_F(PyramidTest, InASmallCacheTheTilesDoNotPushEachOtherOut) {
  residency = std::make_shared<store::Residency>(size_t{8} << 20);
  cache::Resolver small(source.stores.hub(), residency);
  const size_t room = residency->budget().room_for_answers();
  const auto plot_both = [&] {
    for (const char* field : {"a", "b"}) {
      cache::Scope scope(small);
      ASSERT_TRUE(test::ok(line(scope, source.snapshot()->store_id,
                                {"/t", {field}, "log_time", {0, end}, 500, room})));
    }
  };
  plot_both();
  source.counts.loads = 0;
  plot_both();
  EXPECT_EQ(source.counts.loads, 0);
  EXPECT_LE(small.statistics()["series tile"].bytes, room / 2);
}

TEST_F(PyramidTest, WhereBoundsAreUnknownNeighboursCostOnePassEach) {
  // Its publish_time is minus its log_time, and has no index.
  source.counts.loads = 0;
  cache::Scope scope(resolver);
  const SeriesQuery query{"/t", {"a"}, "publish_time", {Time{1} << 40, (Time{1} << 40) + 9}, 10};
  EXPECT_EQ(line(scope, source.snapshot()->store_id, query)->points, (Points{{0, 0}}));
  EXPECT_LE(source.counts.loads, 4 * chunks);
}

TEST_F(PyramidTest, ChunksThatAllOverlapAreNotReadOverAndOver) {
  for (Time shift = 0; shift < 2000; ++shift) {
    source.add("/t", {{{shift, 1}, shift, {}, {{"a", 1}}}, {{shift, 2}, end - shift, {}, {}}});
  }
  EXPECT_LT(chunks_read_for({0, end}), 4 * (chunks + 2000));
}

}  // namespace
}  // namespace tailrace::views
