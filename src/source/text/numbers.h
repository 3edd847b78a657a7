#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "source/text/spelling.h"

namespace tailrace::source::text {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Takes the digits that `text` begins with.
std::string_view take_digits(std::string_view& text);

/// A number as it was written, less its thousands marks.
struct Numeral {
  bool is_negative = false;
  std::string whole;
  std::string_view fraction;
  std::string_view exponent;  ///< With its sign.
  char mark = '\0';           ///< The decimal mark that it shows its log to have, if it does.
  /// Whether `mark` may as well stand between thousands, as in 1,234.
  bool is_ambiguous = false;

  /// Nothing if `text` is no number. The result points into it.
  static std::optional<Numeral> parse(std::string_view text);

  /// Ends the ambiguity by the known decimal mark, or raises a doubt.
  void settle(Clues& clues);
  std::string to_json() const;
  /// Times ten to `power`, less its fraction then. Nothing if that does not fit.
  std::optional<int64_t> scaled(int power) const;
};

}  // namespace tailrace::source::text
