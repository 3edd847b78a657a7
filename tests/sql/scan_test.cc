#include <gtest/gtest.h>

#include <atomic>

#include "columns/format.h"
#include "sql/outline.h"
#include "sql/query.h"
#include "support/expect.h"
#include "support/memory_chunk.h"

namespace tailrace::sql {
namespace {

struct TextSink final : ResultSink {
  Status begin(const Fields& /*fields*/) override { return {}; }
  Status end() override { return {}; }
  Status write(std::span<const Column> columns, int64_t rows) override {
    for (int64_t row = 0; row < rows; ++row) {
      for (const Column& column : columns) {
        if (!text.empty()) text += ' ';
        columns::append_text(text, *column, row);
      }
    }
    return {};
  }

  std::string text;
};

/// The topic t has 100 chunks. Row n is logged at n seconds, on frame 999 - n, and has a = n.
class ScanTest : public testing::Test {
 protected:
  ScanTest() {
    for (int64_t first = 0; first < 1000; first += 10) {
      std::vector<test::TestRow> rows;
      rows.reserve(10);
      for (int64_t n = first; n < first + 10; ++n) {
        rows.push_back({{n}, n * nanos_per_second, 999 - n, {{"a", n}, {"b", n % 7}}});
      }
      source.add("t", rows);
    }
    source.add("other", {{{0}, 0, {}, {{"a", 1}}}});
  }

  std::string run(const std::string& sql) {
    source.counts.loads = 0;
    TextSink sink;
    EXPECT_TRUE(test::ok(query(source.stores, sql, {.trusted = true}, sink))) << sql;
    return sink.text;
  }

  /// Checks the answer against that of the same query where nothing can be pruned, and returns how
  /// many chunks were loaded. A table function anywhere in a query turns pruning off.
  int loads_for(const std::string& sql) {
    const std::string unpruned = run("SELECT q.* FROM (" + sql + ") q, range(1)");
    EXPECT_EQ(run(sql), unpruned) << sql;
    return source.counts.loads;
  }
  int loads_where(const std::string& condition) {
    return loads_for("SELECT count(*), sum(a) FROM t WHERE " + condition);
  }

  test::TestSource source;
};

TEST_F(ScanTest, LoadsOnlyTheTopicAndDecodesOnlyTheFieldsAskedFor) {
  EXPECT_EQ(run("SELECT sum(b) FROM t"), "2997");
  EXPECT_EQ(source.counts.loads, 100);
  EXPECT_EQ(source.counts.decodes[0], 0);
  EXPECT_EQ(source.counts.decodes[1], 100);
  EXPECT_EQ(source.counts.decodes[2], 0);
}

TEST_F(ScanTest, SkipsChunksOutsideTheTimeBounds) {
  EXPECT_EQ(loads_where("log_time < '1970-01-01 00:00:25'"), 3);
  EXPECT_EQ(loads_where("'1970-01-01 00:16:30' <= t.LOG_TIME AND b = 1"), 1);
  EXPECT_EQ(loads_where("log_time = TIMESTAMP '1970-01-01' + INTERVAL 95 SECONDS"), 1);
  EXPECT_EQ(loads_where("log_time > DATE '1970-01-02'"), 0);
  EXPECT_EQ(loads_where("log_time >= make_timestamp_ns(980000000000)"), 2);
  EXPECT_EQ(loads_where("epoch_ns(log_time) BETWEEN 9000000000 AND 10000000000"), 2);
  EXPECT_EQ(loads_where("frame >= 985 AND frame < 989.5"), 2);
  EXPECT_EQ(loads_for("WITH early AS (FROM t x WHERE x.frame > 995) SELECT max(a) FROM early"), 1);
}

TEST_F(ScanTest, SkipsNothingWhereThatCouldChangeTheAnswer) {
  for (const char* condition : {
           "frame < 5 OR b = 1",
           "NOT (frame < 995 AND b = 1)",
           "frame NOT BETWEEN 5 AND 995",
           "frame <> 5",
           "frame < a",
           "frame < 5 + a",
           "frame <= 5::FLOAT",
           "(frame < 5) IS NOT TRUE",
           "publish_time < '1969-12-31 23:59:00'",
           "log_time::DATE = DATE '1970-01-01'",
       }) {
    EXPECT_EQ(loads_where(condition), 100) << condition;
  }
  for (const char* sql : {
           "SELECT sum(a) FROM t WHERE frame < 5 AND a < (SELECT max(a) FROM t)",
           "SELECT sum(a) FROM t WHERE frame < 5 AND a < (SELECT max(a) FROM query_table('t'))",
           "SELECT sum(b) FROM t x(l, p, f, r, frame) WHERE frame < 5",
           "SELECT sum(a) FROM (SELECT a, a AS frame FROM t) WHERE frame < 5",
           "WITH t AS (SELECT a, a AS frame FROM main.t) SELECT sum(a) FROM t WHERE frame < 5",
           "SELECT count(*) FILTER (WHERE frame < 5), count(*) FROM t",
           "SELECT count(*) < 200 FROM t WHERE frame < 500 USING SAMPLE 200 ROWS",
       }) {
    EXPECT_GE(loads_for(sql), 100) << sql;
  }
}

TEST_F(ScanTest, RandomBoundsGiveTheSameAnswerPrunedAndUnpruned) {
  test::Random random(4);
  const auto comparison = [&] {
    const char* relation = std::array{" < ", " <= ", " = ", " >= ", " > "}.at(random.below(5));
    const int64_t edge = 10 * random.below(100) + random.below(3) - 1;
    const bool on_frame = random.one_in(2);
    const std::string column = on_frame ? "frame" : "log_time";
    const std::string bound =
        on_frame ? concat(edge, ".", 5 * random.below(2))
                 : concat("make_timestamp_ns(", edge * nanos_per_second + random.below(3) - 1, ")");
    return random.one_in(2) ? column + relation + bound : bound + relation + column;
  };
  int loads = 0;
  for (int round = 0; round < 40; ++round)
    loads += loads_where(comparison() + " AND " + comparison());
  EXPECT_LT(loads, 40 * 50);
}

TEST_F(ScanTest, OnlyTheFirstHundredConditionsPrune) {
  const auto after = [](int others) {
    std::string condition;
    for (int i = 1; i <= others; ++i) append(condition, "frame > -", i, " AND ");
    return condition + "frame < 5";
  };
  EXPECT_EQ(loads_where(after(99)), 1);
  EXPECT_EQ(loads_where(after(100)), 100);
}

TEST(OutlineTest, AStopEndsIt) {
  const auto database = Database::open({});
  ASSERT_TRUE(test::ok(database.status()));
  const std::string tree = *database->parse("FROM t WHERE frame > 1");
  std::stop_source stop;
  EXPECT_TRUE(outline(*database, tree, stop.get_token()).ok());
  stop.request_stop();
  EXPECT_EQ(outline(*database, tree, stop.get_token()).status().code(), StatusCode::cancelled);
}

TEST_F(ScanTest, AStaticFieldHidesItsTemporalValuesOnly) {
  source.add_static("t", {{5000}, 0, {}, {{"a", -1}}, true});
  EXPECT_EQ(run("SELECT count(*), count(log_time), sum(a), sum(b) FROM t"), "1001 1000 -1 2997");
  source.add_static("t", {{5001}, 0, {}, {{"b", -2}}});
  EXPECT_EQ(run("SELECT count(*), count(log_time), count(a), sum(b) FROM t"), "1 0 0 -2");
}

TEST_F(ScanTest, AStopEndsTheReadingOfRowsAndOfFields) {
  source.has_schemas = false;
  for (int64_t n = 0; n < 100; ++n) source.add("schemaless", {{{n}, n, {}, {{"a", n}}}});
  for (const char* topic : {"t", "schemaless"}) {
    std::stop_source stop;
    std::atomic<int> reads = 0;
    source.counts.on_read = [&] {
      ++reads;
      stop.request_stop();
    };
    TextSink sink;
    // Or else each of a large machine's cores would begin a chunk.
    const std::string sql = concat("SET threads = 2; SELECT sum(a) FROM ", topic);
    const Status status =
        query(source.stores, sql, {.trusted = true, .stop = stop.get_token()}, sink);
    EXPECT_EQ(status.code(), StatusCode::cancelled) << topic;
    EXPECT_LT(reads, 50) << topic;
  }
}

}  // namespace
}  // namespace tailrace::sql
