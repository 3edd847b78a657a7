#include "source/text/encoding.h"

#include "base/utf8.h"
#include "decode/wide_text.h"

namespace tailrace::source::text {
namespace {

/// The bytes 0x80 to 0x9F of Windows-1252. Its others are their own code points.
constexpr std::u16string_view windows_extras =
    u"€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008DŽ\u008F\u0090‘’“”•–—˜™š›œ\u009DžŸ";
static_assert(windows_extras.size() == 32);

std::string from_utf16(Bytes units, std::endian order) {
  Buffer out;
  decode::put_wide_text(units.first(units.size() / 2 * 2), 2, order, out);
  return std::string(to_text(out.bytes()));
}

}  // namespace

Encoding Encoding::of(Bytes start) {
  const std::string_view text = to_text(start);
  if (text.starts_with("\xFF\xFE")) return {2, std::endian::little, 2};
  if (text.starts_with("\xFE\xFF")) return {2, std::endian::big, 2};
  return {.mark_size = text.starts_with("\xEF\xBB\xBF") ? 3U : 0U};
}

std::string Encoding::to_utf8(Bytes bytes) const {
  if (width == 2) return from_utf16(bytes, order);
  if (is_utf8(to_text(bytes))) return std::string(to_text(bytes));
  Buffer units;
  for (const std::byte byte : bytes) {
    const auto code = std::to_integer<char16_t>(byte);
    units.put(code >= 0x80 && code < 0xA0 ? windows_extras[code - 0x80] : code);
  }
  return from_utf16(units.bytes(), std::endian::little);
}

}  // namespace tailrace::source::text
