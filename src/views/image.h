#pragma once

#include "views/distribution.h"
#include "views/message.h"
#include "views/pixels.h"

namespace tailrace::views {

struct DecodedImage {
  std::optional<Time> time;  ///< Nothing if it is static.
  std::string frame_id;
  std::string encoding;  ///< The message's own `encoding` or `format`.
  Pixels pixels;

  size_t bytes() const { return sizeof *this + heap_bytes(frame_id, encoding, pixels.data); }
};

/// Of a raw or compressed image of Foxglove's or of ROS's.
View<DecodedImage> image(cache::Scope& scope, const MessageQuery& query);

/// A distribution for each channel of image().
View<Distributions> image_statistics(cache::Scope& scope, const MessageQuery& query);

}  // namespace tailrace::views
