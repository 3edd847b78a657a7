#include "source/ros/compression.h"

#include <bzlib.h>
#include <zstd.h>

#include "base/errors.h"
#include "mcap/expansion.h"

namespace tailrace::source::ros {
namespace {

Result<Buffer> decompress_as_mcap(std::string compression, Bytes packed, uint64_t size) {
  Buffer plain;
  TR_TRY(
      mcap::unpack(
          {.uncompressed_size = size, .compression = std::move(compression), .records = {packed}},
          plain)
          .status());
  return plain;
}

Result<Buffer> decompress_bz2(Bytes packed, uint64_t size) {
  TR_TRY(mcap::check_expansion(packed.size(), size));
  Buffer plain;
  // One spare byte, since it takes no null pointer for an empty chunk.
  TR_ASSIGN(const auto room, mcap::make_room(plain, size + 1));
  auto* const out = reinterpret_cast<char*>(room.data());
  auto written = static_cast<unsigned>(plain.size());
  // It does not write to its input, whatever its declaration says.
  const int code =
      BZ2_bzBuffToBuffDecompress(out, &written, const_cast<char*>(to_text(packed).data()),
                                 static_cast<unsigned>(packed.size()), 0, 0);
  if (code != BZ_OK) return damaged("bz2: the data is corrupt");
  if (written != size) return damaged("it holds ", written, " bytes, and declares ", size);
  plain.truncate(size);
  return plain;
}

}  // namespace

Result<Buffer> decompress_message(Bytes message) {
  const uint64_t size = ZSTD_getFrameContentSize(message.data(), message.size());
  if (size >= ZSTD_CONTENTSIZE_ERROR) return damaged("zstd: its frame gives no usable size");
  return decompress_as_mcap("zstd", message, size);
}

Result<Buffer> decompress_chunk(std::string_view compression, Bytes packed, uint64_t size) {
  if (size > mcap::max_record_size)
    return damaged("it claims ", size, " bytes, above the limit of ", mcap::max_record_size);
  if (compression == "bz2") return decompress_bz2(packed, size);
  if (compression == "lz4") return decompress_as_mcap("lz4", packed, size);
  return unsupported("its compression, '", printable(compression), "', is not bz2 or lz4");
}

}  // namespace tailrace::source::ros
