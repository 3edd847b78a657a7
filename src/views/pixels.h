#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "tailrace/element_type.h"
#include "views/room.h"

namespace tailrace::views {

/// Rows from the top, without gaps, with each pixel's channels together.
struct Pixels {
  uint32_t width = 0;
  uint32_t height = 0;
  uint32_t channels = 0;
  /// Whether the channels are known to be grey or red, green and blue, and then perhaps alpha.
  bool are_colors = true;
  ElementType type = ElementType::uint8;
  std::vector<std::byte> data;

  size_t row_bytes() const { return size_t{width} * channels * element_size(type); }

  /// Sizes `data` for the members above.
  Status allocate(size_t room) {
    const uint64_t size = saturating_product({width, height, channels, element_size(type)});
    TR_TRY(check_room(concat("an image of ", width, " by ", height, " pixels"), size, room));
    data.resize(size);
    return {};
  }
};

/// As in sensor_msgs/Image and foxglove.RawImage.
struct RawImage {
  uint32_t width = 0;
  uint32_t height = 0;
  std::string_view encoding;
  uint32_t step = 0;  ///< From one row to the next, in bytes. 0 if there are no gaps.
  bool is_big_endian = false;
  Bytes data;
};

// These take any bytes, and refuse an image of more than `room` bytes.

/// BGR, YUV and Bayer patterns become RGB.
Result<Pixels> decode_raw(const RawImage& image, size_t room);

/// A JPEG, PNG or WebP file, told apart by its bytes. `format` is the message's, and matters only
/// if ROS's image_transport wrote it for a depth or Bayer image.
Result<Pixels> decode_compressed(Bytes file, std::string_view format, size_t room);

}  // namespace tailrace::views
