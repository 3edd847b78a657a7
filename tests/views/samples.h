#pragma once

#include <png.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "support/movie.h"
#include "views/distribution.h"

// Small files, each of which holds a number.

namespace tailrace::test {

/// 16 by 16 pixels of RGB. The first has the number as its red and green, and the last is white.
inline std::string png_of(int number) {
  png_image image{
      .version = PNG_IMAGE_VERSION, .width = 16, .height = 16, .format = PNG_FORMAT_RGB};
  std::vector<uint8_t> pixels(size_t{16} * 16 * 3);
  pixels[0] = static_cast<uint8_t>(number / 256);
  pixels[1] = static_cast<uint8_t>(number % 256);
  std::fill_n(pixels.rbegin(), 3, 255);
  size_t size = 2048;
  std::string file(size, '\0');
  png_image_write_to_memory(&image, file.data(), &size, 0, pixels.data(), 0, nullptr);
  file.resize(size);
  return file;
}

/// From the statistics of png_of().
inline double number_in(const views::Distributions& image) {
  const auto first_pixel = [&](size_t channel) {
    return image.channels.at(channel).mean * 256 - 255;
  };
  return first_pixel(0) * 256 + first_pixel(1);
}

/// One triangle, with the number as its greatest x.
inline std::string obj_of(int number) {
  return "v 0 0 0\nv " + std::to_string(number) + " 0 0\nv 0 1 0\nf 1 2 3\n";
}

/// Four frames, that many milliseconds apart, in two chunks at bytes 100 and 200.
inline Movie movie_of(uint32_t number) {
  const std::string entry = std::string(24, '\0') + words({640 << 16 | 480}) +
                            std::string(50, '\0') + box("avcC", words({0x0164'001F}));
  return {.tables = box("stsd", words({0, 1}) + box("avc1", entry)) +
                    box("stts", words({0, 1, 4, number})) + box("stss", words({0, 2, 1, 4})) +
                    box("stsz", words({0, 0, 4, 5, 6, 7, 8})) +
                    box("stsc", words({0, 2, 1, 3, 1, 2, 1, 1})) +
                    box("co64", words({0, 2, 0, 100, 0, 200}))};
}

}  // namespace tailrace::test
