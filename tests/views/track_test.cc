#include "views/track.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "cache/resolver.h"
#include "support/expect.h"
#include "support/live_store.h"

namespace tailrace::views {
namespace {

using test::ok;
using testing::ElementsAre;

/// Of latitude, near the equator.
constexpr double metres_per_degree = 110'574;

class TrackTest : public testing::Test {
 protected:
  void write(Time time, Place place, int status = 0) {
    const std::string json = concat(R"({"latitude":)", place.latitude, R"(,"longitude":)",
                                    place.longitude, R"(,"status":{"status":)", status, "}}");
    live.write("/gps", {.json = json, .time = time});
    if (status >= 0) logged.push_back({time, spot_of(place)});
  }

  /// Eastwards over the antimeridian at 10 cm a step, in waves of 50 m with ripples of 20 cm.
  static Place wavy(Time time) {
    const auto step = static_cast<double>(time);
    return {(50 * std::sin(step / 3000) + 0.2 * std::sin(step / 3)) / metres_per_degree,
            std::remainder(179.97 + step * 0.1 / metres_per_degree, 360)};
  }

  void drive(Time start, Time end) {
    for (Time time = start; time < end; ++time) {
      write(time, wavy(time));
      if (time % 1000 == 999) live.flush();
    }
    live.flush();
  }

  Track ask(std::optional<TrackQuery::Focus> focus = {}) {
    cache::Scope scope(resolver);
    Result<Track> answer = track(scope, {.store = live.id(), .topic = "/gps", .focus = focus});
    EXPECT_TRUE(ok(answer));
    return answer.ok() ? *std::move(answer) : Track();
  }

  /// The furthest that a fix in `times` is from where the line is at its time.
  double stray(const Track& answer, TimeRange times = TimeRange::all()) const {
    const std::vector<TrackPoint>& line = answer.line.points;
    double worst = 0;
    for (const TrackPoint& fix : logged) {
      if (!times.contains(fix.time)) continue;
      const auto to = std::ranges::lower_bound(line.begin() + 1, line.end() - 1, fix.time, {},
                                               &TrackPoint::time);
      const auto from = to - 1;
      const double along =
          static_cast<double>(fix.time - from->time) / static_cast<double>(to->time - from->time);
      worst = std::max(worst, (fix.spot - from->spot - (to->spot - from->spot) * along).length());
    }
    return worst;
  }

  std::vector<Time> starts_of_lines() {
    std::vector<Time> times;
    for (const TrackPoint& point : ask().line.points) {
      if (point.is_after_break || times.empty()) times.push_back(point.time);
    }
    return times;
  }

  std::vector<TrackPoint> logged;
  test::LiveStore live;
  cache::Resolver resolver{live.stores.hub(), live.residency};
};

TEST(Globe, APlaceComesBackFromItsSpot) {
  for (const Place place : {Place{48.1, 11.6}, Place{-89.99, -179.9}, Place{0, 90}}) {
    EXPECT_NEAR(place_of(spot_of(place)).latitude, place.latitude, 1e-12);
    EXPECT_NEAR(place_of(spot_of(place)).longitude, place.longitude, 1e-12);
  }
  EXPECT_NEAR((spot_of({0, 179.9995}) - spot_of({0, -179.9995})).length(), 111.319, 0.001);
}

TEST_F(TrackTest, KeepsItsShapeInFewPointsAndHasMoreInTheFocus) {
  drive(30'000, 60'000);
  drive(0, 30'000);
  const Track whole = ask();
  EXPECT_EQ(whole.fixes, 60'000);
  EXPECT_LT(whole.line.points.size(), 200);
  EXPECT_TRUE(std::ranges::is_sorted(whole.line.points, {}, &TrackPoint::time));
  EXPECT_LE(stray(whole), whole.line.error);
  EXPECT_LT(whole.line.error, 6100.0 / 2000);

  const TimeRange near{33'100, 33'400};
  const Track close = ask({{wavy(33'250), 30, 0.01}});
  EXPECT_GT(stray(whole, near), 0.1);
  EXPECT_LE(stray(close, near), 0.01);
  EXPECT_LT(stray(close), 6100.0 / 2000);
  EXPECT_LT(close.line.points.size(), 1500);
}

TEST_F(TrackTest, NoiseCannotPassTheBoundAndASpikeSurvivesIt) {
  test::Random random(1);
  const auto jitter = [&] { return static_cast<double>(random.below(1000)) * 1e-7; };
  for (Time time = 0; time < 100'000; ++time)
    write(time, {time == 54'321 ? 0.001 : jitter(), jitter()},
          random.one_in(9) && time != 54'321 ? -1 : 0);
  live.flush();
  const Track answer = ask({{{0, 0}, 1000, 0.001}});
  EXPECT_EQ(answer.line.points.size(), max_track_points);
  EXPECT_EQ(std::ranges::count(answer.line.points, 54'321, &TrackPoint::time), 1);
  EXPECT_LE(stray(answer), answer.line.error);
}

TEST_F(TrackTest, AnAppendReadsOnlyTheHead) {
  drive(0, 100'000);
  ask();
  const uint64_t first = resolver.statistics()["track outline"].misses;
  drive(100'000, 100'001);
  EXPECT_EQ(ask().line.points.back().time, 100'000);
  EXPECT_GT(first, 40);
  EXPECT_LE(resolver.statistics()["track outline"].misses - first, 4);
}

TEST_F(TrackTest, NoFixAndClearsBreakTheLineAlsoBetweenPieces) {
  for (Time time = 0; time < 20'000; ++time) {
    const bool is_lost = (time >= 1000 && time < 1500) || (time >= 8000 && time < 8192);
    if (time < 12'200 || time >= 12'400) write(time, wavy(time), is_lost ? -1 : 0);
  }
  live.flush();
  EXPECT_THAT(starts_of_lines(), ElementsAre(0, 1500, 8192));
  live.clear("/gps", false, {.time = 12'250});
  EXPECT_THAT(starts_of_lines(), ElementsAre(0, 1500, 8192, 12'400));
}

TEST_F(TrackTest, ATimeCanBeReadOffAStraightLineWithAStop) {
  for (Time time = 0; time < 3000; ++time)
    write(time, {static_cast<double>(std::max<Time>(time, 2000)) * 1e-6, 0});
  live.flush();
  std::vector<Time> times;
  for (const TrackPoint& point : ask().line.points) times.push_back(point.time);
  EXPECT_THAT(times, ElementsAre(0, 2000, 2999));
}

TEST_F(TrackTest, AStaticFixHidesTheTrack) {
  drive(0, 10);
  EXPECT_EQ(ask().fixes, 10);
  live.write("/gps", {.json = R"({"latitude":1,"longitude":2})", .is_static = true});
  live.flush();
  const Track answer = ask();
  EXPECT_TRUE(answer.is_static);
  ASSERT_EQ(answer.line.points.size(), 1);
  EXPECT_EQ(answer.line.points[0].spot, spot_of({1, 2}));
}

}  // namespace
}  // namespace tailrace::views
