#include "metrics/calendar.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <stdexcept>

#include "base/errors.h"

namespace tailrace::metrics {
namespace {

namespace chrono = std::chrono;

constexpr Time nanos_per_week = 7 * nanos_per_day;
constexpr Time longest_period = 100 * (366 * nanos_per_day);

struct Unit {
  std::string_view symbol;
  std::string_view name;
  Period period;
};

constexpr auto units = std::to_array<Unit>({
    {"ns", "nanosecond", {0, 0, 1}},
    {"us", "microsecond", {0, 0, 1'000}},
    {"ms", "millisecond", {0, 0, 1'000'000}},
    {"s", "second", {0, 0, nanos_per_second}},
    {"m", "minute", {0, 0, 60 * nanos_per_second}},
    {"h", "hour", {0, 0, nanos_per_hour}},
    {"d", "day", {0, 1, 0}},
    {"w", "week", {0, 7, 0}},
    {"mo", "month", {1, 0, 0}},
    {"q", "quarter", {3, 0, 0}},
    {"y", "year", {12, 0, 0}},
});

const Unit* find_unit(std::string_view word) {
  if (word == "min") word = "m";
  if (word.size() > 3 && word.ends_with('s')) word.remove_suffix(1);
  const auto* unit = std::ranges::find_if(
      units, [&](const Unit& each) { return word == each.symbol || word == each.name; });
  return unit == units.end() ? nullptr : unit;
}

/// "P1MT5M" as "1mo5m", and any other text as it is.
std::string without_iso(std::string_view text) {
  if (!text.starts_with('P')) return std::string(text);
  std::string plain;
  bool is_in_time = false;
  for (const char c : ascii_lower(text.substr(1))) {
    is_in_time |= c == 't';
    if (c != 't') plain += c;
    if (c == 'm' && !is_in_time) plain += 'o';
  }
  return plain;
}

std::string_view take_run(std::string_view& text, std::string_view characters) {
  const std::string_view run = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(run.size());
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
  return run;
}

std::optional<Period> read_period(std::string_view text) {
  if (text == "0") return Period();
  if (text.empty()) return std::nullopt;
  Period sum;
  while (!text.empty()) {
    const std::string_view digits = take_run(text, "0123456789.");
    const Unit* unit = find_unit(take_run(text, "abcdefghijklmnopqrstuvwxyz"));
    double count = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), count);
    if (unit == nullptr || error != std::errc{} || end != digits.end()) return std::nullopt;
    const double nanos = count * static_cast<double>(unit->period.roughly());
    const bool splits_date = unit->period.nanos == 0 && count != std::floor(count);
    if (splits_date || nanos > static_cast<double>(longest_period - sum.roughly()))
      return std::nullopt;
    sum.months += std::llround(count) * unit->period.months;
    sum.days += std::llround(count) * unit->period.days;
    if (unit->period.nanos > 0) sum.nanos += std::llround(nanos);
  }
  return sum;
}

Time floor_mod(Time time, Time width) { return (time % width + width) % width; }
Time add(Time a, Time b) { return saturating_subtract(a, -b); }
Time round_down(Time time, Time width) { return add(time, -floor_mod(time, width)); }

chrono::year_month_day date_of(Time wall) {
  return chrono::floor<chrono::days>(
      chrono::sys_time<chrono::nanoseconds>(chrono::nanoseconds(wall)));
}

Time midnight_of(chrono::year_month_day date) {
  if (!date.ok()) date = date.year() / date.month() / chrono::last;
  const Time days = chrono::sys_days(date).time_since_epoch().count();
  return std::clamp(days, min_time / nanos_per_day, max_time / nanos_per_day) * nanos_per_day;
}

Time add_months(Time wall, int64_t months) {
  return add(midnight_of(date_of(wall) + chrono::months(months)), floor_mod(wall, nanos_per_day));
}

chrono::seconds seconds_of(Time time) {
  return chrono::floor<chrono::seconds>(chrono::nanoseconds(time));
}

}  // namespace

Result<Period> parse_period(std::string_view text) {
  if (const auto period = read_period(without_iso(text))) return *period;
  return invalid_argument('"', printable(text),
                          "\" is not a period of up to 100 years, such as 90s, 1h30m, 7d or 1mo");
}

Result<Grain> parse_grain(std::string_view text) {
  const Unit* unit = text.size() > 2 ? find_unit(ascii_lower(text)) : nullptr;
  const Period period = unit ? unit->period : read_period(without_iso(text)).value_or(Period());
  const Time nanos = period.days * nanos_per_day + period.nanos;
  if (nanos == 0 && (period.months == 1 || period.months == 3 || period.months == 12))
    return Grain{period.months, 0};
  const bool fits_seconds =
      nanos > 0 && (nanos % nanos_per_second == 0 || nanos_per_second % nanos == 0);
  if (period.months == 0 && fits_seconds && (nanos == nanos_per_week || nanos_per_day % nanos == 0))
    return Grain{0, nanos};
  return invalid_argument('"', printable(text),
                          "\" is not a grain: give what divides a second or a day, such as 100ms, "
                          "15s, 5m or 6h; or day, week, month, quarter or year");
}

Result<Calendar> Calendar::make(std::string_view zone, int first_day_of_week) {
  Calendar calendar;
  calendar.first_day_of_week_ = first_day_of_week;
  if (zone.empty() || zone == "UTC") return calendar;
  try {
    calendar.zone_ = chrono::locate_zone(zone);
  } catch (const std::runtime_error&) {
    return invalid_argument("no time zone is named \"", printable(zone),
                            "\": give an IANA name, such as Europe/Berlin");
  }
  return calendar;
}

Time Calendar::origin(Grain grain) const {
  constexpr int thursday = 4;  // As 1970 began.
  return grain.nanos == nanos_per_week ? (first_day_of_week_ + 7 - thursday) % 7 * nanos_per_day
                                       : 0;
}

Time Calendar::to_wall(Time time) const {
  if (is_utc()) return time;
  const chrono::seconds offset = zone_->get_info(chrono::sys_seconds(seconds_of(time))).offset;
  return add(time, offset.count() * nanos_per_second);
}

Time Calendar::from_wall(Time wall) const {
  if (is_utc()) return wall;
  const chrono::local_seconds local(seconds_of(wall));
  const chrono::seconds offset =
      local.time_since_epoch() - zone_->to_sys(local, chrono::choose::earliest).time_since_epoch();
  return add(wall, -offset.count() * nanos_per_second);
}

Time Calendar::subtract(Time time, Period period) const {
  if (period.months != 0 || period.days != 0)
    time = from_wall(add(add_months(to_wall(time), -period.months), -period.days * nanos_per_day));
  return add(time, -period.nanos);
}

Time Calendar::floor_wall(Time wall, Grain grain) const {
  if (grain.months == 0)
    return add(round_down(add(wall, -origin(grain)), grain.nanos), origin(grain));
  const chrono::year_month_day date = date_of(wall);
  const chrono::months excess((unsigned{date.month()} - 1) % grain.months);
  return midnight_of(date.year() / (date.month() - excess) / 1);
}

Time Calendar::floor(Time time, Grain grain) const {
  if (!grain.depends_on_zone()) return round_down(time, grain.nanos);
  if (grain.follows_wall_clock()) return from_wall(floor_wall(to_wall(time), grain));
  return add(time, -floor_mod(to_wall(time), grain.nanos));
}

Time Calendar::next(Time start, Grain grain) const {
  if (grain.follows_wall_clock()) {
    const Time wall = floor_wall(to_wall(start), grain);
    return from_wall(add(add_months(wall, grain.months), grain.nanos));
  }
  // Where clocks change by half an hour, one step may not leave the grain.
  const Time stepped = floor(add(start, grain.nanos), grain);
  return stepped > start ? stepped : floor(add(start, 2 * grain.nanos), grain);
}

Result<std::vector<Time>> Calendar::grains(TimeRange range, Grain grain, size_t most) const {
  std::vector<Time> starts;
  if (range.empty()) return starts;
  for (Time start = floor(range.min, grain);
       start <= range.max && (starts.empty() || start > starts.back());
       start = next(start, grain)) {
    if (starts.size() == most) {
      return invalid_argument("the range has over ", most,
                              " grains to fill or compare: shorten it, or ask for a coarser grain");
    }
    starts.push_back(start);
  }
  return starts;
}

}  // namespace tailrace::metrics
