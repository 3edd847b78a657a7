#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <future>
#include <latch>
#include <thread>

#include "store/drop.h"
#include "support/expect.h"
#include "support/live_store.h"
#include "tailrace/subscribers.h"

namespace tailrace {
namespace {

using test::LiveStore;
using testing::ElementsAre;
using testing::HasSubstr;

const SubscribeOptions immediately{.delivery = Delivery::immediate};

struct Diary final : Subscriber {
  std::vector<std::string> lines;

  std::string name() const override { return "diary"; }
  void on_events(const EventBatch& batch) override {
    for (const Event& event : batch.events) {
      lines.push_back(concat(event.number, ' ', name_of(event.kind), ' ', name_of(event.reason),
                             ' ', event.topic()));
    }
  }
};

uint64_t rows_in(const Subscription<TopicTree>& tree) {
  uint64_t rows = 0;
  for (const RecordingSummary& recording : tree.lock()->recordings())
    rows += recording.subtree("/").rows();
  return rows;
}

TEST(Hub, TellsOfAStoreFromItsArrivalToItsLeaving) {
  const Hub hub;
  const auto diary = hub.subscribe(std::make_shared<Diary>());
  {
    LiveStore live(1 << 20, hub);
    live.log("/a", 1, 1);
    live.log("/a", 0, 2, /*is_static=*/true);
    live.log("/a", 0, 3, /*is_static=*/true);
    live.log("/a", 2, 4);
    EXPECT_EQ(hub.stores().at(0).recording().id, "test");
  }
  EXPECT_TRUE(hub.stores().empty());
  EXPECT_THAT(diary.lock()->lines,
              ElementsAre("0 recording_added logged ", "1 channel_added logged /a",
                          "2 chunk_added logged /a", "3 chunk_added logged /a",
                          "4 chunk_removed hidden /a", "5 chunk_added logged /a",
                          "6 chunk_removed overwritten /a", "7 chunk_removed closed /a",
                          "8 channel_removed closed /a", "9 recording_removed closed "));
}

TEST(Hub, ADatabasesSubscriberHearsOnlyOfItsOwnStores) {
  const Hub hub;
  LiveStore first(1 << 20, hub);
  LiveStore second(1 << 20, hub);
  const auto of_first =
      first.stores.hub().subscribe(std::make_shared<TopicTree>(), {.replay = true});
  const auto of_all = hub.subscribe(std::make_shared<TopicTree>(), {.replay = true});
  first.log("/a", 1, 1);
  second.log("/a", 1, 1);
  EXPECT_EQ(rows_in(of_first), 1);
  EXPECT_EQ(of_all.lock()->recordings().size(), 2);
  EXPECT_EQ(rows_in(of_all), 2);
}

TEST(Hub, OneThatJoinsWhileDataComesMissesAndRepeatsNothing) {
  LiveStore live;
  std::vector<Subscription<TopicTree>> trees;
  std::atomic<int> logged = 0;
  std::jthread writer([&] {
    for (; logged < 2000; ++logged) live.log("/a", logged, 0);
  });
  for (int joined = 0; joined < 20; ++joined) {
    while (logged < joined * 100) std::this_thread::yield();
    const Delivery delivery = joined % 2 == 0 ? Delivery::queued : Delivery::immediate;
    trees.push_back(live.stores.hub().subscribe(std::make_shared<TopicTree>(), {true, delivery}));
  }
  writer.join();
  for (const auto& tree : trees) EXPECT_EQ(rows_in(tree), 2000);
}

TEST(Hub, OneThatIsStuckHoldsUpNothingAndCatchesUp) {
  struct Sleeper final : Subscriber {
    std::latch woken{1};
    TopicTree tree;
    int resets = 0;

    std::string name() const override { return "sleeper"; }
    void on_events(const EventBatch& batch) override {
      woken.wait();
      resets += batch.events.front().kind == EventKind::reset ? 1 : 0;
      tree.on_events(batch);
    }
  };
  LiveStore live;
  const auto sleeper = std::make_shared<Sleeper>();
  const auto subscription =
      live.stores.hub().subscribe(sleeper, {.replay = true, .backlog_bytes = 20'000});
  live.log("/a", 0, 0);
  for (int n = 0; n < 1000; ++n) live.log("/static", 0, n, /*is_static=*/true);
  EXPECT_LT(live.residency->budget().used(store::Use::live), 25'000);
  EXPECT_GT(subscription.statistics().missed_events, 1900);

  sleeper->woken.count_down();
  subscription.wait();
  live.log("/a", 1, 0);
  const auto locked = subscription.lock();
  EXPECT_EQ(locked->resets, 1);
  EXPECT_EQ(locked->tree.recordings().at(0).subtree("/").rows(), 3);
}

TEST(Hub, OneThatThrowsIsReportedAndHarmsNoOther) {
  for (const Delivery delivery : {Delivery::queued, Delivery::immediate}) {
    LiveStore live;
    std::vector<std::string> errors;
    const auto thrower = live.stores.hub().subscribe(
        "thrower", [](const EventBatch&) { throw std::runtime_error("no luck"); },
        {.delivery = delivery,
         .on_error = [&](const Status& error) { errors.push_back(error.message()); }});
    const auto tree = live.stores.hub().subscribe(std::make_shared<TopicTree>(), immediately);
    live.log("/a", 1, 1);
    live.log("/a", 2, 2);
    thrower.wait();
    EXPECT_THAT(errors,
                ElementsAre(HasSubstr(R"("thrower" failed: no luck)"), HasSubstr("no luck")));
    EXPECT_EQ(live.stores.hub().subscribers().at(0).errors, 2);
    EXPECT_EQ(rows_in(tree), 2);
  }
}

TEST(Hub, AnOnErrorThatThrowsHarmsNothingEither) {
  struct Oddity {};
  for (const Delivery delivery : {Delivery::queued, Delivery::immediate}) {
    LiveStore live;
    const auto thrower = live.stores.hub().subscribe(
        "thrower", [](const EventBatch&) { throw std::runtime_error("no luck"); },
        // NOLINTNEXTLINE(bugprone-std-exception-baseclass)
        {.delivery = delivery, .on_error = [](const Status&) { throw Oddity(); }});
    live.log("/a", 1, 1);
    live.log("/a", 2, 2);
    thrower.wait();
    EXPECT_EQ(live.stores.hub().subscribers().at(0).errors, 2);
  }
}

TEST(TopicTree, GivesNoVersionTwiceAcrossAReset) {
  LiveStore live;
  live.log("/a", 1, 1);
  EventBatch content;
  const auto copier = live.stores.hub().subscribe(
      "copier", [&](const EventBatch& batch) { content = batch; }, {true, Delivery::immediate});
  TopicTree tree;
  const auto version = [&] { return tree.recordings().at(0).topics.at("/a").version; };
  tree.on_events(content);
  const uint64_t before = version();
  tree.on_events({.events = {{.kind = EventKind::reset, .reason = Reason::replayed}}});
  tree.on_events(content);
  EXPECT_GT(version(), before);
}

TEST(Hub, AnImmediateOneSeesTheStoreAsTheBatchLeftItAndCannotChangeIt) {
  LiveStore live;
  std::vector<std::string> seen;
  auto subscription = live.stores.hub().subscribe(
      "reader",
      [&](const EventBatch& batch) {
        seen.push_back((*batch.store.latest_at("/a")).value_or(LatestRow()).fields.json());
        seen.push_back(live.stores.close().message());
      },
      immediately);
  live.log("/a", 1, 7);
  EXPECT_THAT(seen, ElementsAre(R"({"a":7})", HasSubstr("cannot change a store")));
  subscription.end();
  EXPECT_TRUE(test::ok(live.stores.close()));
}

TEST(Hub, AQueryDoesNotWaitForAChange) {
  LiveStore live;
  live.log("/a", 1, 1);
  const Store store = live.stores.hub().stores().at(0);
  live.change([&](store::Editor& editor) {
    store::drop_topic(editor, "/a");
    const auto answer =
        std::async(std::launch::async, [&] { return store.range("/a")->row_count(); }).get();
    EXPECT_EQ(answer, 1);
  });
  EXPECT_EQ(store.range("/a").status().code(), StatusCode::not_found);
}

TEST(Hub, ASubscriptionEndsWithItsHandleOrFromInside) {
  for (const Delivery delivery : {Delivery::queued, Delivery::immediate}) {
    LiveStore live;
    const auto diary = std::make_shared<Diary>();
    std::ignore = live.stores.hub().subscribe(diary, {.delivery = delivery});
    EXPECT_EQ(diary.use_count(), 1);

    std::promise<void> ended;
    std::optional<AnySubscription> once;
    once = live.stores.hub().subscribe("once",
                                       [&](const EventBatch&) {
                                         once->end();
                                         ended.set_value();  // It would throw a second time.
                                       },
                                       {.delivery = delivery});
    live.log("/a", 1, 1);
    ended.get_future().wait();
    live.log("/a", 2, 2);
    EXPECT_EQ(once->statistics().errors, 0);
    EXPECT_TRUE(diary->lines.empty());
    EXPECT_TRUE(live.stores.hub().subscribers().empty());
  }
}

TEST(Hub, EventsCanBeFedByHand) {
  LiveStore live;
  live.log("/a", 1, 1);
  const EventBatch content = live.stores.hub().stores().at(0).replay();
  const Hub other;
  const auto first = other.subscribe(std::make_shared<TopicTree>());
  const auto second = other.subscribe(std::make_shared<TopicTree>(), immediately);
  first.feed(content);
  EXPECT_EQ(std::pair(rows_in(first), rows_in(second)), std::pair(1UL, 0UL));
  other.feed(content);
  EXPECT_EQ(std::pair(rows_in(first), rows_in(second)), std::pair(1UL, 1UL));
}

}  // namespace
}  // namespace tailrace
