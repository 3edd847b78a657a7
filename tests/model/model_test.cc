#include <gtest/gtest.h>

#include <algorithm>

#include "cache/resolver.h"
#include "model/questions.h"
#include "store/collection.h"
#include "store/compaction.h"
#include "store/drop.h"
#include "store/handles.h"
#include "support/expect.h"
#include "support/live_store.h"
#include "tailrace/subscribers.h"

namespace tailrace::test {
namespace {

constexpr int shards = 8;
constexpr int episodes = 420;
constexpr int operations = 300;
static_assert(shards * episodes * operations >= 1'000'000);

constexpr std::array topics = {"/a", "/a/b", "/ab", "/markers"};
const SubscribeOptions immediately{.replay = true, .delivery = Delivery::immediate};

std::vector<RowId> ids_in(const store::Chunk& chunk) {
  std::vector<RowId> ids;
  const auto rows = *chunk.load(store::Keep::no);
  for (const store::Row& row : rows->rows()) ids.push_back(row.id);
  return ids;
}

/// Adds up the events, once as chunks and once as rows.
struct Ledger final : Subscriber {
  std::set<uint64_t> chunks;
  std::set<RowId> rows;
  std::set<RowId> clears;
  std::vector<std::pair<RowId, Reason>> removed;  ///< Rows and clears, since it was last emptied.
  std::optional<uint64_t> last_number;

  std::string name() const override { return "ledger"; }

  void on_events(const EventBatch& batch) override {
    for (const Event& event : batch.events) {
      if (event.reason != Reason::replayed) {
        EXPECT_EQ(event.number, last_number.value_or(0) + 1);
      }
      last_number = event.number;
      if (event.chunk) enter_chunk(event);
      if (event.kind == EventKind::clear_added) clears.insert(event.clear->id);
      if (event.kind == EventKind::clear_removed) clears.erase(event.clear->id);
      if (event.kind == EventKind::clear_removed)
        removed.emplace_back(event.clear->id, event.reason);
    }
  }

  void enter_chunk(const Event& event) {
    const bool adds = event.kind == EventKind::chunk_added;
    EXPECT_TRUE(adds ? chunks.insert(event.chunk.id()).second
                     : chunks.erase(event.chunk.id()) == 1);
    if (!event.changes_content() || event.topic().starts_with("/tailrace")) return;
    for (const RowId& id : ids_in(*detail::Handles::unwrap(event.chunk))) {
      EXPECT_TRUE(adds ? rows.insert(id).second : rows.erase(id) == 1);
      if (!adds) removed.emplace_back(id, event.reason);
    }
  }
};

/// How often the interesting things happened, lest a change to the scenario test nothing.
using Tally = std::map<std::string, int>;

/// Makes the same random changes to a store and to its twin, and asks both.
class Scenario {
 public:
  Scenario(uint64_t seed, Tally& tally) : random_(seed), tally_(tally) {
    const std::string integer = R"({"type":"integer"})";
    const Schema schema{"abc", "jsonschema",
                        concat(R"({"type":"object","properties":{"a":)", integer, R"(,"b":)",
                               integer, R"(,"c":)", integer, "}}")};
    live_.declare("/a", schema);
    live_.declare("/a/b", schema, /*latch=*/2);
    live_.declare("/markers", {"visualization_msgs/msg/MarkerArray"});
  }

  void step() {
    const int64_t choice = random_.below(1000);
    if (choice < 300) {
      add_rows(any_topic());
    } else if (choice < 310) {
      add_static(topics.at(random_.below(3)));
    } else if (choice < 335) {
      add_clear();
    } else if (choice < 375) {
      collect(any_topic());
    } else if (choice < 378) {
      collect_clears();
    } else if (choice < 400) {
      compact(any_topic());
    } else if (choice < 410) {
      drop(any_topic());
    } else if (choice < 425) {
      check_subscribers();
    } else {
      query();
    }
  }

  void check_subscribers();

 private:
  /// What the twin has asked the cache, and whether a change since could have touched it.
  struct Asked {
    Question question;
    bool may_be_evicted = true;
  };
  /// How far a topic's answers may say that they were collected.
  struct Horizon {
    std::map<std::string, Time> until;  ///< By timeline.
    bool is_unbounded = false;
  };

  std::string any_topic() { return topics.at(random_.below(topics.size())); }
  std::string any_timeline() { return random_.one_in(3) ? "frame" : "log_time"; }
  /// Mostly near a head that moves on, and sometimes anywhere before it.
  Time any_time() {
    return random_.one_in(4) ? random_.below(head_ + 10) - 5 : head_ + random_.below(6);
  }
  Time any_order() { return random_.one_in(5) ? random_.below(head_ + 1) : head_; }

  Marker any_marker() {
    Marker marker{random_.one_in(2) ? "n" : "m", random_.below(3), Marker::add,
                  random_.one_in(3) ? random_.below(30) : 0, ++serial_};
    if (random_.one_in(5)) marker.action = random_.one_in(4) ? Marker::remove_all : Marker::remove;
    if (marker.action == Marker::remove_all && random_.one_in(2)) marker.ns.clear();
    return marker;
  }

  Twin::Row any_row(const std::string& topic) {
    Twin::Row row{topic, {any_order()}, any_time()};
    if (!random_.one_in(4)) row.frame = any_time() / 2;
    if (topic == "/markers") {
      row.markers.resize(1 + random_.below(2));
      for (Marker& marker : row.markers) marker = any_marker();
      return row;
    }
    for (const char* field : {"a", "b", "c"}) {
      if (random_.one_in(2)) row.values[field] = ++serial_;
    }
    // One topic has only partial rows, which a search must go furthest back for.
    if (topic == "/ab" && row.values.empty()) row.values["a"] = ++serial_;
    row.is_partial = !row.values.empty() && (topic == "/ab" || random_.one_in(2));
    if (topic != "/a") row.key = random_.below(3);
    return row;
  }

  void write(Twin::Row row) {
    LiveRow live{"", row.log_time, row.frame, row.id.order, {}, row.key, row.is_static};
    std::vector<std::string> members;
    for (const auto& [field, value] : row.values) {
      members.push_back(concat('"', field, "\":", value));
      if (row.is_partial) live.fields.push_back(field);
    }
    for (const auto& [ns, id, action, lifetime, value] : row.markers) {
      members.push_back(concat(R"({"ns":")", ns, R"(","id":)", id, R"(,"action":)",
                               static_cast<int>(action), R"(,"lifetime":{"nanosec":)", lifetime,
                               R"(},"a":)", value, "}"));
    }
    live.json = row.markers.empty() ? concat("{", join(members, ","), "}")
                                    : concat(R"({"markers":[)", join(members, ","), "]}");
    row.id = live_.write(row.topic, live);
    twin_.rows.push_back(std::move(row));
  }

  void touch(const auto& is_touched) {
    for (Asked& asked : asked_) asked.may_be_evicted |= is_touched(asked.question);
  }
  void touch_topic(const std::string& topic) {
    touch([&](const Question& question) { return question.place.topic == topic; });
  }
  /// Something at this time touches a range that holds it, and any other question that asks later.
  static bool reaches(const Question& question, std::optional<Time> time) {
    return time && *time <= question.times.max &&
           (question.kind != Question::Kind::range || *time >= question.times.min);
  }

  void add_rows(const std::string& topic) {
    head_ += random_.below(3);
    if (!live_.snapshot()->has_topic(topic)) touch_topic(topic);
    for (int64_t count = 1 + random_.below(3); count > 0; --count) {
      const Twin::Row row = any_row(topic);
      touch([&](const Question& question) {
        return question.place.topic == topic &&
               reaches(question, row.time(question.place.timeline));
      });
      write(row);
    }
    live_.flush();
    account_for_removals();
  }

  void add_static(const std::string& topic) {
    Twin::Row row = any_row(topic);
    row.is_static = true;
    // A whole one ends all that is interesting about its topic.
    row.is_partial = !row.values.empty() && !random_.one_in(8);
    if (!row.is_partial && !random_.one_in(2)) return;
    if (row.is_partial) row.values = {*row.values.begin()};
    write(row);
    live_.flush();
    touch_topic(topic);
    account_for_removals();
  }

  void add_clear() {
    const bool is_root = random_.one_in(8);
    const LiveRow stamp{"",
                        any_time(),
                        random_.one_in(2) ? std::optional(any_time() / 2) : std::nullopt,
                        any_order(),
                        {},
                        0,
                        random_.one_in(12)};
    Clear clear{is_root ? "/" : any_topic(), is_root || random_.one_in(2)};
    clear.id = live_.clear(clear.topic, clear.recursive, stamp);
    if (!stamp.is_static) clear.times["log_time"] = stamp.time;
    if (!stamp.is_static && stamp.frame) clear.times["frame"] = *stamp.frame;
    touch([&](const Question& question) {
      const std::optional<Time> time =
          question.place.timeline == "frame" ? stamp.frame : stamp.time;
      return clear.covers(question.place.topic) && (stamp.is_static || reaches(question, time));
    });
    for (auto& [topic, horizon] : horizons_)
      horizon.is_unbounded |= stamp.is_static && clear.covers(topic);
    twin_.clears.push_back({clear});
    account_for_removals();
  }

  void raise_horizon(const std::string& topic, const std::string& timeline, Time time) {
    Time& until = horizons_[topic].until.try_emplace(timeline, min_time).first->second;
    until = std::max(until, time);
  }

  void collect(const std::string& topic) {
    std::vector<store::ChunkPtr> victims = live_.snapshot()->topic(topic).chunks();
    std::ranges::sort(victims, {}, &store::Chunk::arrival);
    victims.resize(random_.below(std::ssize(victims) + 1));
    if (random_.one_in(4))
      std::erase_if(victims, [this](const auto&) { return random_.one_in(2); });
    const bool spares = !random_.one_in(25);
    for (const store::ChunkPtr& chunk : victims) {
      for (const auto& [name, kind, range] : chunk->info().timelines)
        raise_horizon(topic, name, range.max);
      horizons_[topic].is_unbounded |= !spares;
    }
    live_.change([&](store::Editor& editor) {
      store::collect(editor, victims, spares ? store::Spare::state : store::Spare::nothing);
    });
    touch_topic(topic);
    account_for_removals();
  }

  void collect_clears() {
    std::vector<store::ClearPtr> clears = live_.snapshot()->clears->all();
    clears.resize(random_.below(std::ssize(clears) + 1));
    live_.change([&](store::Editor& editor) {
      for (const store::ClearPtr& clear : clears) editor.collect(clear, clears.back()->id);
    });
    for (const store::ClearPtr& clear : clears) {
      for (const std::string topic : topics) {
        if (!clear->covers(topic)) continue;
        touch_topic(topic);
        for (const auto& [timeline, time] : clear->times) raise_horizon(topic, timeline, time);
      }
    }
    account_for_removals();
  }

  /// It touches nothing.
  void compact(const std::string& topic) {
    std::vector<store::ChunkPtr> chunks = live_.snapshot()->topic(topic).chunks();
    std::erase_if(chunks, [](const auto& chunk) { return !store::is_worth_compacting(*chunk); });
    const size_t before = ledger_.lock()->chunks.size();
    live_.change([&](store::Editor& editor) { EXPECT_TRUE(ok(store::compact(editor, chunks))); });
    if (ledger_.lock()->chunks.size() < before) ++tally_["compacted"];
    EXPECT_TRUE(ledger_.lock()->removed.empty());
  }

  void drop(const std::string& topic) {
    const bool whole = random_.one_in(4);
    const std::string timeline = any_timeline();
    const Time start = random_.one_in(3) ? min_time : any_time() - 10;
    const TimeRange times{start, std::max<Time>(start, any_time() - 10)};
    live_.change([&](store::Editor& editor) {
      if (whole) {
        store::drop_topic(editor, topic);
      } else {
        EXPECT_TRUE(ok(store::drop_range(editor, topic, timeline, times)));
      }
    });
    std::set<RowId> expected;
    std::erase_if(twin_.rows, [&](const Twin::Row& row) {
      const auto time = row.time(timeline);
      const bool goes = row.topic == topic && (whole || (time && times.contains(*time)));
      if (goes) expected.insert(row.id);
      return goes;
    });
    for (const auto& [id, reason] : std::exchange(ledger_.lock()->removed, {})) {
      EXPECT_TRUE(reason == Reason::dropped && expected.contains(id));
      ++tally_["dropped"];
    }
    if (horizons_.contains(topic)) horizons_[topic].is_unbounded = true;
    touch_topic(topic);
  }

  /// The twin learns what was collected, and judges every other removal by the rules.
  void account_for_removals() {
    for (const auto& [id, reason] : std::exchange(ledger_.lock()->removed, {})) {
      ++tally_[std::string(name_of(reason))];
      if (const auto clear = std::ranges::find(twin_.clears, id, &Clear::id);
          clear != twin_.clears.end()) {
        clear->is_collected = reason == Reason::collected;
        continue;
      }
      Twin::Row& row = *std::ranges::find(twin_.rows, id, &Twin::Row::id);
      row.is_collected = reason == Reason::collected;
      if (row.is_collected) {
        EXPECT_FALSE(row.is_static);
      } else {
        EXPECT_TRUE(reason == (row.is_static ? Reason::overwritten : Reason::hidden) &&
                    twin_.is_superseded(row));
      }
    }
  }

  Asked& any_question() {
    if (asked_.size() < 12 || random_.one_in(4)) {
      const Time end = random_.one_in(8) ? 1'000'000 : any_time() - random_.below(10);
      const Question question{static_cast<Question::Kind>(random_.below(5)),
                              {any_topic(), any_timeline()},
                              {end - random_.below(30), end}};
      if (asked_.size() < 12) return asked_.emplace_back(question);
      return asked_[random_.below(12)] = {question};
    }
    return asked_[random_.below(12)];
  }

  void query() {
    auto& [question, may_be_evicted] = any_question();
    const Reply direct = ask(*live_.snapshot(), question);
    const Reply expected = ask(twin_, question);
    const bool is_range = question.kind == Question::Kind::range;
    if (is_range || !direct.met_gap) {
      EXPECT_EQ(direct.content, expected.content)
          << question.spell() << twin_.spell(question.place.topic);
      EXPECT_TRUE(direct.met_gap || !expected.met_gap) << question.spell();
      if (!is_range && twin_.lost(question.place).min <= question.times.max)
        ++tally_["answered past a gap"];
    }
    if (direct.met_gap) check_gap_is_real(question);

    const uint64_t misses = resolver_.statistics()["question"].misses;
    cache::Scope scope(resolver_);
    EXPECT_TRUE(ask(scope, live_.id(), question) == direct) << question.spell();
    if (!may_be_evicted) {
      EXPECT_EQ(resolver_.statistics()["question"].misses, misses) << question.spell();
      ++tally_["reused"];
    }
    may_be_evicted = direct.met_gap && !is_range;
  }

  /// Saying "collected" to everything would never be wrong.
  void check_gap_is_real(const Question& question) {
    ++tally_["met a gap"];
    ASSERT_TRUE(horizons_.contains(question.place.topic)) << question.spell();
    Horizon& horizon = horizons_[question.place.topic];
    if (horizon.is_unbounded) return;
    EXPECT_LE(twin_.lost(question.place).min, question.times.max) << question.spell();
    const Time first_held =
        question.kind == Question::Kind::range ? question.times.min - 1 : question.times.max;
    EXPECT_LT(first_held, horizon.until[question.place.timeline]) << question.spell();
  }

  void check_rows_are_those_of_the_twin(const std::set<RowId>& held) const;
  void check_tree_and_histogram(const std::string& topic, const std::set<RowId>& held);

  Random random_;
  Tally& tally_;
  int64_t serial_ = 0;
  Time head_ = 0;
  Twin twin_;
  std::vector<Asked> asked_;
  std::map<std::string, Horizon> horizons_;

  LiveStore live_;
  cache::Resolver resolver_{live_.stores.hub(), live_.residency};
  Subscription<Ledger> ledger_ =
      live_.stores.hub().subscribe(std::make_shared<Ledger>(), immediately);
  Subscription<TopicTree> tree_ =
      live_.stores.hub().subscribe(std::make_shared<TopicTree>(), immediately);
  Subscription<TimeHistograms> histograms_ =
      live_.stores.hub().subscribe(std::make_shared<TimeHistograms>(), immediately);
};

void Scenario::check_rows_are_those_of_the_twin(const std::set<RowId>& held) const {
  size_t found = 0;
  for (const Twin::Row& row : twin_.rows) {
    const bool is_held = held.contains(row.id);
    found += is_held ? 1 : 0;
    const bool is_superseded = twin_.is_superseded(row);
    // A hidden partial row may stay for as long as others in its chunk show.
    if (!is_superseded || row.is_static || !row.is_partial) {
      EXPECT_EQ(is_held, !is_superseded && !row.is_collected);
    }
  }
  EXPECT_EQ(found, held.size());
}

void Scenario::check_tree_and_histogram(const std::string& topic, const std::set<RowId>& held) {
  const std::string timeline = any_timeline();
  const Time start = any_time() - 40;
  const Histogram histogram = *histograms_.lock()
                                   ->select({topic, false, timeline, start,
                                             start + random_.below(60), 1 + random_.below(9)})
                                   .count();
  const TimeRange counted{
      start, start + static_cast<Time>(histogram.width * (histogram.counts.size() - 1)) - 1};
  std::vector<uint64_t> counts(histogram.counts.size() - 1);
  Totals totals;
  TimeRange bounds;
  for (const Twin::Row& row : twin_.rows) {
    if (row.topic != topic || !held.contains(row.id)) continue;
    ++(row.is_static ? totals.static_rows : totals.temporal_rows);
    const auto time = row.time(timeline);
    if (time) bounds.include(*time);
    if (time && counted.contains(*time)) ++counts[(*time - start) / histogram.width];
  }
  EXPECT_TRUE(std::ranges::equal(counts, std::span(histogram.counts).first(counts.size())));

  const TopicSummary summary = tree_.lock()->recordings().at(0).topics[topic];
  EXPECT_EQ(summary.static_rows, totals.static_rows);
  EXPECT_EQ(summary.temporal_rows, totals.temporal_rows);
  const auto line = std::ranges::find(summary.timelines, timeline, &TimelineBounds::name);
  EXPECT_EQ(line == summary.timelines.end() ? TimeRange() : line->range, bounds);
}

void Scenario::check_subscribers() {
  Ledger replayed;
  replayed.on_events(live_.stores.hub().stores().at(0).replay());
  {
    const auto ledger = ledger_.lock();
    EXPECT_EQ(ledger->chunks, replayed.chunks);
    EXPECT_TRUE(ledger->rows == replayed.rows && ledger->clears == replayed.clears);
    EXPECT_EQ(ledger->last_number, replayed.last_number);
  }
  check_rows_are_those_of_the_twin(replayed.rows);
  check_tree_and_histogram(any_topic(), replayed.rows);
  EXPECT_EQ(tree_.lock()->recordings().at(0).subtree("/").bytes,
            live_.residency->budget().used(store::Use::live));
}

class Model : public testing::TestWithParam<int> {};

TEST_P(Model, TheStoreTheSubscribersAndTheCacheAgreeWithANaiveTwin) {
  Tally tally;
  for (int episode = 0; episode < episodes; ++episode) {
    const int seed = GetParam() * episodes + episode;
    Scenario scenario(seed, tally);
    for (int step = 0; step < operations; ++step) {
      scenario.step();
      ASSERT_FALSE(HasFailure()) << "seed " << seed << ", step " << step;
    }
    scenario.check_subscribers();
  }
  for (const char* what : {"collected", "compacted", "dropped", "hidden", "overwritten", "reused",
                           "met a gap", "answered past a gap"}) {
    EXPECT_GT(tally[what], 20) << what;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Model, testing::Range(0, shards));

}  // namespace
}  // namespace tailrace::test
