#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"

namespace tailrace::metrics {

inline constexpr Time nanos_per_hour = 3600 * nanos_per_second;
inline constexpr Time nanos_per_day = 24 * nanos_per_hour;

/// A length of time. Its months and days are those of a calendar, and so vary.
struct Period {
  int64_t months = 0;
  int64_t days = 0;
  Time nanos = 0;

  /// With days of 24 hours, and months of 30 days.
  Time roughly() const { return (30 * months + days) * nanos_per_day + nanos; }
};

/// Reads "90s", "1h30m", "7d", "2w", "1mo", "1y" and ISO 8601's "P1DT12H".
Result<Period> parse_period(std::string_view text);

/// The steps that time is split in. One of the two is 0.
struct Grain {
  int64_t months = 0;  ///< 1, 3 or 12.
  Time nanos = 0;      ///< A week, or what divides a day.

  Time roughly() const { return Period{months, 0, nanos}.roughly(); }
  /// Whether it is counted on the wall clock. If not, an hour that the clocks repeat is two.
  bool follows_wall_clock() const { return months > 0 || nanos_per_hour % nanos != 0; }
  /// Zones differ from UTC by whole quarters of an hour.
  bool depends_on_zone() const { return months > 0 || nanos_per_hour / 4 % nanos != 0; }
};

/// Reads a period, or a unit's name such as "minute" or "quarter".
Result<Grain> parse_grain(std::string_view text);

/// Dates and clocks in one zone. A "wall" time counts nanoseconds as if that zone were UTC.
class Calendar {
 public:
  /// An empty `zone` is UTC. Monday is day 1.
  static Result<Calendar> make(std::string_view zone, int first_day_of_week);

  bool is_utc() const { return zone_ == nullptr; }
  std::string_view zone() const { return is_utc() ? "UTC" : zone_->name(); }
  /// A wall time at which a grain of fixed length starts.
  Time origin(Grain grain) const;

  /// The first instant at which the clocks show it, or pass it.
  Time from_wall(Time wall) const;
  Time subtract(Time time, Period period) const;
  /// The starts of the grains that overlap `range`. Fails if they are more than `most`.
  Result<std::vector<Time>> grains(TimeRange range, Grain grain, size_t most) const;

 private:
  Time to_wall(Time time) const;
  Time floor_wall(Time wall, Grain grain) const;
  Time floor(Time time, Grain grain) const;
  Time next(Time start, Grain grain) const;

  const std::chrono::time_zone* zone_ = nullptr;
  int first_day_of_week_ = 1;
};

}  // namespace tailrace::metrics
