#include "views/texture.h"

namespace tailrace::views {

Result<Pixels> to_texture(Pixels picture, size_t room) {
  const bool is_wide = picture.type == ElementType::uint16;
  if (!picture.are_colors || (picture.type != ElementType::uint8 && !is_wide)) {
    return unsupported("its texture is not grey or colour of 8 or 16 bits");
  }
  if (picture.data.empty()) return damaged("its texture has no pixels");
  if (picture.channels == 4 && !is_wide) return picture;
  Pixels texture{picture.width, picture.height, 4};
  TR_TRY(texture.allocate(room));
  const size_t channels = picture.channels;
  for (size_t pixel = 0; pixel < texture.data.size() / 4; ++pixel) {
    const auto level = [&](size_t channel) {
      const size_t element = pixel * channels + channel;
      return picture.data[is_wide ? 2 * element + 1 : element];
    };
    for (size_t color = 0; color < 3; ++color) {
      texture.data[4 * pixel + color] = level(channels < 3 ? 0 : color);
    }
    texture.data[4 * pixel + 3] = channels % 2 == 0 ? level(channels - 1) : std::byte{UINT8_MAX};
  }
  return texture;
}

Result<Pixels> decode_texture(Bytes file, size_t room) {
  Result<Pixels> picture = decode_compressed(file, "", room);
  if (!picture.ok()) return within("its texture", picture.status());
  return to_texture(*std::move(picture), room);
}

}  // namespace tailrace::views
