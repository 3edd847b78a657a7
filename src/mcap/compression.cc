#include "mcap/compression.h"

#include <lz4frame.h>
#include <zstd.h>

#include <memory>

#include "base/errors.h"
#include "mcap/expansion.h"

namespace tailrace::mcap {
namespace {

constexpr int zstd_level = 1;

template <typename T, auto release>
using Context = std::unique_ptr<T, decltype([](T* context) { release(context); })>;

// Contexts are costly to make, so each thread keeps its own.
ZSTD_DCtx* zstd_decompressor() {
  thread_local const Context<ZSTD_DCtx, ZSTD_freeDCtx> context(ZSTD_createDCtx());
  return context.get();
}

Status zstd_error(size_t code) { return damaged("zstd: ", ZSTD_getErrorName(code)); }
Status lz4_error(size_t code) { return damaged("lz4: ", LZ4F_getErrorName(code)); }

Result<size_t> decompress_zstd(Bytes in, std::span<std::byte> out) {
  const size_t size =
      ZSTD_decompressDCtx(zstd_decompressor(), out.data(), out.size(), in.data(), in.size());
  if (ZSTD_isError(size) != 0) return zstd_error(size);
  return size;
}

Result<size_t> decompress_lz4(Bytes in, std::span<std::byte> out) {
  LZ4F_dctx* created = nullptr;
  const size_t code = LZ4F_createDecompressionContext(&created, LZ4F_VERSION);
  const Context<LZ4F_dctx, LZ4F_freeDecompressionContext> context(created);
  if (LZ4F_isError(code) != 0) return lz4_error(code);
  size_t size = 0;
  while (!in.empty()) {
    size_t written = out.size() - size;
    size_t consumed = in.size();
    const size_t hint =
        LZ4F_decompress(context.get(), out.data() + size, &written, in.data(), &consumed, nullptr);
    if (LZ4F_isError(hint) != 0) return lz4_error(hint);
    if (written == 0 && consumed == 0) return damaged("lz4: more data than the chunk declares");
    size += written;
    in = in.subspan(consumed);
  }
  return size;
}

Result<Bytes> decompress(const Chunk& chunk, Buffer& scratch) {
  if (chunk.compression.empty() || chunk.records.empty()) return Bytes(chunk.records);
  if (chunk.compression != "zstd" && chunk.compression != "lz4") {
    return unsupported("its compression, '", chunk.compression, "', is not zstd or lz4");
  }
  if (chunk.uncompressed_size > max_record_size) {
    return damaged("it claims ", chunk.uncompressed_size, " bytes, above the limit of ",
                   max_record_size);
  }
  TR_TRY(check_expansion(chunk.records.size(), chunk.uncompressed_size));
  scratch.clear();
  // What their formats allow. A size that claims more is wrong, and gets no memory.
  const bool is_zstd = chunk.compression == "zstd";
  const uint64_t most = chunk.records.size() * (is_zstd ? 32'768 : 255);
  TR_ASSIGN(const std::span<std::byte> out,
            make_room(scratch, std::min(chunk.uncompressed_size, most)));
  TR_ASSIGN(const size_t size,
            is_zstd ? decompress_zstd(chunk.records, out) : decompress_lz4(chunk.records, out));
  return scratch.bytes().first(size);
}

}  // namespace

std::string_view name_of(Compression compression) {
  switch (compression) {
    case Compression::lz4: return "lz4";
    case Compression::zstd: return "zstd";
    case Compression::none: break;
  }
  return "";
}

Result<Bytes> Compressor::compress(Bytes records) {
  if (compression_ == Compression::none) return records;
  scratch_.clear();
  size_t size = 0;
  if (compression_ == Compression::zstd) {
    if (!zstd_) zstd_.reset(ZSTD_createCCtx(), ZSTD_freeCCtx);
    const auto out = scratch_.extend(ZSTD_compressBound(records.size()));
    size = ZSTD_compressCCtx(zstd_.get(), out.data(), out.size(), records.data(), records.size(),
                             zstd_level);
    if (ZSTD_isError(size) != 0) return zstd_error(size);
  } else {
    const auto out = scratch_.extend(LZ4F_compressFrameBound(records.size(), nullptr));
    size = LZ4F_compressFrame(out.data(), out.size(), records.data(), records.size(), nullptr);
    if (LZ4F_isError(size) != 0) return lz4_error(size);
  }
  return scratch_.bytes().first(size);
}

Status Compressor::compress_in_place(Buffer& records) {
  if (compression_ == Compression::none) return {};
  TR_ASSIGN(const Bytes compressed, compress(records.bytes()));
  // Readers would refuse it, so it is stored plain.
  TR_TRY(check_expansion(compressed.size(), records.size()));
  scratch_.truncate(compressed.size());
  std::swap(records, scratch_);
  return {};
}

Result<Bytes> unpack(const Chunk& chunk, Buffer& scratch) {
  TR_ASSIGN(const Bytes records, decompress(chunk, scratch));
  if (records.size() != chunk.uncompressed_size) {
    return damaged("it holds ", records.size(), " bytes, and declares ", chunk.uncompressed_size);
  }
  if (chunk.uncompressed_crc != 0 && chunk.uncompressed_crc != crc32(records)) {
    return damaged("it fails its CRC check");
  }
  return records;
}

Result<Ending> decompress_file(const InputFile& in, OutputFile& out) {
  ZSTD_DCtx* context = zstd_decompressor();
  ZSTD_DCtx_reset(context, ZSTD_reset_session_only);
  Buffer packed;
  Buffer plain;
  const auto packed_space = packed.extend(ZSTD_DStreamInSize());
  plain.extend(ZSTD_DStreamOutSize());
  TR_ASSIGN(const uint64_t size, in.size());
  uint64_t written = 0;
  Ending ending = Ending::whole;
  for (uint64_t offset = 0;;) {
    TR_ASSIGN(const size_t count, in.read_at(offset, packed_space));
    if (count == 0) return ending;
    offset += count;
    ZSTD_inBuffer input{packed.data(), count, 0};
    ZSTD_outBuffer output{plain.data(), plain.size(), 0};
    while (input.pos < input.size || output.pos == output.size) {
      output.pos = 0;
      const size_t start = input.pos;
      const size_t code = ZSTD_decompressStream(context, &output, &input);
      // A call that has nothing to do asks for the next frame, though the last one is whole.
      if (input.pos > start || output.pos > 0) ending = code == 0 ? Ending::whole : Ending::cut;
      TR_TRY(check_expansion(size, written += output.pos));
      TR_TRY(out.write(plain.bytes().first(output.pos)));
      if (ZSTD_isError(code) != 0) return zstd_error(code);
    }
  }
}

}  // namespace tailrace::mcap
