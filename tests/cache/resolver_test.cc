#include "cache/resolver.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <future>
#include <latch>

#include "store/collection.h"
#include "store/compaction.h"
#include "store/drop.h"
#include "support/expect.h"
#include "support/live_store.h"

namespace tailrace::cache {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

struct Text {
  std::string text;
  size_t size = 0;

  size_t bytes() const { return size; }
};

class ResolverTest : public testing::Test {
 protected:
  using Compute = std::function<Result<Text>(Scope&)>;

  /// The answer or the error.
  static std::string call(Scope& scope, const Key& key, const Compute& compute) {
    const auto answer = scope.resolve<Text>(key, compute);
    return answer.ok() ? (*answer)->text : "error: " + answer.status().message();
  }
  std::string call(const Key& key, const Compute& compute, const std::stop_token& stop = {}) {
    Scope scope(resolver, stop);
    return call(scope, key, compute);
  }
  std::future<std::string> start(const Key& key, const Compute& compute,
                                 const std::stop_token& stop = {}) {
    return std::async(std::launch::async, [=, this] { return call(key, compute, stop); });
  }
  void await_waiters(uint64_t count) const {
    while (resolver.load().waiters != count) std::this_thread::yield();
  }

  Result<Text> read_latest(Scope& scope, const std::string& topic, Time at,
                           const std::string& field = "a") const {
    TR_ASSIGN(const auto latest, scope.latest_at(store, {topic, "log_time", at, {&field, 1}}));
    return Text{latest ? (*latest)[field].text() : "none"};
  }
  std::string latest(const std::string& topic, Time at, const std::string& field = "a") {
    return call({"latest", spell(topic, at, field)},
                [&](Scope& scope) { return read_latest(scope, topic, at, field); });
  }

  CacheStatistics statistics(const std::string& function = "latest") const {
    return resolver.statistics()[function];
  }

  test::LiveStore live{size_t{1} << 28};
  const StoreId store = live.id();
  Resolver resolver{live.stores.hub(), live.residency};
};

TEST_F(ResolverTest, AnOverwrittenStaticValueIsFreedAtOnce) {
  live.log("/a", 0, 1, /*is_static=*/true);
  const std::weak_ptr<const Text> answer = *Scope(resolver).resolve<Text>(
      {"latest"}, [&](Scope& scope) { return read_latest(scope, "/a", 5); });
  EXPECT_FALSE(answer.expired());
  live.log("/a", 0, 2, /*is_static=*/true);
  EXPECT_TRUE(answer.expired());
  EXPECT_THAT(statistics().evictions, ElementsAre(Pair("overwritten", 1)));
  EXPECT_EQ(live.residency->budget().used(store::Use::answers), 0);
}

TEST_F(ResolverTest, AWatchHearsOnceOfAChangeToWhatItsScopeRead) {
  live.log("/a", 10, 1);
  live.log("/a", 30, 2);
  live.log("/b", 10, 1);
  int changes = 0;
  const auto watch_at = [&](Time time) {
    Scope scope(resolver);
    EXPECT_TRUE(test::ok(read_latest(scope, "/a", time).status()));
    return scope.watch([&] { ++changes; });
  };
  const Watch kept = watch_at(20);
  watch_at(20).reset();
  live.log("/b", 15, 1);
  live.log("/a", 40, 1);
  EXPECT_EQ(changes, 0);
  live.log("/a", 15, 1);
  live.log("/a", 16, 1);
  EXPECT_EQ(changes, 1);
}

TEST_F(ResolverTest, AWatchHearsOfAChangeThatCameBeforeIt) {
  live.log("/a", 10, 1);
  Scope scope(resolver);
  EXPECT_EQ(call(scope, {"latest"}, [&](Scope& inner) { return read_latest(inner, "/a", 20); }),
            "1");
  live.log("/a", 15, 2);
  bool has_changed = false;
  const Watch watch = scope.watch([&] { has_changed = true; });
  EXPECT_TRUE(has_changed);
}

TEST_F(ResolverTest, StaticDataEvictsOnlyTheFieldsThatItHides) {
  live.write("/a", {R"({"a":1,"b":2})"});
  live.flush();
  EXPECT_EQ(latest("/a", 0, "a") + latest("/a", 0, "b"), "12");
  live.write("/a", {.json = R"({"b":3})", .fields = {"b"}, .is_static = true});
  live.flush();
  EXPECT_THAT(statistics().evictions, ElementsAre(Pair("hidden", 1)));
  EXPECT_EQ(latest("/a", 0, "a") + latest("/a", 0, "b"), "13");
  live.log("/a", 0, 4);
  EXPECT_EQ(latest("/a", 0, "a") + latest("/a", 0, "b"), "43");
  EXPECT_EQ(statistics().misses, 4);
}

TEST_F(ResolverTest, OnlyARowInItsSpanEvictsALatestAnswer) {
  live.log("/a", 10, 1);
  EXPECT_EQ(latest("/a", 20), "1");
  live.write("/a", {R"({"a":7})", 9});
  live.write("/a", {R"({"a":8})", 21});  // One chunk, whose bounds hold the span.
  live.log("/other", 15, 9);
  live.write("/a", {.json = R"({"b":1})", .time = 15, .fields = {"b"}});
  live.flush();
  EXPECT_EQ(latest("/a", 20), "1");
  EXPECT_EQ(statistics().misses, 1);

  live.log("/a", 10, 2);
  EXPECT_EQ(statistics().entries, 0);
  EXPECT_EQ(latest("/a", 20), "2");
  live.log("/a", 20, 3);
  EXPECT_EQ(latest("/a", 20), "3");
  EXPECT_THAT(statistics().evictions, ElementsAre(Pair("new_rows", 2)));
}

TEST_F(ResolverTest, AClearEvictsWhatItHides) {
  const auto all = [&] {
    return latest("/a", 20) + latest("/a/b", 20) + latest("/ab", 20) + latest("/a", 12);
  };
  for (const char* topic : {"/a", "/a/b", "/ab"}) live.log(topic, 10, 1);
  EXPECT_EQ(all(), "1111");
  live.clear("/a", /*recursive=*/false, {.time = 15});
  EXPECT_EQ(statistics().entries, 3);
  EXPECT_EQ(all(), "none111");
  live.clear("/a", /*recursive=*/true, {.time = 14});
  EXPECT_EQ(statistics().entries, 3);
  EXPECT_EQ(all(), "nonenone11");
  EXPECT_THAT(statistics().evictions, ElementsAre(Pair("cleared", 2)));
}

TEST_F(ResolverTest, CollectingAndDroppingEvictAndCompactingDoesNot) {
  for (Time time = 0; time < 10; ++time) live.log("/a", time, time);
  for (Time time = 0; time < 10; ++time) latest("/a", time);
  const auto chunks = live.snapshot()->topic("/a").chunks();
  live.change([&](store::Editor& editor) {
    std::ignore = store::compact(editor, {chunks.begin() + 4, chunks.end()});
  });
  EXPECT_EQ(live.snapshot()->topic("/a").chunks().size(), 5);
  live.change([&](store::Editor& editor) { store::collect(editor, std::span(chunks).first(4)); });
  live.change([&](store::Editor& editor) {
    std::ignore = store::drop_range(editor, "/a", "log_time", {6, 7});
  });
  EXPECT_THAT(statistics().evictions, ElementsAre(Pair("collected", 3), Pair("dropped", 2)));
  EXPECT_THAT(latest("/a", 2), HasSubstr("was collected"));
  EXPECT_EQ(latest("/a", 7), "5");

  ASSERT_TRUE(test::ok(live.stores.close()));
  EXPECT_EQ(statistics().entries, 0);
  EXPECT_EQ(statistics().evictions["closed"], 6);
}

TEST_F(ResolverTest, AnInputOrANewTopicEvictsItsReadersAndTheirCallers) {
  const Compute colour = [](Scope& scope) -> Result<Text> {
    return Text{scope.input("colour").value_or("grey")};
  };
  const auto panel = [&] {
    return call({"panel"}, [&](Scope& scope) -> Result<Text> {
      return Text{call(scope, {"colour"}, colour) +
                  (scope.has_topic(store, "/a") ? " plot" : " blank")};
    });
  };
  EXPECT_EQ(panel(), "grey blank");
  resolver.set_input("colour", "red");
  EXPECT_EQ(panel(), "red blank");
  resolver.set_input("colour", "red");
  resolver.set_input("size", "3");
  live.log("/b", 0, 0);
  EXPECT_EQ(panel(), "red blank");
  live.log("/a", 0, 0);
  EXPECT_EQ(panel(), "red plot");
  EXPECT_THAT(statistics("panel").evictions, ElementsAre(Pair("input", 1), Pair("schema", 1)));
  EXPECT_EQ(statistics("colour").misses, 2);
}

TEST_F(ResolverTest, AllTimesWithOneAnswerShareAnEntry) {
  live.log("/a", 10, 1);
  live.log("/a", 20, 2);
  const auto decode = [](Scope&, const store::Latest& row) -> Result<Text> {
    return Text{row["a"].text()};
  };
  std::string seen;
  for (Time at = 8; at < 24; at += 2) {
    const auto answer =
        *Scope(resolver).resolve_latest<Text>({"decode"}, store, {"/a", "log_time", at}, decode);
    seen += answer ? answer->text : "-";
  }
  EXPECT_EQ(seen, "-1111122");
  live.log("/a", 30, 3);
  EXPECT_EQ(statistics("decode").misses, 2);
  EXPECT_EQ(statistics("decode").entries, 2);
}

TEST_F(ResolverTest, AnEventCostsWhatItHitsHoweverLargeTheCacheIs) {
  for (Time time = 0; time < 20'000; time += 2) live.write("/a", {R"({"a":1})", time});
  live.flush();
  for (Time time = 1; time < 20'000; time += 2) latest("/a", time);
  ASSERT_EQ(statistics().entries, 10'000);
  live.log("/a", 20'000, 1);
  live.log("/b", 0, 1, /*is_static=*/true);
  EXPECT_EQ(resolver.load().reads_examined, 0);
  live.log("/a", 5001, 1);
  live.clear("/", /*recursive=*/true, {.time = 7001});
  EXPECT_EQ(statistics().entries, 9998);
  EXPECT_LE(resolver.load().reads_examined, 6);
}

TEST_F(ResolverTest, EqualCallsComputeOnceAndAWaiterMayCancel) {
  std::latch running(1);
  std::latch release(1);
  const Compute slow = [&](Scope&) -> Result<Text> {
    running.count_down();
    release.wait();
    return Text{"done"};
  };
  auto first = start({"slow"}, slow);
  running.wait();
  const std::stop_source impatience;
  auto patient = start({"slow"}, slow);
  auto impatient = start({"slow"}, slow, impatience.get_token());
  await_waiters(2);
  impatience.request_stop();
  EXPECT_EQ(impatient.get(), "error: interrupted");
  release.count_down();
  EXPECT_EQ(first.get() + patient.get(), "donedone");
  EXPECT_EQ(statistics("slow").misses, 1);
}

TEST_F(ResolverTest, AWaiterTakesOverFromACallerThatCancelsOrThrows) {
  for (const bool throws : {false, true}) {
    const Key key{"slow", concat(int{throws})};
    const std::stop_source impatience;
    std::latch running(1);
    auto first = start(
        key,
        [&](Scope& scope) -> Result<Text> {
          running.count_down();
          while (scope.check_running().ok()) std::this_thread::yield();
          if (throws) throw std::runtime_error("thrown");
          return scope.check_running();
        },
        impatience.get_token());
    running.wait();
    auto second = start(key, [](Scope&) -> Result<Text> { return Text{"done"}; });
    await_waiters(1);
    impatience.request_stop();
    EXPECT_EQ(second.get(), "done");
    if (throws) {
      EXPECT_THROW(first.get(), std::runtime_error);
    } else {
      EXPECT_EQ(first.get(), "error: interrupted");
    }
  }
}

TEST_F(ResolverTest, AnErrorIsNotKeptAndNorIsWhatMadeUpForIt) {
  bool fails = true;
  const Compute flaky = [&](Scope&) {
    return fails ? Result<Text>(damaged("bad luck")) : Text{"fine"};
  };
  const Compute outer = [&](Scope& scope) -> Result<Text> {
    return Text{call(scope, {"flaky"}, flaky)};
  };
  EXPECT_EQ(call({"outer"}, outer), "error: bad luck");
  fails = false;
  EXPECT_EQ(call({"outer"}, outer), "fine");
}

TEST_F(ResolverTest, DoNotCacheGivesTheAnswerAndKeepsNeitherItNorItsCaller) {
  int ticks = 0;
  const Compute clock = [&](Scope& scope) -> Result<Text> {
    scope.do_not_cache();
    return Text{concat(++ticks)};
  };
  const Compute outer = [&](Scope& scope) -> Result<Text> {
    return Text{call(scope, {"clock"}, clock)};
  };
  EXPECT_EQ(call({"outer"}, outer), "1");
  EXPECT_EQ(call({"outer"}, outer), "2");
  EXPECT_EQ(statistics("outer").entries + statistics("clock").entries, 0);
}

TEST_F(ResolverTest, ACycleNamesItsMembersOnOneThreadOrTwo) {
  std::optional<std::latch> both_running;
  std::atomic<int> arrivals = 0;
  std::function<Result<Text>(Scope&, int)> hop = [&](Scope& scope, int from) -> Result<Text> {
    if (both_running && arrivals++ < 2) both_running->arrive_and_wait();
    TR_ASSIGN(const auto next, scope.resolve<Text>({"hop", concat(1 - from)}, [&](Scope& inner) {
      return hop(inner, 1 - from);
    }));
    return *next;
  };
  const auto from = [&](int first) {
    return start({"hop", concat(first)}, [&, first](Scope& scope) { return hop(scope, first); });
  };
  EXPECT_THAT(from(0).get(), HasSubstr("in a cycle: hop(0) -> hop(1) -> hop(0)"));

  both_running.emplace(2);
  auto first = from(0);
  auto second = from(1);
  for (const std::string& error : {first.get(), second.get()}) {
    EXPECT_THAT(error,
                testing::AllOf(HasSubstr("cycle"), HasSubstr("hop(0)"), HasSubstr("hop(1)")));
  }
}

TEST_F(ResolverTest, AChangeDuringAComputationLeavesNoStaleEntry) {
  live.log("/a", 0, 1);
  const auto read_while_logging = [&](const std::string& topic, int64_t value) {
    return call({"latest", topic}, [&](Scope& scope) {
      live.log(topic, 0, value);
      return read_latest(scope, "/a", 5);
    });
  };
  EXPECT_EQ(read_while_logging("/a", 2), "1");  // As of the moment of the call.
  EXPECT_EQ(statistics().entries, 0);
  EXPECT_EQ(read_while_logging("/elsewhere", 3), "2");
  EXPECT_EQ(statistics().entries, 1);
}

TEST_F(ResolverTest, ACallerNeverGetsTheAnswerOfAnotherMoment) {
  live.log("/a", 0, 1);
  const Compute read = [&](Scope& scope) { return read_latest(scope, "/a", 5); };
  Scope early(resolver);
  std::latch running(1);
  std::latch release(1);
  auto before = start({"latest"}, [&](Scope& scope) {
    running.count_down();
    release.wait();
    return read(scope);
  });
  running.wait();
  live.log("/a", 0, 2);
  auto after = start({"latest"}, read);
  await_waiters(1);
  release.count_down();
  EXPECT_EQ(before.get() + after.get(), "12");
  EXPECT_EQ(call(early, {"latest"}, read), "1");
  EXPECT_EQ(call({"latest"}, read), "2");
}

TEST_F(ResolverTest, ItKeepsToTheRoomThatTheBudgetHas) {
  const size_t room = live.residency->budget().room_for_answers();
  const auto fill = [&](const std::string& name, size_t size) {
    call({"blob", name}, [&](Scope&) -> Result<Text> { return Text{"", size}; });
  };
  for (const char* name : {"a", "b", "a", "c", "a"}) fill(name, room / 5 * 2);
  fill("too large", room + 1);
  EXPECT_EQ(statistics("blob").misses, 4);
  EXPECT_EQ(statistics("blob").entries, 2);
  const store::Budget::Charge data(live.residency->budget(), store::Use::live, room * 2);
  resolver.trim();
  EXPECT_THAT(statistics("blob").evictions, ElementsAre(Pair("space", 4)));
  EXPECT_THAT(statistics("blob").bytes, 0);
}

}  // namespace
}  // namespace tailrace::cache
