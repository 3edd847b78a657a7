#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.h"

namespace tailrace {

/// The length of the UTF-8 character at the start of non-empty `text`; 0 if it is not valid.
size_t utf8_length(std::string_view text);

/// `text` with U+FFFD in place of each byte that is not valid UTF-8.
std::string valid_utf8(std::string_view text);

/// Inline, since a decoder asks it of every string.
inline bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    constexpr uint64_t high_bits = 0x8080'8080'8080'8080;
    size_t length = 1;
    if (text.size() >= 8 && (load<uint64_t>(to_bytes(text).data()) & high_bits) == 0) {
      length = 8;
    } else if (static_cast<uint8_t>(text[0]) >= 0x80) {
      length = utf8_length(text);
      if (length == 0) return false;
    }
    text.remove_prefix(length);
  }
  return true;
}

/// Whether it is fit for SQL and for C's strings.
inline bool is_utf8_without_null(std::string_view text) {
  return text.find('\0') == std::string_view::npos && is_utf8(text);
}

/// Moves `at` back to the start of a character, or to the end of the text.
size_t character_start(std::string_view text, size_t at);

}  // namespace tailrace
