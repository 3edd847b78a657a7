#include "tailrace/database.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <latch>
#include <thread>

#include "base/bytes.h"
#include "base/text.h"
#include "engine/memory_limit.h"
#include "support/expect.h"
#include "support/temporary_folder.h"
#include "tailrace/tailrace.h"

namespace tailrace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string json_of(const Result<Table>& table) {
  if (!table.ok()) return table.status().message();
  std::string text;
  for (int64_t row = 0; row < table->row_count(); ++row) text += (*table)[row].json();
  return text;
}

std::string noise(test::Random& random, size_t size) {
  std::string text(size, ' ');
  for (char& letter : text) letter = static_cast<char>('a' + random.below(26));
  return text;
}

class LiveDatabase : public testing::Test {
 protected:
  LiveDatabase() { EXPECT_TRUE(test::ok(recording.add_sink(db.sink()))); }

  void log(const char* topic, Time time, const std::string& json) {
    recording.log(topic, json, {.time_ns = time});
  }
  void flush() { ASSERT_TRUE(test::ok(recording.flush())); }

  Database db =
      *Database::open({}, {.memory_limit = "16MiB", .labels = {{"site", "yard"}}, .hub = Hub()});
  Recording recording{"rover", {.id = "r1"}};
};

TEST_F(LiveDatabase, AnswersWhatWasLoggedOnceItIsFlushed) {
  for (Time step = 1; step <= 3; ++step) {
    recording.set_time("frame", step);
    log("/battery", 100 - step, concat(R"({"volts":)", step, R"(,"cells":[1.5,2.5]})"));
  }
  recording.update("/battery", R"({"model":"x"})", {"model"}, {.is_static = true});
  recording.clear("/battery", {.time_ns = 200});
  flush();

  const LatestRow row = db.latest_at("/battery", {"frame", 2})->value_or(LatestRow());
  EXPECT_EQ(row.time, 2);
  EXPECT_EQ(row["volts"].number(), 2);
  EXPECT_EQ(row["cells"].items().at(1).number(), 2.5);
  EXPECT_TRUE(row["nothing"]["deeper"].is_null());
  EXPECT_EQ(db.latest_at("/battery")->value_or(LatestRow()).fields.json(), R"({"model":"x"})");

  const Result<Table> range = db.range("/battery", {"frame", 2, 3, {"volts", "model"}});
  EXPECT_EQ(json_of(range),
            R"({"frame":null,"volts":null,"model":"x"}{"frame":2,"volts":2,"model":null})"
            R"({"frame":3,"volts":3,"model":null})");
  EXPECT_THAT(range->clears(), ElementsAre(3));
  EXPECT_EQ(json_of(db.sql(R"(SELECT site, sum(volts) v FROM "/battery" GROUP BY 1)")),
            R"({"site":"yard","v":6})");
  EXPECT_THAT(json_of(db.range("/battery", {.fields = {"volt"}})),
              HasSubstr(R"(the nearest are "volts")"));
  EXPECT_THAT(db.latest_at("/battery", {"fram"}).status().message(),
              HasSubstr("no timeline is named"));
}

TEST_F(LiveDatabase, KnowsTheStateOfEachFrame) {
  for (Time time = 0; time < 6; ++time) {
    const Transform3D transform{
        "map", time % 2 == 0 ? "arm" : "base", {static_cast<double>(time), 0, 0}};
    recording.log("/tf", transform, {.time_ns = time});
  }
  flush();
  std::string state;
  for (const auto& [key, value, time] : *db.state_at("/tf", {.at = 4}))
    append(state, key, '=', value["translation"]["x"].text(), ' ');
  EXPECT_EQ(state, "arm=4 base=3 ");
}

TEST_F(LiveDatabase, RepeatedCopiesArriveOnce) {
  Channel mode = *recording.channel("/mode", {.latch = 1});
  mode.log(R"({"name":"auto"})");
  flush();
  ASSERT_TRUE(test::ok(recording.add_sink(db.sink())));
  mode.log(R"({"name":"manual"})");
  flush();
  EXPECT_EQ(json_of(db.sql(R"(SELECT list(name ORDER BY log_time) l FROM "/mode")")),
            R"({"l":["auto","manual"]})");
}

TEST_F(LiveDatabase, SqlAndRangesSayWhereRowsWereCollected) {
  test::Random random(1);
  for (Time time = 0; time < 4000; ++time)
    log("/big", time, concat(R"({"noise":")", noise(random, 8000), "\"}"));
  flush();
  const Statistics statistics = db.statistics();
  EXPECT_LE(statistics.memory.live, statistics.memory.limit / 8 * 5);
  const auto lost = static_cast<Time>(statistics.collected_rows);
  const Table all = *db.sql(R"(SELECT count(*) n FROM "/big")");
  EXPECT_EQ(all[0]["n"].integer(), 4000 - lost);
  EXPECT_THAT(all.collected(), ElementsAre(CollectedSpan{"r1", "/big", "log_time", {0, lost - 1}}));
  EXPECT_TRUE(db.sql(R"(SELECT count(*) FROM "/big" WHERE epoch_ns(log_time) >= 3900)")
                  ->collected()
                  .empty());
  EXPECT_EQ(db.range("/big", {.end = 10})->collected().size(), 1);
  EXPECT_EQ(db.latest_at("/big", {.at = 10}).status().code(), StatusCode::collected);
  EXPECT_EQ(db.histogram()->start, lost);
}

TEST_F(LiveDatabase, AJoinSeesBothTopicsAtOneMoment) {
  ASSERT_TRUE(
      test::ok(recording.close()));  // Its timer would flush the sink between a pair's rows.
  std::jthread writer([&](const std::stop_token& stop) {
    const std::shared_ptr<Sink> sink = db.sink();
    const ChannelInfo left{.id = 1, .topic = "/left", .encoding = "json", .recording = {"pairs"}};
    const ChannelInfo right{.id = 2, .topic = "/right", .encoding = "json", .recording = {"pairs"}};
    for (uint64_t n = 0; n < 200'000 && !stop.stop_requested(); ++n) {
      for (const ChannelInfo* channel : {&left, &right})
        std::ignore = sink->write({channel, n, 0, 0, {}, to_bytes("{}")});
      std::ignore = sink->flush();
    }
  });
  while (db.recordings().empty()) std::this_thread::yield();
  for (int round = 0; round < 10; ++round) {
    EXPECT_EQ(json_of(db.sql(
                  R"(SELECT (SELECT count(*) FROM "/left") - (SELECT count(*) FROM "/right") d)")),
              R"({"d":0})");
  }
}

TEST_F(LiveDatabase, DropsATopicOrARange) {
  for (Time time = 0; time < 10; ++time) {
    for (const char* topic : {"/a", "/a/b", "/c"}) log(topic, time, "{}");
  }
  flush();
  const size_t before = db.statistics().memory.live;
  EXPECT_EQ(*db.drop({.start = 2, .end = 4}), 9);
  EXPECT_THAT(db.histogram({.topic = "/c", .buckets = 5})->counts, ElementsAre(2, 0, 1, 2, 2));
  EXPECT_EQ(*db.drop({.topic = "/a", .recursive = true}), 14);
  EXPECT_EQ(db.recordings().at(0).topics.size(), 1);
  EXPECT_LT(db.statistics().memory.live, before / 2);
  EXPECT_THAT(db.drop({.topic = "/a"}).status().message(), HasSubstr("no topic is named"));
  EXPECT_THAT(db.drop({}).status().message(), HasSubstr("say what to drop"));

  log("/a", 20, "{}");
  flush();
  EXPECT_EQ(db.range("/a")->row_count(), 1);
}

TEST_F(LiveDatabase, ClosingLeavesAnswersAndChunksUsable) {
  log("/a", 1, R"({"a":1})");
  flush();
  const Table table = *db.range("/a");
  const Chunk chunk = db.stores().at(0).replay().events.back().chunk;
  ASSERT_TRUE(test::ok(db.close()));
  EXPECT_EQ(table[0]["a"].integer(), 1);
  EXPECT_THAT(chunk.read()->column_names(), ElementsAre("log_time", "publish_time", "a"));
  EXPECT_EQ(json_of(db.sql("SELECT 1")), "the database is closed");
  log("/a", 2, "{}");
  EXPECT_THAT(recording.flush().message(), HasSubstr("the database is closed"));
}

TEST_F(LiveDatabase, ASubscriberThatIsJustBehindStillHearsTheLastRowsBeforeAClose) {
  std::latch closed(1);
  uint64_t rows = 0;
  const auto counter = db.subscribe("counter", [&](const EventBatch& batch) {
    closed.wait();
    for (const Event& event : batch.events) {
      if (event.kind == EventKind::chunk_added && event.reason == Reason::logged)
        rows += event.chunk.row_count();
    }
  });
  test::Random random(1);
  // Timed flushes would make chunks to compact, and those do count as a backlog.
  ASSERT_TRUE(test::ok(recording.close()));
  Recording unhurried("unhurried", {.flush_interval = std::chrono::minutes(10)});
  ASSERT_TRUE(test::ok(unhurried.add_sink(db.sink())));
  for (Time time = 0; time < 700; ++time)
    unhurried.log("/big", concat('"', noise(random, 8000), '"'), {.time_ns = time});
  ASSERT_TRUE(test::ok(unhurried.flush()));
  ASSERT_TRUE(test::ok(db.close()));
  closed.count_down();
  counter.wait();
  EXPECT_EQ(rows, 700);
}

TEST_F(LiveDatabase, WhoeverHoldsUpChangesIsRefusedRatherThanLeftWaiting) {
  const auto tree = db.subscribe(std::make_shared<TopicTree>(), {.delivery = Delivery::immediate});
  const Hub hub;
  std::optional<Database> other = *Database::open({}, {.hub = hub});
  Recording second("second");
  ASSERT_TRUE(test::ok(second.add_sink(other->sink())));
  second.log("/a", "{}");
  ASSERT_TRUE(test::ok(second.flush()));
  {
    const auto locked = tree.lock();
    log("/a", 1, "{}");
    EXPECT_THAT(recording.flush().message(), HasSubstr("whoever has its lock"));
    other.reset();
  }
  flush();
  EXPECT_EQ(db.range("/a")->row_count(), 1);
  while (!hub.stores().empty()) std::this_thread::yield();
}

TEST(Database, AChunkMadeByHandFeedsASubscriber) {
  const Chunk chunk = *Chunk::from_json("/a", {{7, R"({"log_time":1})"}, {5, R"({"log_time":2})"}});
  EXPECT_EQ((*chunk.read())[0]["log_time_1"].integer(), 2);
  TimeHistograms histograms;
  histograms.on_events({.events = {{.chunk = chunk}}});
  EXPECT_THAT(histograms.select({}).count()->counts, ElementsAre(1, 0, 1));
  histograms.on_events({.events = {{.kind = EventKind::chunk_removed, .chunk = chunk}}});
  EXPECT_TRUE(histograms.select({}).count()->counts.empty());
}

class FollowedFiles : public testing::Test {
 protected:
  /// Returns once the database has as many rows of the topic, held or collected.
  static void await_rows(const Database& db, const std::string& topic, uint64_t rows) {
    while (db.recordings().empty() ||
           db.recordings()[0].subtree(topic).rows() + db.statistics().collected_rows < rows) {
      std::this_thread::yield();
    }
  }

  test::TemporaryFolder folder;
  Recording recording{"rover"};
};

TEST_F(FollowedFiles, SmallBlocksAreJoinedAndNoAnswerChanges) {
  const std::string path = folder / "run.mcap";
  ASSERT_TRUE(test::ok(recording.save(path)));
  Channel mode =
      *recording.channel("/mode", {.latch = 1, .repeat_every = std::chrono::milliseconds(1)});
  const Database db = *Database::open({path}, {.follow = true, .hub = Hub()});
  mode.log(R"({"name":"auto"})");
  for (Time step = 0; step < 300; ++step) {
    recording.set_time("frame", step);
    recording.log("/a", concat(R"({"a":)", step, "}"));
    ASSERT_TRUE(test::ok(recording.flush()));
    await_rows(db, "/a", step + 1);
  }
  EXPECT_LE(db.recordings()[0].topics["/a"].chunks, 32);
  EXPECT_EQ(json_of(db.sql(R"(SELECT count(*) n, sum(a) a, sum(frame) f FROM "/a")")),
            R"({"n":300,"a":44850,"f":44850})");
  EXPECT_EQ(json_of(db.sql(R"(SELECT count(*) n FROM "/mode")")), R"({"n":1})");
}

TEST_F(FollowedFiles, BlocksAreNotJoinedAcrossOneThatTheIndexDescribes) {
  const std::string path = folder / "run.mcap";
  ASSERT_TRUE(test::ok(recording.save(path)));
  for (int part = 0; part < 3; ++part) {
    if (part != 1) recording.log("/static", "{}", {.is_static = true});
    recording.log("/a", concat(R"({"a":)", part, "}"));
    ASSERT_TRUE(test::ok(recording.attach({concat("note ", part)})));
  }
  ASSERT_TRUE(test::ok(recording.close()));
  const Database db = *Database::open({path}, {.follow = true, .hub = Hub()});
  EXPECT_EQ(json_of(db.sql(R"(SELECT list(a ORDER BY a) l FROM "/a")")), R"({"l":[0,1,2]})");
}

TEST_F(FollowedFiles, ADeletedFilesRowsAreCollectedAndItsStateStays) {
  const std::string path = folder / "run/";
  ASSERT_TRUE(test::ok(recording.save(path, {.rotate_size = 64 << 10})));
  recording.log("/calibration", R"({"fx":525})", {.is_static = true});
  recording.log("/once", R"({"a":1})", {.time_ns = 0});
  test::Random random(1);
  for (Time time = 0; time < 100; ++time) {
    recording.log("/a", concat(R"({"a":)", time, R"(,"noise":")", noise(random, 8000), "\"}"),
                  {.time_ns = time});
    ASSERT_TRUE(test::ok(recording.flush()));
  }
  const Database db = *Database::open({path}, {.follow = true, .hub = Hub()});
  const auto descriptors = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  const auto before = descriptors();
  const std::set<std::filesystem::path> files(std::filesystem::directory_iterator(path), {});
  ASSERT_GT(files.size(), 4);
  for (auto file = files.begin(); file != std::next(files.begin(), 3); ++file)
    std::filesystem::remove(*file);
  while (descriptors() > before - 3) std::this_thread::yield();

  EXPECT_EQ(db.latest_at("/a", {.at = 3}).status().code(), StatusCode::collected);
  EXPECT_EQ(db.latest_at("/a", {.at = 90})->value_or(LatestRow())["a"].integer(), 90);
  EXPECT_EQ(db.latest_at("/once")->value_or(LatestRow())["a"].integer(), 1);
  EXPECT_EQ(db.latest_at("/calibration")->value_or(LatestRow())["fx"].integer(), 525);
  EXPECT_EQ(db.range("/a")->row_count() + db.statistics().collected_rows, 100);
}

TEST_F(FollowedFiles, UnloadingIsToldApartAndChangesNoAnswer) {
  const std::string path = folder / "run.mcap";
  ASSERT_TRUE(test::ok(recording.save(path)));
  for (Time time = 0; time < 200; ++time) {
    recording.log("/a", concat(R"({"a":)", time, R"(,"pad":")", std::string(100'000, 'x'), "\"}"),
                  {.time_ns = time});
  }
  ASSERT_TRUE(test::ok(recording.close()));
  const Database db = *Database::open({path}, {.memory_limit = "8MiB", .hub = Hub()});
  std::atomic<int> unloadings = 0;
  const auto subscription = db.subscribe("watcher", [&](const EventBatch& batch) {
    for (const Event& event : batch.events) {
      EXPECT_TRUE(!event.changes_content() || event.reason == Reason::closed);
      unloadings += event.kind == EventKind::chunk_unloaded ? 1 : 0;
    }
  });
  for (Time time = 0; time < 400; time += 7) {
    EXPECT_EQ(db.latest_at("/a", {.at = time % 200})->value_or(LatestRow())["a"].integer(),
              time % 200);
    EXPECT_LE(db.statistics().memory.loaded, size_t{8} << 20);
  }
  while (unloadings == 0) std::this_thread::yield();
  EXPECT_EQ(db.recordings()[0].subtree("/").rows(), 200);
}

TEST(MemoryLimit, IsReadAsPeopleWriteIt) {
  constexpr size_t allowed = 1000;
  for (const auto& [text, bytes] : {std::pair<const char*, size_t>{"1234", 1234},
                                    {"2GiB", size_t{2} << 30},
                                    {"1.5 kB", 1500},
                                    {" 64mi ", 64 << 20},
                                    {"3G", 3'000'000'000},
                                    {"25%", 250},
                                    {"12.5 %", 125},
                                    {"", 500}}) {
    EXPECT_EQ(*engine::parse_memory_limit(text, allowed), bytes) << text;
  }
  for (const char* text :
       {"lots", "-1GiB", "0", "1,5GiB", "2 GiBs", "101%", "%", "inf", "1e9", " "}) {
    EXPECT_FALSE(engine::parse_memory_limit(text, allowed).ok()) << text;
  }
}

TEST(MemoryLimit, RespectsTheTightestCgroupAbove) {
  const test::TemporaryFolder root;
  const auto write = [&](const std::string& name, const char* text) {
    std::filesystem::create_directories(std::filesystem::path(root / name).parent_path());
    std::ofstream(root / name) << text;
  };
  const size_t physical = engine::allowed_memory(root / "");
  write("proc/self/cgroup", "0::/robot/viewer\n");
  write("sys/fs/cgroup/robot/viewer/memory.max", "max\n");
  EXPECT_EQ(engine::allowed_memory(root / ""), physical);
  write("sys/fs/cgroup/robot/memory.max", "5000\n");
  EXPECT_EQ(engine::allowed_memory(root / ""), 5000);
  write("proc/self/cgroup", "4:cpu:/\n3:memory,pids:/docker/1\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n");
  EXPECT_EQ(engine::allowed_memory(root / ""), 7000);
}

}  // namespace
}  // namespace tailrace
