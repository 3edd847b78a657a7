#pragma once

#include <optional>
#include <string>

namespace tailrace::source::text {

enum class DateOrder { day_first, month_first };

/// The conventions of a log that one value does not always tell.
struct Spelling {
  std::optional<int> time_unit;  ///< In nanoseconds, as a power of ten.
  std::optional<DateOrder> date_order;
  std::optional<char> decimal_mark;

  bool operator==(const Spelling&) const = default;
};

/// What the values of some lines need to know of their log's spelling, and what they show of it.
/// A value that needs what is not `known` raises a doubt, and is then read as anything.
struct Clues {
  Spelling known;
  Spelling shown;  ///< By the first value that could be read in only one way.
  bool shows_both_marks = false;
  std::optional<char> likely_mark;  ///< For when no value shows one.
  std::string doubt;                ///< The first, with the flag that settles it.

  void show_mark(char mark) {
    shows_both_marks |= shown.decimal_mark.value_or(mark) != mark;
    shown.decimal_mark = mark;
  }
  void raise(std::string question) {
    if (doubt.empty()) doubt = std::move(question);
  }
  /// What is known, with what was shown of the rest.
  Spelling settled() const {
    Spelling all = known;
    if (!all.time_unit) all.time_unit = shown.time_unit;
    if (!all.date_order) all.date_order = shown.date_order;
    if (!all.decimal_mark && !shows_both_marks) all.decimal_mark = shown.decimal_mark;
    if (!all.decimal_mark && !shows_both_marks && !doubt.empty()) all.decimal_mark = likely_mark;
    return all;
  }
};

}  // namespace tailrace::source::text
