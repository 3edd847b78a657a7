#include "decode/wide_text.h"

#include <algorithm>
#include <array>

#include "decode/numbers.h"

namespace tailrace::decode {
namespace {

void put_utf8(Buffer& out, uint32_t code) {
  if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) code = 0xFFFD;
  constexpr std::array<uint32_t, 3> limits = {0x80, 0x800, 0x10000};
  constexpr std::array<uint32_t, 4> marks = {0x00, 0xC0, 0xE0, 0xF0};
  auto following = std::ranges::upper_bound(limits, code) - limits.begin();
  out.put(static_cast<uint8_t>(marks[following] | code >> 6 * following));
  while (following-- > 0) out.put(static_cast<uint8_t>(0x80 | (code >> 6 * following & 0x3F)));
}

}  // namespace

void put_wide_text(Bytes units, size_t width, std::endian order, Buffer& out) {
  const size_t count = units.size() / width;
  const auto unit = [&](size_t i) {
    return static_cast<uint32_t>(i < count ? load_unsigned(units.subspan(width * i, width), order)
                                           : 0);
  };
  for (size_t i = 0; i < count; ++i) {
    uint32_t code = unit(i);
    if (code >> 10 == 0xD800 >> 10 && unit(i + 1) >> 10 == 0xDC00 >> 10) {
      code = 0x10000 + ((code & 0x3FF) << 10) + (unit(++i) & 0x3FF);
    }
    put_utf8(out, code);
  }
}

}  // namespace tailrace::decode
