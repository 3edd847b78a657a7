#include "source/text/numbers.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace tailrace::source::text {
namespace {

bool take(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

/// The mark that `text` begins with, if exactly three digits follow it.
std::string_view thousands_mark(std::string_view text) {
  for (const std::string_view mark : {",", ".", " ", "'", "\u00A0", "\u202F", "\u2019"}) {
    std::string_view rest = text;
    if (take(rest, mark) && take_digits(rest).size() == 3) return mark;
  }
  return {};
}

/// Adds the groups of three digits that `text` begins with, unless it may be a fraction.
void take_thousands(std::string_view& text, Numeral& number) {
  if (number.whole.empty() || number.whole.size() > 3 || number.whole[0] == '0') return;
  const std::string_view mark = thousands_mark(text);
  if (mark.empty()) return;
  const bool may_be_decimal = mark == "," || mark == ".";
  const std::string_view after = text.substr(mark.size() + 3);
  if (may_be_decimal && !after.starts_with(',') && !after.starts_with('.')) {
    number.is_ambiguous = after.empty();
    return;
  }
  // Four groups between points are far more often an IP address.
  if (mark == "." && std::ranges::count(text, '.') == 3 && text.size() == 12) return;
  while (thousands_mark(text) == mark) {
    take(text, mark);
    number.whole += take_digits(text);
  }
  if (may_be_decimal) number.mark = mark == "," ? '.' : ',';
}

}  // namespace

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

std::optional<Numeral> Numeral::parse(std::string_view text) {
  Numeral number;
  number.is_negative = take(text, "-") || take(text, "\u2212");
  if (!number.is_negative) take(text, "+");
  number.whole = take_digits(text);
  take_thousands(text, number);
  if (text.starts_with('.') || text.starts_with(',')) {
    if (number.mark != '\0' && number.mark != text[0]) return std::nullopt;
    number.mark = text[0];
    text.remove_prefix(1);
    number.fraction = take_digits(text);
    if (number.mark == ',' && number.fraction.empty()) return std::nullopt;
  }
  if (take(text, "e") || take(text, "E")) {
    number.exponent = text;
    if (!take(text, "-")) take(text, "+");
    const size_t digits = take_digits(text).size();
    if (digits == 0 || digits > 3) return std::nullopt;
  }
  if (!text.empty() || (number.whole.empty() && number.fraction.empty())) return std::nullopt;
  return number;
}

void Numeral::settle(Clues& clues) {
  if (!std::exchange(is_ambiguous, false)) return;
  if (!clues.known.decimal_mark) {
    clues.raise(concat("in ", whole, mark, fraction, ", the mark may stand before decimals or ",
                       "between thousands: give --decimal-mark point or comma"));
  } else if (*clues.known.decimal_mark != mark) {
    whole += std::exchange(fraction, {});
  }
}

std::string Numeral::to_json() const {
  const size_t first = whole.find_first_not_of('0');
  std::string json = is_negative ? "-" : "";
  json += first == std::string::npos ? "0" : std::string_view(whole).substr(first);
  if (!fraction.empty()) append(json, '.', fraction);
  if (!exponent.empty()) append(json, 'e', exponent);
  return json;
}

std::optional<int64_t> Numeral::scaled(int power) const {
  std::string_view more = exponent;
  take(more, "+");
  const int64_t length = std::ssize(whole) + power + parse_integer<int>(more).value_or(0);
  std::string digits = concat(whole, fraction);
  digits.resize(std::max<int64_t>(length, 0), '0');
  return parse_integer<int64_t>(concat(is_negative ? "-0" : "0", digits));
}

}  // namespace tailrace::source::text
