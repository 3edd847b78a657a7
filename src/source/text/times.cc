#include "source/text/times.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "base/text.h"
#include "base/time.h"
#include "source/text/numbers.h"

namespace tailrace::source::text {
namespace {

namespace chrono = std::chrono;

constexpr int seconds_unit = 9;

void skip(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

bool take_one_of(std::string_view& text, std::string_view characters) {
  if (text.empty() || characters.find(text[0]) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

/// In lower case.
std::string take_word(std::string_view& text) {
  const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_letter));
  text.remove_prefix(word.size());
  return ascii_lower(word);
}

/// The place, from 1, of the name that `word` is or abbreviates; 0 if there is none.
int place_in(std::span<const std::string_view> names, std::string_view word) {
  const auto found = std::ranges::find_if(
      names, [&](std::string_view name) { return word.size() >= 3 && name.starts_with(word); });
  return found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

constexpr auto months =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july",
                                     "august", "september", "october", "november", "december"});
constexpr auto weekdays = std::to_array<std::string_view>(
    {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});

/// A number of one or two digits; -1 if there is none.
int take_small(std::string_view& text) {
  std::string_view start = text.substr(0, 2);
  const std::string_view digits = take_digits(start);
  text.remove_prefix(digits.size());
  return parse_integer<int>(digits).value_or(-1);
}

struct DatePart {
  int value = 0;
  size_t digits = 0;  ///< 0 for the name of a month.
};

DatePart take_date_part(std::string_view& text) {
  const std::string_view digits = take_digits(text);
  if (digits.empty()) return {place_in(months, take_word(text))};
  return {digits.size() > 8 ? 0 : parse_integer<int>(digits).value_or(0), digits.size()};
}

/// Puts the first two parts of a date that ends with its year in the order day, month.
void order_day_and_month(DatePart& first, DatePart& second, bool has_points, std::string_view whole,
                         Clues& clues) {
  std::optional<DateOrder> order = clues.known.date_order;
  if (first.digits == 0 || second.digits == 0) {
    order = first.digits == 0 ? DateOrder::month_first : DateOrder::day_first;
  } else if (!order && (has_points || first.value > 12 || second.value > 12)) {
    order = second.value > 12 ? DateOrder::month_first : DateOrder::day_first;
    if (!clues.shown.date_order) clues.shown.date_order = order;
  } else if (!order && first.value != second.value) {
    clues.raise(concat("in ", whole, ", the day or the month may come first: give --date-order ",
                       "dmy or mdy"));
  }
  if (order == DateOrder::month_first) std::swap(first, second);
}

std::optional<chrono::year_month_day> take_date(std::string_view& text, Clues& clues) {
  constexpr std::string_view marks = "-/., ";
  const std::string_view whole = text;
  if (std::string_view rest = text; place_in(weekdays, take_word(rest)) > 0) text = rest;
  skip(text, ", ");
  DatePart first = take_date_part(text);
  if (first.digits == 8) {
    return chrono::year(first.value / 10000) / (first.value / 100 % 100) / (first.value % 100);
  }
  const bool has_points = text.starts_with('.');
  skip(text, marks);
  DatePart second = take_date_part(text);
  skip(text, marks);
  DatePart third = take_date_part(text);
  if (first.digits == 4) std::swap(first, third);
  const bool has_year = third.digits == 4 || third.digits == 2;
  if (!has_year || std::min(first.value, second.value) < 1 ||
      std::max(first.value, second.value) > 31) {
    return std::nullopt;
  }
  if (std::string_view start = whole; take_digits(start).size() != 4) {
    order_day_and_month(first, second, has_points, whole, clues);
  }
  if (third.digits == 2) third.value += third.value < 69 ? 2000 : 1900;
  return chrono::year(third.value) / second.value / first.value;
}

/// Since midnight. After a date, the colons may be left out.
std::optional<Time> take_clock(std::string_view& text) {
  int hours = take_small(text);
  take_one_of(text, ":");
  const int minutes = take_small(text);
  const bool has_seconds = take_one_of(text, ":") || (!text.empty() && is_digit(text[0]));
  const int seconds = has_seconds ? take_small(text) : 0;
  Numeral part;
  if (has_seconds && take_one_of(text, ".,")) part.fraction = take_digits(text);

  std::string_view rest = text;
  skip(rest, " \u202F");
  if (const std::string half = take_word(rest); half == "am" || half == "pm") {
    if (hours < 1 || hours > 12) return std::nullopt;
    hours = hours % 12 + (half == "pm" ? 12 : 0);
    text = rest;
  }
  if (std::min({hours, minutes, seconds}) < 0 || minutes > 59 || seconds > 60) return std::nullopt;
  return (hours * 3600 + minutes * 60 + seconds) * nanos_per_second +
         part.scaled(seconds_unit).value_or(0);
}

/// All of `text` as seconds east of UTC, which it is if it is empty.
std::optional<Time> read_zone(std::string_view text) {
  skip(text, " ");
  const std::string name = take_word(text);
  if (!name.empty() && name != "z" && name != "utc" && name != "gmt") return std::nullopt;
  if (text.empty()) return 0;
  const int sign = text.starts_with('-') ? -1 : 1;
  if (!take_one_of(text, "+-")) return std::nullopt;
  const int hours = take_small(text);
  take_one_of(text, ":");
  const int minutes = text.empty() ? 0 : take_small(text);
  if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59 || !text.empty()) return std::nullopt;
  return sign * (hours * 3600 + minutes * 60);
}

std::optional<Time> read_date(std::string_view text, Clues& clues) {
  const std::optional<chrono::year_month_day> date = take_date(text, clues);
  // The years whose nanoseconds fit.
  if (!date || !date->ok() || date->year() < chrono::year(1678) ||
      date->year() > chrono::year(2261)) {
    return std::nullopt;
  }
  skip(text, "T_, ");
  const std::optional<Time> clock = text.empty() ? 0 : take_clock(text);
  const std::optional<Time> zone = read_zone(text);
  if (!clock || !zone || *clock > 86400 * nanos_per_second) return std::nullopt;
  const Time midnight = chrono::sys_seconds(chrono::sys_days(*date)).time_since_epoch().count();
  return (midnight - *zone) * nanos_per_second + *clock;
}

std::optional<int> unit_shown_by(const Numeral& number) {
  // From 2001 to 2100, in which no two units can be taken for each other.
  for (const int unit : {9, 6, 3, 0}) {
    const Time seconds = number.scaled(unit - seconds_unit).value_or(0);
    if (seconds >= 1'000'000'000 && seconds < 4'102'444'800) return unit;
  }
  // A larger one may be a spreadsheet's count of days.
  const bool is_small = number.scaled(0).value_or(max_time) < 30'000;
  return is_small && !number.fraction.empty() ? std::optional(seconds_unit) : std::nullopt;
}

std::optional<Time> read_count(Numeral number, std::string_view text, Clues& clues) {
  // A logger may spell its times unlike its values.
  if (number.mark != '\0' && !number.is_ambiguous) clues.likely_mark = number.mark;
  number.settle(clues);
  if (clues.known.time_unit) return number.scaled(*clues.known.time_unit);
  if (!clues.shown.time_unit) clues.shown.time_unit = unit_shown_by(number);
  if (number.scaled(seconds_unit) != 0) {
    clues.raise(
        concat("the time ", text, " does not show its unit: give --time-unit s, ms, us or ns"));
  }
  return 0;
}

}  // namespace

bool is_clock(std::string_view text) { return take_small(text) >= 0 && text.starts_with(':'); }

std::optional<Time> read_time(std::string_view text, Clues& clues) {
  if (auto number = Numeral::parse(text)) return read_count(*std::move(number), text, clues);
  if (!is_clock(text)) return read_date(text, clues);
  const std::optional<Time> clock = take_clock(text);
  return text.empty() ? clock : std::nullopt;
}

}  // namespace tailrace::source::text
