#include <gmock/gmock.h>

#include <fstream>

#include "support/expect.h"
#include "support/temporary_folder.h"
#include "tailrace/database.h"
#include "tailrace/tailrace.h"

namespace tailrace {
namespace {

TEST(DatabaseMetrics, AnswersFromAProjectUntilItIsClosed) {
  const test::TemporaryFolder folder;
  std::ofstream(folder / "battery.yaml") << R"(
table: /battery
timeseries: log_time
dimensions: [{column: robot}]
measures: [{name: lowest, expression: min(volts)}]
)";
  Database db =
      *Database::open({}, {.labels = {{"robot", "r7"}}, .hub = Hub(), .project = folder / ""});
  Recording recording("rover");
  ASSERT_TRUE(test::ok(recording.add_sink(db.sink())));
  recording.log("/battery", std::string(R"({"volts": 20})"), {.time_ns = 1});
  recording.log("/battery", std::string(R"({"volts": 24})"), {.time_ns = 9});
  ASSERT_TRUE(test::ok(recording.close()));

  const MetricsQuery query{.view = "battery",
                           .dimensions = {"robot"},
                           .where = {"robot", MetricsFilter::Op::eq, {"r7"}},
                           .time_range = {.last = "5ns"}};
  const Result<MetricsAnswer> answer = db.metrics(query);
  ASSERT_TRUE(test::ok(answer));
  EXPECT_EQ(answer->table[0].json(), R"({"robot":"r7","lowest":24})");
  EXPECT_FALSE(answer->is_hit);
  EXPECT_TRUE(db.metrics(query)->is_hit);
  EXPECT_EQ(db.sql(*db.metrics_sql(query))->row_count(), 1);
  EXPECT_EQ(db.metrics_time_range("battery")->watermark, 9);
  EXPECT_EQ(db.metrics_views()->at(0).measures.at(0).name, "lowest");

  ASSERT_TRUE(test::ok(db.close()));
  EXPECT_EQ(db.metrics(query).status().message(), "the database is closed");
}

}  // namespace
}  // namespace tailrace
