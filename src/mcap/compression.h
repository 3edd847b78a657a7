#pragma once

#include <memory>
#include <string_view>

#include "base/file.h"
#include "mcap/records.h"
#include "tailrace/compression.h"
#include "tailrace/status.h"

struct ZSTD_CCtx_s;

namespace tailrace::mcap {

/// How a zstd frame begins.
inline constexpr std::string_view zstd_magic = "\x28\xB5\x2F\xFD";

/// As a chunk record spells it.
std::string_view name_of(Compression compression);

/// Compresses one chunk after another, at the fastest usual level.
class Compressor {
 public:
  explicit Compressor(Compression compression) : compression_(compression) {}

  /// The result is valid until the next call, and as long as `records`.
  Result<Bytes> compress(Bytes records);
  /// Replaces the records. If it fails, they stay.
  Status compress_in_place(Buffer& records);

 private:
  Compression compression_;
  std::shared_ptr<ZSTD_CCtx_s> zstd_;
  Buffer scratch_;
};

/// Returns the chunk's records, checked against its size and CRC. They are in `scratch`, or in the
/// chunk itself if that is not compressed.
Result<Bytes> unpack(const Chunk& chunk, Buffer& scratch);

enum class Ending : bool { whole, cut };

/// Writes out what a file of zstd frames holds. If the file is cut short, so is the output.
Result<Ending> decompress_file(const InputFile& in, OutputFile& out);

}  // namespace tailrace::mcap
