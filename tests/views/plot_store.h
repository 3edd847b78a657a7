#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "cache/resolver.h"
#include "support/expect.h"
#include "support/live_store.h"
#include "views/tiling.h"

namespace tailrace::test {

/// Logs JSON values to the field `v` of the topic /t, and remembers them for a brute-force answer.
class PlotStore : public testing::Test {
 protected:
  struct Logged {
    Time time = 0;
    std::optional<std::string> json;  ///< Nothing for a clear.
  };

  void write(Time time, const std::string& json) {
    live.write("/t", {.json = concat(R"({"v":)", json, "}"), .time = time});
    remember({time, json});
  }
  void log(Time time, const std::string& json) {
    write(time, json);
    live.flush();
  }
  void clear(Time time) {
    live.clear("/t", false, {.time = time});
    remember({time, std::nullopt});
  }

  /// Bursts that overlap, come out of order and leave long gaps, with a clear now and then.
  void log_at_random(int chunks, const auto& value) {
    for (int chunk = 0; chunk < chunks; ++chunk) {
      if (random.one_in(5)) clear(any_time());
      Time time = any_time();
      const int64_t stride = Time{2} << random.below(9);
      for (int64_t rows = 1 + random.below(12); rows > 0; --rows) {
        write(time += random.below(stride), value());
        if (random.one_in(40)) clear(time);
      }
      live.flush();
    }
  }
  Time any_time() { return random.below(4) * 100'000 - 200'000 + random.below(20'000); }

  static views::SeriesQuery query(TimeRange times, int64_t buckets, size_t room = SIZE_MAX) {
    return {"/t", {"v"}, "log_time", times, buckets, room};
  }
  views::SeriesQuery any_query() {
    const Time middle =
        random.one_in(2) ? history[random.below(std::ssize(history))].time : any_time() + 10'000;
    const Time reach = Time{1} << random.below(20);
    return query({middle - random.below(reach), middle + random.below(reach)},
                 1 + random.below(600));
  }

  auto ask(cache::Resolver& with, const auto& view, const views::SeriesQuery& question) const {
    cache::Scope scope(with);
    auto answer = view(scope, live.id(), question);
    EXPECT_TRUE(ok(answer));
    return *std::move(answer);
  }
  auto ask(const auto& view, const views::SeriesQuery& question) {
    return ask(resolver, view, question);
  }

  Random random{7};
  LiveStore live;
  cache::Resolver resolver{live.stores.hub(), live.residency};
  std::vector<Logged> history;  ///< By ascending rank.

 private:
  void remember(Logged logged) {
    const auto place = std::ranges::upper_bound(history, logged.time, {}, &Logged::time);
    history.insert(place, std::move(logged));
  }
};

}  // namespace tailrace::test
