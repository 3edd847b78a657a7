// The names are those of ISO/IEC 14496-15, annex E, and of the MP4 bindings of VP9 and AV1.

#include "types/mp4_codec.h"

#include "base/text.h"
#include "base/utf8.h"

namespace tailrace::mp4 {
namespace {

/// With zeros in front, up to `width`.
std::string digits(uint32_t value, int base, size_t width = 1) {
  std::array<char, 32> text;
  char* end = std::to_chars(text.begin(), text.end(), value, base).ptr;
  return zero_padded(std::string(text.data(), end), width);
}

std::string h264_parameters(BoxReader& avcc) { return digits(avcc.u32() & 0xFF'FFFF, 16, 6); }

std::string h265_parameters(BoxReader& hvcc) {
  constexpr auto spaces = std::to_array<std::string_view>({"", "A", "B", "C"});
  hvcc.u8();  // The version.
  const uint8_t profile = hvcc.u8();
  const uint32_t compatible = hvcc.u32();
  uint32_t reversed = 0;
  for (int bit = 0; bit < 32; ++bit) reversed = reversed << 1 | (compatible >> bit & 1);
  std::string_view constraints = to_text(hvcc.take(6));
  while (constraints.ends_with('\0')) constraints.remove_suffix(1);
  std::string text = concat(spaces.at(profile >> 6), profile & 0x1F, '.', digits(reversed, 16), '.',
                            (profile & 0x20) != 0 ? 'H' : 'L', hvcc.u8());
  for (const char byte : constraints) append(text, '.', digits(static_cast<uint8_t>(byte), 16, 2));
  return text;
}

std::string vp9_parameters(BoxReader& vpcc) {
  vpcc.start();
  const uint8_t profile = vpcc.u8();
  const uint8_t level = vpcc.u8();
  const uint8_t depth = vpcc.u8() >> 4;
  return concat(digits(profile, 10, 2), '.', digits(level, 10, 2), '.', digits(depth, 10, 2));
}

std::string av1_parameters(BoxReader& av1c) {
  constexpr auto depths = std::to_array<std::string_view>({"08", "08", "10", "12"});
  av1c.u8();  // The marker and version.
  const uint8_t profile_and_level = av1c.u8();
  const uint8_t flags = av1c.u8();  // From the top: the tier, high_bitdepth and twelve_bit.
  return concat(profile_and_level >> 5, '.', digits(profile_and_level & 0x1F, 10, 2),
                (flags & 0x80) != 0 ? 'H' : 'M', '.', depths.at(flags >> 5 & 0b11));
}

struct KnownCodec {
  std::string_view entry;
  std::string_view configuration;
  std::string (*parameters)(BoxReader&);
};

constexpr auto known_codecs = std::to_array<KnownCodec>({
    {"avc1", "avcC", h264_parameters},
    {"avc3", "avcC", h264_parameters},
    {"hvc1", "hvcC", h265_parameters},
    {"hev1", "hvcC", h265_parameters},
    {"vp09", "vpcC", vp9_parameters},
    {"av01", "av1C", av1_parameters},
});

}  // namespace

Result<Codec> read_codec(const BoxList& table) {
  constexpr size_t before_width = 24;
  constexpr size_t after_height = 50;

  TR_ASSIGN(const Box stsd, require_box(table, "stsd"));
  BoxReader list(stsd);
  list.start();
  list.u32();  // The count.
  TR_ASSIGN(const BoxList entries, split_boxes(list.take(list.remaining())));
  if (!list.ok() || entries.empty()) return damaged("the stsd box names no codec");
  if (entries.size() > 1) return unsupported("it has more than one codec configuration");

  BoxReader entry(entries.front());
  Codec codec{.name = valid_utf8(entries.front().type)};
  entry.take(before_width);
  codec.width = entry.u16();
  codec.height = entry.u16();
  entry.take(after_height);
  TR_TRY(entry.status());

  const auto* known = std::ranges::find(known_codecs, codec.name, &KnownCodec::entry);
  if (known == known_codecs.end()) return codec;
  TR_ASSIGN(const BoxList children, split_boxes(entry.take(entry.remaining())));
  TR_ASSIGN(const Box box, require_box(children, known->configuration));
  BoxReader reader(box);
  append(codec.name, '.', known->parameters(reader));
  TR_TRY(reader.status());
  codec.configuration.assign(box.body.begin(), box.body.end());
  return codec;
}

}  // namespace tailrace::mp4
