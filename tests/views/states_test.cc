#include "views/states.h"

#include <set>

#include "views/plot_store.h"

namespace tailrace::views {
namespace {

using Texts = std::vector<std::string>;

std::string quote(std::string_view text) { return concat('"', text, '"'); }

std::set<std::string> labels_of(const States& all, const Band& band) {
  std::set<std::string> labels;
  for (const uint32_t state : band.states) labels.insert(all.labels.at(state));
  return labels;
}

/// Such as "5 idle|run", "7 " for none and "9 *" if crowded.
Texts spell(const States& all) {
  Texts bands;
  for (const Band& band : all.bands) {
    const std::set<std::string> labels = labels_of(all, band);
    bands.push_back(concat(band.start, ' ', band.is_crowded ? "*" : "",
                           join(Texts(labels.begin(), labels.end()), "|")));
  }
  return bands;
}

class StatesTest : public test::PlotStore {
 protected:
  Texts bands(TimeRange times, int64_t buckets) {
    return spell(ask(states, query(times, buckets)));
  }

  static std::set<std::string> state_of(const Logged& logged) {
    if (!logged.json || logged.json == "null") return {};
    return {logged.json->substr(1, logged.json->size() - 2)};
  }
  std::set<std::string> state_at(Time time) const {
    const auto after = std::ranges::upper_bound(history, time, {}, &Logged::time);
    return after == history.begin() ? std::set<std::string>() : state_of(*std::prev(after));
  }
  std::span<const Logged> logged_in(TimeRange times) const {
    if (times.empty()) return {};
    return {std::ranges::lower_bound(history, times.min, {}, &Logged::time),
            std::ranges::upper_bound(history, times.max, {}, &Logged::time)};
  }
  static std::span<const Band> bands_in(const States& all, TimeRange times) {
    auto first = std::ranges::lower_bound(all.bands, times.min, {}, &Band::start);
    if (first != all.bands.begin()) --first;
    return {first, std::ranges::upper_bound(all.bands, times.max, {}, &Band::start)};
  }

  void expect_brute_force(const SeriesQuery& question) {
    const States all = ask(states, question);
    const TimeRange times = question.times;
    const Time width = Time{1} << *level_for(question);
    ASSERT_TRUE(std::ranges::is_sorted(all.bands, {}, &Band::start));

    // No state is lost.
    for (const Logged& logged : logged_in({times.min + width, times.max - width})) {
      for (const std::string& state : state_of(logged)) {
        const auto lists = [&](const Band& band) {
          return band.is_crowded || labels_of(all, band).contains(state);
        };
        ASSERT_TRUE(std::ranges::any_of(bands_in(all, {logged.time, logged.time + width}), lists) ||
                    std::ranges::any_of(bands_in(all, {logged.time - width, logged.time}), lists))
            << state << " at " << logged.time;
      }
    }
    // None is made up.
    for (const Band& band : all.bands) {
      std::set<std::string> held;
      for (const Logged& logged : logged_in({band.start - width, band.start + width})) {
        held.merge(state_of(logged));
      }
      ASSERT_TRUE(std::ranges::includes(held, labels_of(all, band))) << band.start;
    }
    // Away from any change, the band is the one state in force.
    for (int64_t step = 0; step <= 100; ++step) {
      const Time time = times.min + (times.max - times.min) * step / 100;
      if (!logged_in({time - width, time + width}).empty()) continue;
      const std::span<const Band> here = bands_in(all, {time, time});
      ASSERT_EQ(here.empty() ? std::set<std::string>() : labels_of(all, here.back()),
                state_at(time))
          << time;
    }
  }
};

TEST_F(StatesTest, AgreeWithBruteForceWhileRowsArrive) {
  const auto value = [&] {
    if (random.one_in(15)) return std::string("null");
    return quote(concat("s", random.below(random.one_in(4) ? 20 : 2)));
  };
  for (int round = 0; round < 12; ++round) {
    log_at_random(15, value);
    for (int turn = 0; turn < 12; ++turn) {
      SeriesQuery question = any_query();
      SCOPED_TRACE(concat(question.times.min, "..", question.times.max, " in ", question.buckets));
      ASSERT_NO_FATAL_FAILURE(expect_brute_force(question));
      const States merged = ask(states, question);
      cache::Resolver fresh(live.stores.hub(), live.residency);
      question.room = 0;
      ASSERT_EQ(spell(merged), spell(ask(fresh, states, question)));
    }
  }
}

TEST_F(StatesTest, ChangesAreExactAndRepeatsAreNoChange) {
  for (Time time = 0; time < 1000; ++time) write(time, time < 333 ? "false" : "true");
  clear(1500);
  EXPECT_EQ(bands({0, 2000}, 4), (Texts{"0 false", "333 true", "1500 "}));
}

TEST_F(StatesTest, TheStateInForceAtTheStartShows) {
  log(-(Time{1} << 50), quote("idle"));
  EXPECT_EQ(bands({0, 100}, 100), (Texts{concat(-(Time{1} << 50), " idle")}));
  log(-9000, quote("run"));
  EXPECT_EQ(bands({0, 100}, 100), (Texts{"-9000 run"}));
  clear(-9000);
  EXPECT_EQ(bands({0, 100}, 100), Texts());
  log(-9000, quote("again"));
  EXPECT_EQ(bands({0, 100}, 100), (Texts{"-9000 again"}));
}

TEST_F(StatesTest, EndlessChangesAreOneBandAndABriefStateSurvivesAmongThem) {
  for (Time time = 0; time < 20'000; ++time) {
    const char* usual = time % 2 == 0 ? "idle" : "run";
    write(time, quote(time == 12'345 ? "fault" : usual));
  }
  live.flush();
  EXPECT_EQ(bands({0, 20'000}, 100),
            (Texts{"0 idle|run", "12288 fault|idle|run", "12416 idle|run", "19999 run"}));
}

TEST_F(StatesTest, NumerousStatesAreBounded) {
  for (Time time = 0; time < 4000; ++time) write(time, quote(concat("line ", time)));
  live.flush();
  EXPECT_EQ(bands({0, 4000}, 10), (Texts{"0 *", "3999 line 3999"}));
  EXPECT_EQ(bands({0, 4000}, 600), (Texts{"0 *", "3999 line 3999"}));
  EXPECT_EQ(bands({7, 8}, 600), (Texts{"7 line 7", "8 line 8"}));
}

TEST_F(StatesTest, LongTextsAreCutBetweenCharactersAndStayApart) {
  const std::string start(max_label_bytes - 1, 'x');
  log(1, quote(concat(start, "é", std::string(100'000, 'a'))));
  log(2, quote(concat(start, "é", std::string(100'000, 'b'))));
  EXPECT_EQ(bands({0, 9}, 10), (Texts{concat("1 ", start, "…"), concat("2 ", start, "…")}));
  EXPECT_LT(resolver.statistics()["state tile"].bytes, 5000);
}

TEST_F(StatesTest, ElementsAndMembersEndWhenTheyAreAbsent) {
  log(1, R"([{"name":"a"},{"name":"b"}])");
  log(2, R"([{"name":"a"}])");
  log(3, R"([{"name":"a"},{"name":""}])");
  SeriesQuery question = query({0, 9}, 10);
  question.path = {"v", 1, "name"};
  const States all = ask(states, question);
  EXPECT_EQ(all.labels, (Texts{"b", ""}));
  EXPECT_EQ(all.bands, (std::vector<Band>{{1, {0}}, {2, {}}, {3, {1}}}));
}

TEST_F(StatesTest, OnlyAWholeRowWithoutTheFieldEndsABand) {
  log(1, "4");
  live.write("/t", {.json = R"({"other":1})", .time = 2, .fields = {"other"}});
  live.flush();
  live.write("/t", {.json = R"({"other":1})", .time = 3});
  live.flush();
  EXPECT_EQ(bands({0, 9}, 10), (Texts{"1 4", "3 "}));
}

TEST_F(StatesTest, AStaticValueSpansTheRangeUntilItIsCleared) {
  log(5, quote("old"));
  live.write("/t", {.json = R"({"v":"rover"})", .is_static = true});
  live.flush();
  EXPECT_EQ(bands({-50, 9000}, 100), (Texts{"-50 rover"}));
  EXPECT_TRUE(ask(states, query({0, 1}, 1)).is_static);
  live.clear("/t", false, {.is_static = true});
  EXPECT_EQ(bands({-50, 9000}, 100), Texts());
}

}  // namespace
}  // namespace tailrace::views
