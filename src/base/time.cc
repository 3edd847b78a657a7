#include "base/time.h"

#include <array>
#include <chrono>
#include <optional>

#include "base/errors.h"

namespace tailrace {
namespace {

namespace chrono = std::chrono;

std::string padded(int64_t number, size_t width) { return zero_padded(concat(number), width); }

std::string fraction(uint32_t nanos) {
  if (nanos == 0) return "";
  const std::string digits = padded(nanos, 9);
  return "." + digits.substr(0, digits.find_last_not_of('0') + 1);
}

bool take(std::string_view& text, std::string_view any_of) {
  if (text.empty() || any_of.find(text[0]) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

std::string_view take_digits(std::string_view& text, size_t most = std::string_view::npos) {
  const std::string_view digits =
      text.substr(0, std::min(most, text.find_first_not_of("0123456789")));
  text.remove_prefix(digits.size());
  return digits;
}

/// A number of exactly `width` digits, or -1.
int take_number(std::string_view& text, size_t width) {
  const std::string_view digits = take_digits(text, width);
  return digits.size() == width ? parse_integer<int>(digits).value_or(-1) : -1;
}

/// What a fraction such as ".25" at the start of `text` is in billionths.
Time take_billionths(std::string_view& text) {
  if (!take(text, ".,")) return 0;
  std::string digits(take_digits(text));
  digits.resize(9, '0');
  return parse_integer<Time>(digits).value_or(0);
}

std::optional<Time> scaled(Time whole, Time unit, Time extra) {
  Time nanos = 0;
  if (__builtin_mul_overflow(whole, unit, &nanos) || __builtin_add_overflow(nanos, extra, &nanos)) {
    return std::nullopt;
  }
  return nanos;
}

/// One number and its unit, such as "1.5s".
std::optional<Time> take_amount(std::string_view& text, Time sign) {
  constexpr auto units = std::to_array<std::pair<std::string_view, Time>>({
      {"ns", 1},
      {"us", 1'000},
      {"ms", 1'000'000},
      {"s", nanos_per_second},
      {"m", 60 * nanos_per_second},
      {"min", 60 * nanos_per_second},
      {"h", 3600 * nanos_per_second},
      {"d", 86'400 * nanos_per_second},
  });
  const auto whole = parse_integer<Time>(take_digits(text));
  const Time billionths = take_billionths(text);
  take(text, " ");
  const std::string_view typed = text.substr(0, text.find_first_of(" 0123456789"));
  text.remove_prefix(typed.size());
  for (const auto& [name, unit] : units) {
    if (!whole || typed != name) continue;
    const Time part = unit >= nanos_per_second ? billionths * (unit / nanos_per_second)
                                               : billionths * unit / nanos_per_second;
    return scaled(sign * *whole, unit, sign * part);
  }
  return std::nullopt;
}

std::optional<Time> parse_duration(std::string_view text) {
  const Time sign = take(text, "-") ? -1 : 1;
  std::optional<Time> total = take_amount(text, sign);
  while (total && !text.empty()) {
    take(text, " ");
    const std::optional<Time> next = take_amount(text, sign);
    total = next ? scaled(*total, 1, *next) : std::nullopt;
  }
  return total;
}

/// "hh:mm" or "hhmm" in seconds, or -1.
int take_hours_and_minutes(std::string_view& text) {
  const int hours = take_number(text, 2);
  take(text, ":");
  const int minutes = text.empty() ? 0 : take_number(text, 2);
  return hours < 0 || hours > 23 || minutes < 0 || minutes > 59 ? -1 : hours * 3600 + minutes * 60;
}

std::optional<Time> parse_iso8601(std::string_view text) {
  const int year = take_number(text, 4);
  const int month = take(text, "-") ? take_number(text, 2) : -1;
  const int day = take(text, "-") ? take_number(text, 2) : -1;
  if (year < 0 || month < 0 || day < 0) return std::nullopt;
  const chrono::year_month_day date = chrono::year(year) / month / day;

  const int clock = take(text, "T ") ? take_hours_and_minutes(text) : 0;
  const int second = take(text, ":") ? take_number(text, 2) : 0;
  const Time nanos = take_billionths(text);
  const int offset_sign = text.starts_with('-') ? -1 : 1;
  const int offset = !take(text, "Z") && take(text, "+-") ? take_hours_and_minutes(text) : 0;
  if (!date.ok() || std::min({clock, second, offset}) < 0 || second > 59 || !text.empty()) {
    return std::nullopt;
  }
  const Time midnight = chrono::sys_seconds(chrono::sys_days(date)).time_since_epoch().count();
  return scaled(midnight + clock + second - Time{offset_sign} * offset, nanos_per_second, nanos);
}

}  // namespace

std::string_view name_of(TimelineKind kind) {
  constexpr std::array<std::string_view, 3> names = {"sequence", "duration", "timestamp"};
  return names.at(static_cast<size_t>(kind));
}

void widen(std::vector<TimelineBounds>& bounds, std::string_view name, TimelineKind kind,
           TimeRange range) {
  const auto found = std::ranges::find(bounds, name, &TimelineBounds::name);
  if (found == bounds.end()) {
    bounds.push_back({std::string(name), kind, range});
  } else {
    found->range.include(range);
  }
}

Time saturating_subtract(Time a, Time b) {
  Time difference = 0;
  if (__builtin_sub_overflow(a, b, &difference)) return b < 0 ? max_time : min_time;
  return difference;
}

Time wall_clock() {
  return chrono::nanoseconds(chrono::system_clock::now().time_since_epoch()).count();
}

std::string format_timestamp(int64_t seconds, uint32_t nanos) {
  const chrono::sys_seconds point{chrono::seconds(seconds)};
  const auto midnight = chrono::floor<chrono::days>(point);
  const chrono::year_month_day date(midnight);
  const chrono::hh_mm_ss clock(point - midnight);
  return concat(padded(int{date.year()}, 4), '-', padded(unsigned{date.month()}, 2), '-',
                padded(unsigned{date.day()}, 2), 'T', padded(clock.hours().count(), 2), ':',
                padded(clock.minutes().count(), 2), ':', padded(clock.seconds().count(), 2),
                fraction(nanos), 'Z');
}

std::string format_timestamp(Time time) {
  const Time rest = time % nanos_per_second;
  return format_timestamp(time / nanos_per_second - (rest < 0 ? 1 : 0),
                          static_cast<uint32_t>(rest < 0 ? rest + nanos_per_second : rest));
}

std::string format_duration(Time nanos) {
  const Time seconds = std::abs(nanos / nanos_per_second);
  const Time minutes = seconds / 60;
  std::string out = nanos < 0 ? "-" : "";
  if (minutes >= 60) append(out, minutes / 60, "h ");
  if (minutes > 0) append(out, padded(minutes % 60, minutes >= 60 ? 2 : 1), "m ");
  append(out, padded(seconds % 60, minutes > 0 ? 2 : 1),
         fraction(static_cast<uint32_t>(std::abs(nanos % nanos_per_second))), "s");
  return out;
}

Result<Time> parse_time(std::string_view text) {
  for (const auto time : {parse_integer<Time>(text), parse_duration(text), parse_iso8601(text)}) {
    if (time) return *time;
  }
  return invalid_argument("'", text,
                          "' is not a time: give an integer, a duration such as 1.5s, or a date "
                          "such as 2024-05-15T08:30:00Z");
}

}  // namespace tailrace
