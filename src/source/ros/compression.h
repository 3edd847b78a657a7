#pragma once

#include <string_view>

#include "mcap/compression.h"

namespace tailrace::source::ros {

/// Whether rosbag2 compressed this CDR message by itself. Plain CDR begins with a zero byte.
inline bool is_compressed(Bytes message) { return to_text(message).starts_with(mcap::zstd_magic); }
Result<Buffer> decompress_message(Bytes message);

/// The `size` bytes that a ROS 1 chunk holds. `compression` is bz2 or lz4.
Result<Buffer> decompress_chunk(std::string_view compression, Bytes packed, uint64_t size);

}  // namespace tailrace::source::ros
