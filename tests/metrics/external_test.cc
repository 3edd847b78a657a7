#include <latch>
#include <thread>

#include "metrics/file_connector.h"
#include "metrics/harness.h"
#include "metrics/yaml_map.h"
#include "sql/database.h"

namespace tailrace::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// A database that somebody else fills, with a log of the statements that it was sent.
class Server {
 public:
  explicit Server(std::string path) : path_(std::move(path)) {}

  void execute(const std::string& sql) const {
    const auto database = sql::Database::open({.trusted = true});
    ASSERT_TRUE(ok(database->execute(concat("ATTACH '", path_, "' AS d; USE d; ", sql))));
  }

  metrics::Driver driver() {
    return {"server",
            {{"host"}, {"password", false, /*is_secret=*/true}},
            [this](const metrics::Settings&) {
              return Result<std::unique_ptr<metrics::Connector>>(std::make_unique<Client>(*this));
            }};
  }

  /// The statements since the last call that have `text` in them.
  int64_t take_count(const std::string& text = "") {
    const std::scoped_lock lock(mutex_);
    return std::ranges::count_if(std::exchange(log_, {}), [&](const std::string& sql) {
      return sql.find(text) != std::string::npos;
    });
  }

  std::function<Status(const std::stop_token&)> before_each = [](auto&) { return Status(); };

 private:
  class Client final : public metrics::Connector {
   public:
    explicit Client(Server& server) : server_(server) {}

    const metrics::Dialect& dialect() const override { return metrics::duckdb_dialect(); }
    Result<metrics::Rows> run(const metrics::Statement& statement,
                              const std::stop_token& stop) override {
      {
        const std::scoped_lock lock(server_.mutex_);
        server_.log_.push_back(statement.sql);
      }
      TR_TRY(server_.before_each(stop));
      return metrics::FileConnector(metrics::FileConnector::Format::duckdb, server_.path_, at_once)
          .run(statement, stop);
    }

   private:
    Server& server_;
  };

  const std::string path_;
  std::mutex mutex_;
  std::vector<std::string> log_;
};

class External : public Metrics {
 protected:
  External() {
    server.execute(
        "CREATE TABLE t AS SELECT TIMESTAMP '2024-01-01 12:00:00' AS ts, 1 AS a; "
        "CREATE TABLE loads AS SELECT 1 AS id");
    write("db.yaml", "type: connector\ndriver: server\n");
    open({server.driver()});
  }

  void view(const std::string& more) {
    write("v.yaml",
          "connector: db\ntable: t\ntimeseries: ts\n"
          "measures: [{name: total, expression: sum(a)}]\n" +
              more);
  }
  void cached_view(const std::string& more = "") {
    view("cache: {enabled: true, key_sql: 'SELECT * FROM loads', key_ttl: 10s}\n" + more);
  }

  Server server{folder / "server.duckdb"};
};

TEST_F(External, CachingIsOffUnlessEnabledAndAKeyAloneIsWarnedOf) {
  view("cache:\n  key_sql: SELECT id FROM loads\n");
  ASSERT_EQ(rows(), "1");
  server.take_count();
  server.execute("UPDATE t SET a = 2");
  const Result<metrics::Answer> answer = ask();
  EXPECT_EQ(spell_rows(answer), "2");
  EXPECT_EQ(server.take_count(), 1);
  EXPECT_FALSE(answer->is_hit);
  EXPECT_EQ(answer->key_age, std::nullopt);
  EXPECT_THAT(answer->warnings,
              testing::ElementsAre(HasSubstr("v.yaml:6: cache.key_sql: not used")));
}

TEST_F(External, ResultsStayUntilTheKeyChanges) {
  cached_view();
  ASSERT_FALSE(ask()->is_hit);
  server.take_count();
  seconds += 9;
  EXPECT_EQ(ask()->key_age, std::chrono::seconds(9));
  EXPECT_EQ(server.take_count(), 0);

  seconds += 1;
  const Result<metrics::Answer> probed = ask();
  EXPECT_TRUE(probed->is_hit);
  EXPECT_EQ(probed->key_age, std::chrono::seconds(0));
  EXPECT_EQ(server.take_count(), 1);

  server.execute("UPDATE t SET a = 2; UPDATE loads SET id = 2");
  EXPECT_EQ(rows(), "1");
  EXPECT_EQ(rows(R"("use_cache": false)"), "2");
  seconds += 10;
  EXPECT_EQ(rows(), "2");
  EXPECT_EQ(cached("answer").entries, 1);
}

TEST_F(External, TheDefaultKeyIsTheWatermarkAndMissesLateRows) {
  view("cache: {enabled: true}");
  const std::string last = R"("time_range": {"last": "1d"})";
  ASSERT_EQ(rows(last), "1");
  server.execute("INSERT INTO t VALUES ('2024-01-01 11:00:00', 10)");
  server.take_count();
  seconds += 59;
  EXPECT_EQ(rows(last), "1");
  EXPECT_EQ(server.take_count(), 0);
  seconds += 1;
  EXPECT_EQ(rows(last), "1");
  EXPECT_EQ(server.take_count(), 1);
  server.execute("INSERT INTO t VALUES ('2024-01-01 12:00:00.000001', 100)");
  seconds += 60;
  EXPECT_EQ(rows(last), "111");
}

TEST_F(External, AWatermarkIsBoundIntoTheQueryAndCachedLikeTheKey) {
  server.execute("CREATE TABLE sealed AS SELECT TIMESTAMP '2024-01-01 11:00:00' AS until");
  cached_view("watermark: (SELECT until FROM sealed)");
  const std::string last = R"("time_range": {"last": "1h"})";
  ASSERT_EQ(rows(last), "null");
  EXPECT_THAT(*service->sql({.view = "v", .time_range = {.last = "1h"}}, {}),
              testing::AllOf(HasSubstr("2024-01-01 11:00:00.000000001"), Not(HasSubstr("sealed"))));
  server.execute("UPDATE sealed SET until = '2024-01-01 12:30:00'");
  EXPECT_EQ(rows(last), "null");
  seconds += 10;
  EXPECT_EQ(rows(last), "1");
}

TEST_F(External, KeysOfAnyTypeAreToldApart) {
  cached_view();
  for (const std::string select :
       {"NULL", "'NULL'", "''", "'' WHERE false", "'', ''", "0.1::DOUBLE",
        "0.10000000000000002::DOUBLE", "18446744073709551615::UBIGINT",
        "18446744073709551614::UBIGINT", "TIMESTAMP_NS '2024-01-01 00:00:00.000000001'",
        "TIMESTAMP_NS '2024-01-01 00:00:00.000000002'", "['a, b']", "['a', 'b']", "{'x': NULL}",
        "{'x': 'NULL'}", "'\\xFF'::BLOB", "'\\xFE'::BLOB"}) {
    server.execute("CREATE OR REPLACE TABLE loads AS SELECT " + select);
    seconds += 10;
    EXPECT_FALSE(ask()->is_hit) << select;
    seconds += 10;
    EXPECT_TRUE(ask()->is_hit) << select;
  }
}

TEST_F(External, FiftyCallersCostOneProbeInEachTerm) {
  cached_view();
  for (int term = 0; term < 3; ++term) {
    std::latch start(50);
    std::vector<std::jthread> callers(50);
    for (std::jthread& caller : callers) {
      caller = std::jthread([&] {
        start.arrive_and_wait();
        EXPECT_EQ(rows(), "1");
      });
    }
    callers.clear();
    // At first also three statements that check the view, and the query.
    EXPECT_EQ(server.take_count(), term == 0 ? 5 : 1);
    seconds += 10;
  }
}

TEST_F(External, AFailedOrCancelledProbeIsAnErrorAndIsNotKept) {
  cached_view();
  ASSERT_EQ(rows(), "1");
  seconds += 10;
  server.execute("ALTER TABLE loads RENAME TO away");
  server.take_count();
  EXPECT_THAT(rows(), HasSubstr("v.yaml:5: cache.key_sql: Catalog Error"));
  EXPECT_EQ(server.take_count("sum(a)"), 0);
  server.execute("ALTER TABLE away RENAME TO loads");

  std::stop_source stop;
  const auto quiet = std::exchange(server.before_each, [&](const std::stop_token& given) {
    stop.request_stop();
    return given.stop_requested() ? cancelled("interrupted") : Status();
  });
  EXPECT_EQ(ask("", stop.get_token()).status().code(), StatusCode::cancelled);
  server.before_each = quiet;
  EXPECT_TRUE(ask()->is_hit);
}

TEST_F(External, AKeyIsCheckedOnLoading) {
  view("cache:\n  enabled: true\n  key_sql: SELECT nothing FROM loads\n");
  EXPECT_THAT(service->views({})->at(0).error, HasSubstr("v.yaml:7: cache.key_sql: Binder Error"));
}

TEST_F(External, AnEditOfTheConnectorEvicts) {
  cached_view();
  ASSERT_EQ(rows(), "1");
  server.execute("UPDATE t SET a = 2");
  write("db.yaml", "type: connector\ndriver: server\nhost: other\n");
  EXPECT_EQ(rows(), "2");
  EXPECT_EQ(cached("answer").evictions["input"], 1);
}

TEST_F(External, AServerThatWasDownAtLoadingIsTriedAgain) {
  cached_view();
  const auto quiet = std::exchange(
      server.before_each, [](auto&) { return Status(StatusCode::io_error, "connection refused"); });
  EXPECT_THAT(rows(), HasSubstr("v.yaml:1: connector: connection refused"));
  server.before_each = quiet;
  EXPECT_EQ(rows(), "1");
}

TEST_F(External, ACredentialComesFromTheEnvironmentAndShowsInNoError) {
  cached_view();
  write("db.yaml", "type: connector\ndriver: server\npassword: hunter2\n");
  EXPECT_THAT(rows(), testing::AllOf(HasSubstr("db.yaml:3: password: a credential must come from"),
                                     Not(HasSubstr("hunter2"))));
  write("db.yaml",
        "type: connector\ndriver: server\npassword: '{{ .env.TAILRACE_TEST_SECRET }}'\n");
  EXPECT_THAT(rows(),
              HasSubstr("db.yaml:3: password: the variable TAILRACE_TEST_SECRET is not set"));
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing reads it now
  ::setenv("TAILRACE_TEST_SECRET", "hunter2", 1);
  server.before_each = [](auto&) {
    return Status(StatusCode::io_error, "hunter2 is not hunter2!");
  };
  EXPECT_THAT(rows(), testing::EndsWith("connector: *** is not ***!"));
  ::unsetenv("TAILRACE_TEST_SECRET");  // NOLINT(concurrency-mt-unsafe)
}

TEST(Yaml, AStrayCommaIsAnErrorAndNotEndlessDocuments) {
  for (const char* text : {"\n,", "a: 1\n--- ,", "{a: 1}\n, b"}) {
    EXPECT_EQ(metrics::YamlMap::parse("v.yaml", text).status().message(),
              "v.yaml:2: not valid YAML: unexpected punctuation");
  }
}

}  // namespace
}  // namespace tailrace::test
