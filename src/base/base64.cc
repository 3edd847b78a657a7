#include "base/base64.h"

#include <algorithm>
#include <array>

namespace tailrace {

void append_base64(std::string& out, Bytes bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  size_t at = out.size();
  out.resize(at + (bytes.size() + 2) / 3 * 4, '=');
  for (size_t i = 0; i < bytes.size(); i += 3, at += 4) {
    const size_t count = std::min<size_t>(3, bytes.size() - i);
    uint32_t group = 0;
    for (size_t j = 0; j < count; ++j) group |= static_cast<uint32_t>(bytes[i + j]) << (16 - 8 * j);
    for (size_t j = 0; j <= count; ++j) out[at + j] = digits[group >> (18 - 6 * j) & 63];
  }
}

bool decode_base64(std::string_view text, Buffer* out) {
  static constexpr auto sextets = [] {
    std::array<uint8_t, 256> table{};
    table.fill(64);
    for (uint8_t i = 0; i < 26; ++i) {
      table['A' + i] = i;
      table['a' + i] = 26 + i;
    }
    for (uint8_t i = 0; i < 10; ++i) table['0' + i] = 52 + i;
    table['+'] = table['-'] = 62;
    table['/'] = table['_'] = 63;
    return table;
  }();
  text = text.substr(0, text.find_last_not_of('=') + 1);
  uint8_t seen = 0;
  for (const char digit : text) seen |= sextets[static_cast<uint8_t>(digit)];
  if (seen >= 64 || text.size() % 4 == 1) return false;
  if (!out) return true;

  const auto bytes = out->extend(text.size() * 3 / 4);
  for (size_t i = 0; i < bytes.size(); ++i) {
    const size_t at = i + i / 3;
    const int pair =
        sextets[static_cast<uint8_t>(text[at])] << 6 | sextets[static_cast<uint8_t>(text[at + 1])];
    bytes[i] = static_cast<std::byte>(pair >> (4 - 2 * (i % 3)));
  }
  return true;
}

}  // namespace tailrace
