#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"

/// Characters outside ASCII that steer a display, and show nothing themselves: the C1 controls,
/// which a terminal may obey, and those that break a line or reorder it.
namespace tailrace {

/// The code of `character`, which is one valid character of UTF-8, if it is such a one.
inline std::optional<uint32_t> steering_code(std::string_view character) {
  if (character.size() != 2 && character.size() != 3) return std::nullopt;
  uint32_t code = static_cast<uint8_t>(character[0]) & (0x7FU >> character.size());
  for (const char next : character.substr(1)) code = code << 6 | (next & 0x3F);
  const bool steers = code < 0xA0 || code == 0x61C || code == 0x200E || code == 0x200F ||
                      (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return steers ? std::optional(code) : std::nullopt;
}

/// Appends one valid character of UTF-8. One that steers is spelled as in JSON, such as \u202e.
inline void append_unless_steering(std::string& out, std::string_view character) {
  const std::optional<uint32_t> code = steering_code(character);
  code ? append(out, "\\u", to_hex(*code).substr(12)) : append(out, character);
}

}  // namespace tailrace
