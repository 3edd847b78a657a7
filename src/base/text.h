#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace tailrace {

template <typename T>
concept Number = std::is_arithmetic_v<T> && !std::is_same_v<T, char> && !std::is_same_v<T, bool>;

inline void append_part(std::string& out, std::string_view text) { out += text; }
inline void append_part(std::string& out, char character) { out += character; }
void append_part(std::string& out, Number auto number) {
  std::array<char, 32> digits;
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
}

/// Appends text and numbers. A float gets the fewest digits that read back as the same value.
void append(std::string& out, const auto&... parts) { (append_part(out, parts), ...); }

/// Stands in for std::format, which the compilers of common robot distributions lack.
std::string concat(const auto&... parts) {
  std::string out;
  append(out, parts...);
  return out;
}

/// The number that all of `text` spells, if it does.
template <std::integral T>
std::optional<T> parse_integer(std::string_view text, int base = 10) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return value;
}

std::string join(std::span<const std::string> parts, std::string_view separator);
std::string ascii_lower(std::string_view text);

/// Without the spaces, tabs and carriage returns at its ends.
std::string_view trim(std::string_view text);

/// `text` between two of `mark`, with each one inside it doubled, as SQL and CSV quote.
std::string enclose(std::string_view text, char mark);

/// Sixteen lower-case digits.
std::string to_hex(uint64_t value);

/// With zeros in front, up to `width`.
std::string zero_padded(std::string digits, size_t width);

/// "1 message", "2 messages".
std::string count_of(uint64_t count, std::string_view noun);

/// `text` with control characters escaped, so that it stays one line and cannot steer a terminal.
std::string printable(std::string_view text);

/// Hands out names that differ even when case is ignored, as SQL needs them to.
class UniqueNames {
 public:
  /// `name`, or else the first of name_1, name_2 and so on that is free.
  std::string take(std::string_view name);

 private:
  std::set<std::string> taken_;
};

/// Up to `limit` of `names`, the most like `wanted` first.
std::vector<std::string> nearest_names(std::string_view wanted, std::vector<std::string> names,
                                       size_t limit);

}  // namespace tailrace
