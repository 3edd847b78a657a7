#include "views/text_log.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "base/utf8.h"
#include "cache/resolver.h"
#include "store/collection.h"
#include "support/expect.h"
#include "support/live_store.h"

namespace tailrace::views {
namespace {

using test::ok;
using testing::ElementsAre;
using testing::HasSubstr;
using Texts = std::vector<std::string>;

class TextLogTest : public testing::Test {
 protected:
  struct Logged {
    Time time = 0;
    std::string text;
    int level = 2;
  };

  void write(const std::string& topic, const Logged& line, bool is_static = false) {
    const std::string json =
        concat(R"({"message":")", line.text, R"(","name":"Node","level":)", line.level, '}');
    live.write(topic, {.json = json, .time = line.time, .is_static = is_static});
    logged.push_back(line);
  }

  /// In chunks of 1,000, with a line at each time.
  void fill(Time start, Time end) {
    for (Time time = start; time < end; ++time) {
      write("/a", {time, concat(time % 100 == 0 ? "round " : "line ", time)});
      if (time % 1000 == 999) live.flush();
    }
    live.flush();
  }

  Result<LogWindow> ask(LogQuery query, std::stop_token stop = {}) {
    query.source.store = live.id();
    if (query.source.topics.empty()) query.source.topics = {"/a"};
    cache::Scope scope(resolver, std::move(stop));
    return text_log(scope, query);
  }

  Texts texts(const LogQuery& query) {
    const Result<LogWindow> window = ask(query);
    EXPECT_TRUE(ok(window));
    Texts all;
    for (const LogLine& line : window.ok() ? window->lines : std::vector<LogLine>())
      all.push_back(line.text);
    return all;
  }

  /// Checks a random window on /a and /b against all that was logged, sorted.
  void expect_as_sorted(test::Random& random, Time latest) {
    const LogQuery query{.source = {.topics = {"/a", "/b"}},
                         .least = random.one_in(2) ? LogLevel::unknown : LogLevel::error,
                         .words = random.one_in(2) ? Texts() : Texts{"77"},
                         .from = random.below(latest),
                         .offset = random.below(600) - 300,
                         .count = 300};
    std::vector<Logged> matching;
    std::ranges::copy_if(logged, std::back_inserter(matching), [&](const Logged& line) {
      return line.level >= static_cast<int>(query.least) &&
             (query.words.empty() || line.text.find("77") != std::string::npos);
    });
    std::ranges::stable_sort(matching, {}, &Logged::time);
    const auto index_of = [&](Time time) {
      return std::ranges::lower_bound(matching, time, {}, &Logged::time) - matching.begin();
    };
    const Result<LogWindow> window = ask(query);
    ASSERT_TRUE(ok(window));
    EXPECT_EQ(window->total, logged.size());
    ASSERT_EQ(window->matched, matching.size());
    EXPECT_EQ(window->before, index_of(*query.from));
    const int64_t count = std::min(query.count, std::ssize(matching));
    ASSERT_EQ(window->first, std::clamp<int64_t>(index_of(*query.from) + query.offset, 0,
                                                 std::ssize(matching) - count));
    ASSERT_EQ(window->lines.size(), count);
    for (size_t at = window->first; const LogLine& line : window->lines) {
      ASSERT_EQ(line.text, matching[at].text);
      ASSERT_EQ(line.tie, at - index_of(matching[at].time));
      ++at;
    }
  }

  CacheStatistics cached(const std::string& function) { return resolver.statistics()[function]; }

  std::vector<Logged> logged;
  test::LiveStore live;
  cache::Resolver resolver{live.stores.hub(), live.residency};
};

TEST_F(TextLogTest, OverlappingAndLateChunksGiveRankOrder) {
  test::Random random(5);
  for (int batch = 0; batch < 40; ++batch) {
    const Time start = random.below(30'000);
    const Time length = random.one_in(4) ? 30'000 : 1 + random.below(500);
    for (int row = 0; row < 1500; ++row) {
      write(random.one_in(2) ? "/a" : "/b",
            {start + random.below(length), concat("n", logged.size()),
             static_cast<int>(random.below(6))});
    }
    live.flush();
    for (int question = 0; question < 4; ++question)
      ASSERT_NO_FATAL_FAILURE(expect_as_sorted(random, 60'000)) << batch;
  }
  EXPECT_GT(cached("log piece").hits, 0);
}

TEST_F(TextLogTest, MoreLinesThanAPieceMayShareOneInstant) {
  for (int row = 0; row < 20'000; ++row) write("/a", {7, concat(row)});
  write("/a", {min_time, "first"});
  write("/a", {max_time, "last"});
  live.flush();
  EXPECT_THAT(texts({.count = 2}), ElementsAre("first", "0"));
  EXPECT_THAT(texts({.from = 7, .offset = 19'999, .count = 2}), ElementsAre("19999", "last"));
  EXPECT_THAT(texts({.from = max_time, .offset = INT64_MAX, .count = 1}), ElementsAre("last"));
}

TEST_F(TextLogTest, AnAppendSearchesOnlyTheHeadAndScrollingSearchesNothing) {
  fill(0, 200'000);
  LogQuery query{.words = {"round"}, .from = max_time, .offset = -2, .count = 2};
  EXPECT_THAT(texts(query), ElementsAre("round 199800", "round 199900"));
  const uint64_t first_search = cached("log piece").misses;
  EXPECT_LT(cached("log piece").bytes, 100'000);

  EXPECT_THAT(texts({.words = {"ROUND"}, .offset = 700, .count = 1}), ElementsAre("round 70000"));
  EXPECT_EQ(cached("log piece").misses, first_search);

  fill(200'000, 200'001);
  EXPECT_THAT(texts(query), ElementsAre("round 199900", "round 200000"));
  EXPECT_GT(first_search, 20);
  EXPECT_LE(cached("log piece").misses - first_search, 4);
}

TEST_F(TextLogTest, AWindowKeepsItsPlaceWhenEarlierLinesAreCollected) {
  fill(0, 50'000);
  const LogQuery query{.from = 40'001, .offset = 1, .count = 1};
  EXPECT_EQ(ask(query)->first, 40'002);
  EXPECT_TRUE(ask(query)->collected.empty());
  const auto chunks = live.snapshot()->topic("/a").chunks();
  live.change([&](store::Editor& editor) {
    store::collect(editor, std::span(chunks).first(20), store::Spare::nothing);
  });
  EXPECT_EQ(ask(query)->collected, (TimeRange{0, 19'999}));
  EXPECT_EQ(ask(query)->first, 20'002);
  EXPECT_THAT(texts(query), ElementsAre("line 40002"));
}

TEST_F(TextLogTest, AStoppedSearchSaysSoAndHarmsNoOther) {
  fill(0, 20'000);
  const std::stop_source stop;
  stop.request_stop();
  EXPECT_EQ(ask({.words = {"round"}}, stop.get_token()).status().code(), StatusCode::cancelled);
  EXPECT_EQ(cached("log piece").entries, 0);
  EXPECT_EQ(ask({.words = {"round"}})->matched, 200);
}

TEST_F(TextLogTest, EveryWordMustBeInTheMessageOrTheName) {
  write("/a", {1, "Motor STALLED"});
  write("/a", {2, "motor ready"});
  write("/a", {3, "ÜBERHITZT, Ошибка"});
  live.flush();
  EXPECT_THAT(texts({.words = {"stalled", "MOTOR"}}), ElementsAre("Motor STALLED"));
  EXPECT_THAT(texts({.words = {"node", "ready"}}), ElementsAre("motor ready"));
  EXPECT_THAT(texts({.words = {"readynode"}}), ElementsAre());
  EXPECT_THAT(texts({.words = {"überhitzt", "оШИБКА"}}), ElementsAre("ÜBERHITZT, Ошибка"));
}

TEST_F(TextLogTest, AnExcerptHasTheMatchAndWholeCharacters) {
  std::string filler;
  for (int count = 0; count < 3000; ++count) filler += "€";
  const std::string message = concat(filler, "needle", filler);
  write("/a", {1, message});
  live.flush();
  const LogLine line = ask({.words = {"Needle"}})->lines.at(0);
  EXPECT_THAT(line.text, HasSubstr("needle"));
  EXPECT_LE(line.text.size(), log_excerpt_bytes);
  EXPECT_EQ(line.text, valid_utf8(line.text));
  EXPECT_EQ(line.text, message.substr(line.text_start, line.text.size()));
  EXPECT_EQ(line.text_size, message.size());
  EXPECT_THAT(texts({.count = 1, .whole = true}), ElementsAre(message));
}

TEST_F(TextLogTest, AStaticLineComesFirstAndHidesItsTopic) {
  write("/a", {1, "temporal"});
  write("/b", {2, "hidden"});
  live.flush();
  const LogQuery both{.source = {.topics = {"/a", "/b"}}};
  EXPECT_THAT(texts(both), ElementsAre("temporal", "hidden"));
  write("/b", {3, "static"}, /*is_static=*/true);
  live.flush();
  EXPECT_THAT(texts(both), ElementsAre("static", "temporal"));
  EXPECT_EQ(ask(both)->lines[0].time, std::nullopt);
  live.clear("/b", false, {.is_static = true});
  EXPECT_THAT(texts(both), ElementsAre("temporal"));
}

TEST_F(TextLogTest, APartialRowWithoutTextIsNoLine) {
  live.write("/a", {.json = R"({"message":"text"})", .time = 1, .fields = {"message"}});
  live.write("/a", {.json = R"({"level":4})", .time = 2, .fields = {"level"}});
  live.flush();
  EXPECT_THAT(texts({}), ElementsAre("text"));
  EXPECT_EQ(ask({})->total, 1);
}

}  // namespace
}  // namespace tailrace::views
