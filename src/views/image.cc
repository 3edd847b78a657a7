#include "views/image.h"

namespace tailrace::views {
namespace {

Result<DecodedImage> decode(const store::Latest& message, size_t room) {
  const Members members(message, "an image");
  DecodedImage out{.time = message.time, .frame_id = members.frame_id()};
  TR_ASSIGN(const Bytes data, members.blob("data"));
  if (!message["format"].is_null()) {
    TR_ASSIGN(out.encoding, members.text("format"));
    TR_ASSIGN(out.pixels, decode_compressed(data, out.encoding, room));
    return out;
  }
  TR_ASSIGN(out.encoding, members.text("encoding"));
  RawImage raw{.encoding = out.encoding,
               .is_big_endian = message["is_bigendian"].number().value_or(0) != 0,
               .data = data};
  TR_ASSIGN(raw.width, members.count("width"));
  TR_ASSIGN(raw.height, members.count("height"));
  if (!message["step"].is_null()) {
    TR_ASSIGN(raw.step, members.count("step"));
  }
  TR_ASSIGN(out.pixels, decode_raw(raw, room));
  return out;
}

}  // namespace

View<DecodedImage> image(cache::Scope& scope, const MessageQuery& query) {
  return resolve_message<DecodedImage>(
      scope, {"image"}, query, Kind::image,
      [&](cache::Scope&, const store::Latest& message) { return decode(message, query.room); });
}

View<Distributions> image_statistics(cache::Scope& scope, const MessageQuery& query) {
  return resolve_message<Distributions>(
      scope, {"image_statistics"}, query, std::nullopt,
      [&](cache::Scope& inner,
          const store::Latest& message) -> Result<std::optional<Distributions>> {
        const auto read = [&](const MessageQuery& moved) { return image(inner, moved); };
        TR_ASSIGN(const auto decoded, at_own_time(query, message, read));
        if (!decoded) return std::nullopt;
        const Pixels& pixels = decoded->pixels;
        return Distributions{message.time,
                             distributions(pixels.type, pixels.data, pixels.channels)};
      });
}

}  // namespace tailrace::views
