#include "views/word_search.h"

#include <algorithm>
#include <array>
#include <clocale>
#include <cstdint>
#include <cwctype>

#include "base/text.h"
#include "base/utf8.h"

namespace tailrace::views {
namespace {

bool is_ascii(char byte) { return static_cast<uint8_t>(byte) < 0x80; }

/// Lowers the character of `length` bytes at `at`, unless that would change its length.
void lower_character(char* at, size_t length) {
  // The process's own locale is the user's to set. A system without this one lowers only ASCII.
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (unicode == nullptr) return;
  wint_t code = static_cast<uint8_t>(at[0]) & (0x7FU >> length);
  for (size_t i = 1; i < length; ++i) code = code << 6 | (static_cast<uint8_t>(at[i]) & 0x3FU);
  // By way of upper case, which joins letters with two lower forms, such as sigma.
  code = towlower_l(towupper_l(code, unicode), unicode);
  constexpr std::array<wint_t, 5> last_of_length = {0, 0x7F, 0x7FF, 0xFFFF, 0x10FFFF};
  if (code <= last_of_length.at(length - 1) || code > last_of_length.at(length)) return;
  for (size_t i = length - 1; i > 0; --i, code >>= 6)
    at[i] = static_cast<char>(0x80 | (code & 0x3F));
  at[0] = static_cast<char>(0xFF00U >> length | code);
}

}  // namespace

WordSearch::WordSearch(const std::vector<std::string>& words) {
  for (const std::string& word : words) is_ascii_ &= std::ranges::all_of(word, is_ascii);
  for (const std::string& word : words) {
    if (!word.empty()) words_.emplace_back(lower(word, text_));
  }
  std::ranges::sort(words_);
  words_.erase(std::ranges::unique(words_).begin(), words_.end());
}

std::string_view WordSearch::lower(std::string_view text, std::string& buffer) const {
  if (buffer.size() < text.size()) buffer.resize(text.size());
  std::ranges::transform(text, buffer.data(), [](char byte) {
    return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte + ('a' - 'A')) : byte;
  });
  for (size_t at = 0; !is_ascii_ && at < text.size();) {
    const size_t length =
        is_ascii(text[at]) ? 1 : std::max<size_t>(1, utf8_length(text.substr(at)));
    if (length > 1) lower_character(&buffer[at], length);
    at += length;
  }
  return {buffer.data(), text.size()};
}

bool WordSearch::matches(std::string_view text, std::string_view other) {
  const std::string_view first = lower(text, text_);
  return std::ranges::all_of(words_, [&](const std::string& word) {
    return first.find(word) != std::string_view::npos ||
           lower(other, other_).find(word) != std::string_view::npos;
  });
}

size_t WordSearch::first_in(std::string_view text) {
  if (words_.empty()) return 0;
  const std::string_view lowered = lower(text, text_);
  size_t first = std::string_view::npos;
  for (const std::string& word : words_) first = std::min(first, lowered.find(word));
  return first == std::string_view::npos ? 0 : first;
}

}  // namespace tailrace::views
