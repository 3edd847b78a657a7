#pragma once

namespace tailrace {

/// How the chunks of an MCAP file are compressed.
enum class Compression { none, lz4, zstd };

}  // namespace tailrace
