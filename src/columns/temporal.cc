#include "columns/temporal.h"

#include <chrono>
#include <cstdlib>
#include <limits>

#include "base/text.h"
#include "base/time.h"

namespace tailrace::columns {
namespace {

struct Split {
  int64_t whole;
  int64_t rest;  ///< Never negative.
};

Split split(int64_t value, int64_t unit) {
  const int64_t rest = value % unit;
  return rest < 0 ? Split{value / unit - 1, rest + unit} : Split{value / unit, rest};
}

void append_padded(std::string& out, int64_t number, size_t width) {
  const size_t start = out.size();
  append(out, number);
  if (const size_t digits = out.size() - start; digits < width)
    out.insert(start, width - digits, '0');
}

void append_fraction(std::string& out, int64_t ticks, int64_t per_second) {
  if (ticks == 0) return;
  out += '.';
  append_padded(out, ticks * (nanos_per_second / per_second), 9);
  out.resize(out.find_last_not_of('0') + 1);
}

template <typename T>
bool append_infinity(std::string& out, T value) {
  constexpr T infinity = std::numeric_limits<T>::max();
  if (value != infinity && value != -infinity) return false;
  out += value > 0 ? "infinity" : "-infinity";
  return true;
}

void append_calendar_day(std::string& out, int64_t days) {
  // std::chrono's years end at 32767, but the calendar repeats every 400 years.
  const auto [cycles, day] = split(days, 146'097);
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day))};
  const int64_t year = int{date.year()} + 400 * cycles;
  if (year < 0 || year > 9999) out += year < 0 ? '-' : '+';
  append_padded(out, std::abs(year), 4);
  out += '-';
  append_padded(out, unsigned{date.month()}, 2);
  out += '-';
  append_padded(out, unsigned{date.day()}, 2);
}

void append_unless_zero(std::string& out, int64_t count, char unit) {
  if (count != 0) append(out, count, unit);
}

}  // namespace

void append_date(std::string& out, int32_t days) {
  if (!append_infinity(out, days)) append_calendar_day(out, days);
}

void append_time_of_day(std::string& out, int64_t ticks, int64_t per_second) {
  const auto [seconds, fraction] = split(ticks, per_second);
  append_padded(out, seconds / 3600, 2);
  out += ':';
  append_padded(out, seconds / 60 % 60, 2);
  out += ':';
  append_padded(out, seconds % 60, 2);
  append_fraction(out, fraction, per_second);
}

void append_timestamp(std::string& out, int64_t ticks, int64_t per_second) {
  if (append_infinity(out, ticks)) return;
  const auto [days, since_midnight] = split(ticks, 86'400 * per_second);
  append_calendar_day(out, days);
  out += 'T';
  append_time_of_day(out, since_midnight, per_second);
  out += 'Z';
}

void append_interval(std::string& out, int32_t months, int32_t days, int64_t ticks,
                     int64_t per_second) {
  out += 'P';
  append_unless_zero(out, months / 12, 'Y');
  append_unless_zero(out, months % 12, 'M');
  append_unless_zero(out, days, 'D');
  if (ticks == 0) {
    if (months == 0 && days == 0) out += "T0S";
    return;
  }
  const int64_t minutes = ticks / (60 * per_second);
  const int64_t rest = std::abs(ticks % (60 * per_second));
  out += 'T';
  append_unless_zero(out, minutes / 60, 'H');
  append_unless_zero(out, minutes % 60, 'M');
  if (rest == 0) return;
  append(out, ticks < 0 ? "-" : "", rest / per_second);
  append_fraction(out, rest % per_second, per_second);
  out += 'S';
}

}  // namespace tailrace::columns
