#include "metrics/harness.h"
#include "store/collection.h"
#include "store/compaction.h"
#include "store/drop.h"

namespace tailrace::test {
namespace {

using testing::HasSubstr;

constexpr Time step = nanos_per_second / 10;

class Recordings : public Metrics {
 protected:
  Recordings() { open(); }

  void view(const std::string& measure, const std::string& source = "table: /t") {
    write("v.yaml", concat(source, "\ntimeseries: log_time\nmeasures:\n- name: m\n  expression: ",
                           measure, '\n'));
  }
  /// Each in a chunk of its own, with "a" as its number.
  void log_rows(int64_t from, int64_t to) {
    for (int64_t n = from; n < to; ++n) live.log("/t", n * step, n);
  }
  uint64_t buckets_computed_by(const std::string& members, const std::string& expected) {
    const uint64_t before = cached("bucket").misses;
    EXPECT_EQ(rows(members), expected);
    return cached("bucket").misses - before;
  }
};

TEST_F(Recordings, ARefreshComputesOnlyTheNewestBuckets) {
  view("sum(a)");
  log_rows(0, 400);
  EXPECT_GE(buckets_computed_by("", "79800"), 400 / 24);
  EXPECT_TRUE(ask()->is_hit);
  log_rows(400, 401);
  EXPECT_THAT(buckets_computed_by("", "80200"), testing::AnyOf(1, 2));
  EXPECT_EQ(buckets_computed_by(R"("limit": 5)", "80200"), 0);
}

TEST_F(Recordings, ALateRowRedoesOnlyItsOwnBucket) {
  view("count(*)");
  log_rows(0, 400);
  ASSERT_EQ(rows(), "400");
  live.log("/t", 100 * step + 1, 0);
  EXPECT_EQ(cached("bucket").evictions["new_rows"], 1);
  EXPECT_EQ(buckets_computed_by("", "401"), 1);
}

TEST_F(Recordings, AnAnswerAboutThePastOutlivesNewRows) {
  view("count(*)");
  log_rows(0, 100);
  const std::string past = R"("time_range": {"start": "1s", "end": "3s"})";
  ASSERT_EQ(rows(past), "20");
  log_rows(100, 110);
  EXPECT_TRUE(ask(past)->is_hit);
}

TEST_F(Recordings, AMovingRangeReusesTheBucketsInsideIt) {
  write("m.sql", R"(SELECT publish_time AS log_time, a * 2 AS a FROM "/t" WHERE a >= 0;)");
  for (const char* source : {"table: /t", "model: m"}) {
    view("count(*)", source);
    const int64_t first = source[0] == 't' ? 0 : 401;
    log_rows(first, first + 400);
    const std::string last = R"("time_range": {"last": "30s"})";
    EXPECT_GE(buckets_computed_by(last, "300"), 10);
    log_rows(first + 400, first + 401);
    EXPECT_LE(buckets_computed_by(last, "300"), 5) << source;
  }
}

TEST_F(Recordings, WhatLooksAcrossRowsIsComputedWhole) {
  log_rows(0, 100);
  write("lag.sql", R"(SELECT log_time, a - lag(a) OVER (ORDER BY log_time) AS a FROM "/t")");
  write("join.sql", R"(SELECT x.* FROM "/t" x JOIN "/t" y ON x.a = y.a + 50)");
  write("top.sql", R"(FROM "/t" ORDER BY a DESC LIMIT 3)");
  write("macro.sql", R"(SELECT make_timestamp(0) AS log_time, wavg(a, 1) AS a FROM "/t")");
  for (const auto& [measure, source, expected] : std::vector<std::array<std::string, 3>>{
           {"median(a)", "table: /t", "49.5"},
           {"count(DISTINCT a % 7)", "table: /t", "7"},
           {"wavg(a, 1) + count(*)", "table: /t", "149.5"},
           {"avg(log_time)", "table: /t", "1970-01-01T00:00:04.95Z"},
           {R"(count(*) FILTER (a > (SELECT avg(a) FROM "/t")))", "table: /t", "50"},
           {"sum(a)", "model: lag", "99"},
           {"count(*)", "model: join", "50"},
           {"sum(a)", "model: top", "294"},
           {"sum(a)", "model: macro", "49.5"}}) {
    view(measure, source);
    EXPECT_EQ(buckets_computed_by("", expected), 0) << measure << source;
    EXPECT_TRUE(ask()->is_hit);
  }
}

TEST_F(Recordings, BucketsKeepWideAndUnusualTypes) {
  log_rows(0, 100);
  for (const auto& [measure, expected] : std::vector<std::pair<std::string, std::string>>{
           {"(sum(a + 9000000000000000000) - 900000000000000000000)::BIGINT", "4950"},
           {"sum(a * 0.01) = 49.5", "true"},
           {"max(a::FLOAT / 10)", "9.9"},
           {"typeof(max(a) * 1e0)", "DOUBLE"},
           {"max(log_time) - min(log_time)", "00:00:09.9"},
           {"max([a, 1])", "[99, 1]"},
           {"count(*) FILTER (a < 0)", "0"}}) {
    view(measure);
    EXPECT_GT(buckets_computed_by("", expected), 1) << measure;
  }
}

TEST_F(Recordings, WhatReadsTheClockIsNotKept) {
  log_rows(0, 10);
  for (const char* measure : {"max(random())", "epoch(now()) - count(*)", "max(current_date)",
                              "count(*) FILTER (log_time < ago(INTERVAL 1 SECOND))"}) {
    view(measure);
    ASSERT_TRUE(ok(ask()));
    EXPECT_FALSE(ask()->is_hit) << measure;
  }
}

TEST_F(Recordings, AJoinedTopicEvictsToo) {
  log_rows(0, 10);
  live.log("/limit", 0, 3, /*is_static=*/true);
  write("m.sql", R"(SELECT t.* FROM "/t" t, "/limit" l WHERE t.a < l.a)");
  view("count(*)", "model: m");
  ASSERT_EQ(rows(), "3");
  live.log("/limit", 0, 7, /*is_static=*/true);
  EXPECT_EQ(rows(), "7");
}

TEST_F(Recordings, ANewRecordingAddsItsOwnBuckets) {
  view("count(*)");
  log_rows(0, 100);
  ASSERT_EQ(rows(), "100");
  {
    LiveStore other(size_t{1} << 20, hub);
    other.log("/t", 5, 5);
    EXPECT_EQ(buckets_computed_by("", "101"), 1);
  }
  EXPECT_EQ(buckets_computed_by("", "100"), 0);
}

TEST_F(Recordings, AViewWaitsForItsTopic) {
  view("count(*)");
  EXPECT_THAT(rows(), HasSubstr("v.yaml:1: table: no topic is named \"/t\""));
  log_rows(0, 2);
  EXPECT_EQ(rows(), "2");
}

TEST_F(Recordings, AnEditOfTheModelEvictsAndABrokenOneDoesNot) {
  log_rows(0, 100);
  write("m.sql", R"(FROM "/t")");
  view("count(*)", "model: m");
  ASSERT_EQ(rows(), "100");
  const uint64_t buckets = cached("bucket").entries;
  write("m.sql", R"(FROM "/t" WHERE nothing < 10)");
  const Result<metrics::Answer> kept = ask();
  EXPECT_EQ(spell_rows(kept), "100");
  EXPECT_TRUE(kept->is_hit);
  EXPECT_THAT(kept->warnings, testing::ElementsAre(HasSubstr("m.sql: Binder Error")));
  write("m.sql", R"(FROM "/t" WHERE a < 10)");
  EXPECT_EQ(rows(), "10");
  EXPECT_EQ(cached("bucket").evictions["input"], buckets);
}

TEST_F(Recordings, ARefusedEditIsTakenOnceItsFieldHasCome) {
  log_rows(0, 3);
  view("sum(a)");
  ASSERT_EQ(rows(), "3");
  view("sum(b)");
  EXPECT_EQ(rows(), "3");
  live.write("/t", {R"({"b": 40})"});
  live.flush();
  seconds += 5;
  EXPECT_EQ(rows(), "40");
}

/// Changes a store at random, and asks the same questions with and without the cache.
class Seeded : public Metrics, public testing::WithParamInterface<int> {
 protected:
  void add_rows() {
    for (int64_t count = 1 + random.below(5); count > 0; --count) {
      head += random.below(4) * step;
      const Time time = random.one_in(5) ? random.below(head + 1) : head;
      // Eighths add up exactly, in any order.
      const std::string x =
          random.one_in(9) ? "null" : concat(static_cast<double>(random.below(800)) / 8 + 0.125);
      const std::string k = random.one_in(9) ? "null" : concat("\"k", random.below(3), '"');
      LiveRow row{concat(R"({"n":)", random.below(100) - 20, R"(,"x":)", x, R"(,"k":)", k, '}'),
                  time};
      if (random.one_in(6)) row = {concat(R"({"s":)", random.below(9), '}'), time, {}, {}, {"s"}};
      live.write("/t", row);
    }
    live.flush();
  }

  void change() {
    const std::vector<store::ChunkPtr> chunks = live.snapshot()->topic("/t").chunks();
    const int64_t kind = random.below(20);
    if (kind == 0) {
      live.write(
          "/t",
          {.json = concat(R"({"s":)", random.below(9), '}'), .fields = {"s"}, .is_static = true});
      live.flush();
    } else if (kind == 1 && chunks.size() > 8) {
      live.change([&](auto& editor) { store::collect(editor, std::span(chunks).first(3)); });
    } else if (kind == 2) {
      const Time start = random.below(head + 1);
      live.change([&](auto& editor) {
        EXPECT_TRUE(ok(store::drop_range(editor, "/t", "log_time", {start, start + 5 * step})));
      });
    } else if (kind == 3 && chunks.size() > 4) {
      std::vector<store::ChunkPtr> last(chunks.end() - 4, chunks.end());
      std::erase_if(last, [](const auto& chunk) { return !store::is_worth_compacting(*chunk); });
      live.change([&](auto& editor) { EXPECT_TRUE(ok(store::compact(editor, last))); });
    } else {
      add_rows();
    }
  }

  void expect_as_uncached(const std::string& members) {
    const Result<metrics::Answer> fresh = ask(members + R"(, "use_cache": false)");
    const Result<metrics::Answer> kept = ask(members);
    ASSERT_TRUE(ok(fresh)) << members;
    ASSERT_EQ(spell_rows(kept), spell_rows(fresh)) << members;
    ASSERT_EQ(kept->outcome->collected, fresh->outcome->collected) << members;
    ASSERT_EQ(kept->end, fresh->end) << members;
  }

  Random random{static_cast<uint64_t>(GetParam())};
  Time head = 0;
};

TEST_P(Seeded, CachedEqualsUncached) {
  const std::vector<std::string> questions = {
      R"("measures": ["rows", "total", "mean", "top", "setting"])",
      R"("measures": ["rows", "share"], "dimensions": ["k"], "grain": "5s")",
      R"("measures": ["mean", "setting"], "grain": "2s", "time_range": {"last": "15s"}, "fill": true)",
      R"("measures": ["total"], "dimensions": ["k"], "time_range": {"last": "8s"}, "compare": true)",
      R"("measures": ["rows"], "time_range": {"start": "3s", "end": "21s"}, "where": {"k": {"neq": "k1"}})",
      R"("measures": ["middle", "rows"], "dimensions": ["k"], "time_range": {"start": "2s"})"};
  // With the model, the view's time is not the one that buckets go by.
  write(
      "m.sql",
      R"(SELECT epoch_ns(log_time) + n * 50000000 AS t, * FROM "/t" WHERE k IS DISTINCT FROM 'k2')");
  write("v.yaml",
        concat(GetParam() % 2 == 0 ? "table: /t\ntimeseries: log_time" : "model: m\ntimeseries: t",
               R"(
dimensions: [{column: k}]
measures:
- {name: rows, expression: count(*)}
- {name: total, expression: sum(n)}
- {name: mean, expression: avg(x)}
- {name: top, expression: max(k) FILTER (n > 50)}
- {name: setting, expression: sum(s)}
- {name: middle, expression: median(n)}
- {name: share, expression: total / rows, requires: [total, rows]}
)"));
  open();
  live.declare("/t",
               {"T", "jsonschema", R"({"type": "object", "properties": {"n": {"type": "integer"},
      "x": {"type": "number"}, "k": {"type": "string"}, "s": {"type": "integer"}}})"});
  add_rows();
  for (int round = 0; round < 150; ++round) {
    change();
    SCOPED_TRACE(round);
    ASSERT_NO_FATAL_FAILURE(expect_as_uncached(questions[random.below(std::ssize(questions))]));
  }
  CacheStatistics buckets = cached("bucket");
  EXPECT_GT(buckets.hits, 100);
  for (const char* cause : {"new_rows", "hidden", "collected", "dropped"})
    EXPECT_GT(buckets.evictions[cause], 0) << cause;
}

INSTANTIATE_TEST_SUITE_P(Metrics, Seeded, testing::Range(0, 4));

}  // namespace
}  // namespace tailrace::test
