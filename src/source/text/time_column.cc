#include "source/text/time_column.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"

namespace tailrace::source::text {
namespace {

bool is_among(std::string_view word, std::string_view words) {
  return concat(" ", words, " ").find(concat(" ", word, " ")) != std::string::npos;
}

/// In lower case. A word ends at punctuation, and before a capital.
std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  char last = ' ';
  const auto is_lower = [](char c) { return (c >= 'a' && c <= 'z') || (c & 0x80) != 0; };
  const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  const auto is_in_word = [&](char c) {
    return is_lower(c) || is_upper(c) || (c >= '0' && c <= '9');
  };
  for (const char c : name) {
    if (is_in_word(c)) {
      if (!is_in_word(last) || (is_upper(c) && is_lower(last))) words.emplace_back();
      words.back() += ascii_lower({&c, 1});
    }
    last = c;
  }
  return words;
}

std::optional<int> unit_of(std::string_view word) {
  constexpr std::array<std::string_view, 4> units = {
      "ns nsec nanos nanosec nanoseconds", "us µs μs usec micros microseconds",
      "ms msec millis milliseconds", "s sec secs seconds"};
  for (int i = 0; i < 4; ++i) {
    if (is_among(word, units.at(i))) return 3 * i;
  }
  return std::nullopt;
}

/// Its words run together, without those that only tell a unit or an origin.
std::string essence_of(std::string_view name) {
  std::string essence;
  for (const std::string& word : words_of(name)) {
    if (!unit_of(word) && !is_among(word, "utc gmt unix epoch iso in")) essence += word;
  }
  return essence;
}

/// The lower, the more surely it names the time.
std::optional<size_t> rank_of(std::string_view name) {
  constexpr std::array<std::string_view, 4> ranks = {"logtime", "time timestamp datetime unixtime",
                                                     "stamp ts t headerstamp elapsed elapsedtime",
                                                     "date"};
  const std::string essence = essence_of(name);
  if (essence.empty()) {
    const std::vector<std::string> words = words_of(name);
    const bool is_origin = !words.empty() && is_among(words[0], "utc unix epoch millis micros");
    return is_origin ? std::optional<size_t>(2) : std::nullopt;
  }
  for (size_t rank = 0; rank < ranks.size(); ++rank) {
    if (is_among(essence, ranks.at(rank))) return rank;
  }
  return std::nullopt;
}

}  // namespace

std::vector<size_t> find_time_columns(std::span<const std::string> names, std::string_view wanted) {
  std::vector<size_t> best;
  size_t best_rank = SIZE_MAX;
  for (size_t i = 0; i < names.size(); ++i) {
    if (!wanted.empty()) {
      if (names[i] == wanted) return {i};
      continue;
    }
    const std::optional<size_t> rank = rank_of(names[i]);
    if (!rank || *rank > best_rank) continue;
    if (std::exchange(best_rank, *rank) != *rank) best.clear();
    best.push_back(i);
  }
  return best;
}

std::optional<size_t> find_date_column(std::span<const std::string> names) {
  const auto found = std::ranges::find(names, "date", essence_of);
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

std::optional<int> unit_named_by(std::string_view name) {
  for (const std::string& word : words_of(name)) {
    if (const std::optional<int> unit = unit_of(word)) return unit;
  }
  return std::nullopt;
}

}  // namespace tailrace::source::text
