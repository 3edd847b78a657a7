#include "base/text.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/steering.h"
#include "base/utf8.h"

namespace tailrace {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  // The work grows with the product, and a request may bring a name of a megabyte.
  constexpr size_t longest = 256;
  a = a.substr(0, longest);
  b = b.substr(0, longest);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char from : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (from == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string out;
  for (size_t i = 0; i < parts.size(); ++i) append(out, i == 0 ? "" : separator, parts[i]);
  return out;
}

std::string ascii_lower(std::string_view text) {
  std::string out(text);
  for (char& c : out) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return out;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string enclose(std::string_view text, char mark) {
  std::string out(1, mark);
  for (const char c : text) out.append(c == mark ? 2 : 1, c);
  return out + mark;
}

std::string to_hex(uint64_t value) {
  std::string digits(16, '0');
  for (char& digit : digits) {
    digit = "0123456789abcdef"[value >> 60];
    value <<= 4;
  }
  return digits;
}

std::string zero_padded(std::string digits, size_t width) {
  digits.insert(0, width - std::min(width, digits.size()), '0');
  return digits;
}

std::string count_of(uint64_t count, std::string_view noun) {
  return concat(count, " ", noun, count == 1 ? "" : "s");
}

std::string printable(std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string out;
  while (!text.empty()) {
    const auto lead = static_cast<uint8_t>(text[0]);
    size_t length = utf8_length(text);
    const bool c1_control = length == 2 && lead == 0xC2 && static_cast<uint8_t>(text[1]) < 0xA0;
    if (lead == '\n') {
      out += "\\n";
    } else if (length == 0 || lead < 0x20 || lead == 0x7F || c1_control) {
      append(out, "\\x", hex[lead >> 4], hex[lead & 15]);
      length = 1;
    } else {
      append_unless_steering(out, text.substr(0, length));
    }
    text.remove_prefix(length);
  }
  return out;
}

std::string UniqueNames::take(std::string_view name) {
  std::string candidate(name);
  for (size_t suffix = 1; !taken_.insert(ascii_lower(candidate)).second; ++suffix) {
    candidate = concat(name, "_", suffix);
  }
  return candidate;
}

std::vector<std::string> nearest_names(std::string_view wanted, std::vector<std::string> names,
                                       size_t limit) {
  const std::string needle = ascii_lower(wanted);
  // People leave out a namespace more often than they misspell, so containment ranks first.
  std::vector<std::tuple<bool, size_t, std::string>> ranked;
  for (std::string& name : names) {
    const std::string lower = ascii_lower(name);
    ranked.emplace_back(lower.find(needle) == std::string::npos, edit_distance(needle, lower),
                        std::move(name));
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(limit, ranked.size()));
  names.clear();
  for (auto& entry : ranked) names.push_back(std::move(std::get<std::string>(entry)));
  return names;
}

}  // namespace tailrace
