#include <png.h>
#include <turbojpeg.h>
#include <webp/decode.h>

#include <cmath>
#include <memory>

#include "types/file_formats.h"
#include "views/pixels.h"

namespace tailrace::views {
namespace {

const uint8_t* octets(Bytes bytes) { return reinterpret_cast<const uint8_t*>(bytes.data()); }
uint8_t* octets_of(Pixels& pixels) { return reinterpret_cast<uint8_t*>(pixels.data.data()); }

Result<Pixels> decode_jpeg(Bytes file, size_t room) {
  constexpr int max_scans = 500;  // Each costs a pass over the image, and few bytes.
  const std::unique_ptr<void, decltype(&tj3Destroy)> owner(tj3Init(TJINIT_DECOMPRESS), tj3Destroy);
  tjhandle decoder = owner.get();
  const auto check = [&](int outcome) -> Status {
    if (outcome == 0) return {};
    const std::string_view reason = tj3GetErrorStr(decoder);
    // Many webcams pad their frames, which loses nothing.
    const bool is_padded = reason.find("extraneous bytes") != std::string_view::npos;
    if (tj3GetErrorCode(decoder) == TJERR_WARNING && is_padded) return {};
    return damaged("the JPEG is damaged: ", reason);
  };
  TR_TRY(check(tj3Set(decoder, TJPARAM_SCANLIMIT, max_scans)));
  TR_TRY(check(tj3DecompressHeader(decoder, octets(file), file.size())));
  const int width = tj3Get(decoder, TJPARAM_JPEGWIDTH);
  const int height = tj3Get(decoder, TJPARAM_JPEGHEIGHT);
  if (width <= 0 || height <= 0) return damaged("the JPEG is damaged: it holds no picture");
  const int space = tj3Get(decoder, TJPARAM_COLORSPACE);
  if (space == TJCS_CMYK || space == TJCS_YCCK) return unsupported("a CMYK JPEG is not decoded");
  if (const int bits = tj3Get(decoder, TJPARAM_PRECISION); bits != 8) {
    return unsupported("a JPEG of ", bits, " bits is not decoded");
  }
  const bool is_grey = space == TJCS_GRAY;
  Pixels out{static_cast<uint32_t>(width), static_cast<uint32_t>(height), is_grey ? 1U : 3U};
  TR_TRY(out.allocate(room));
  TR_TRY(check(tj3Decompress8(decoder, octets(file), file.size(), octets_of(out), /*pitch=*/0,
                              is_grey ? TJPF_GRAY : TJPF_RGB)));
  return out;
}

/// libpng's simpler interface would apply gamma to 16-bit values, which may be depths.
class PngReader {
 public:
  explicit PngReader(Bytes file) : rest_(file) {}
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Result<Pixels> read(size_t room) {
    if (!info_) return unsupported("libpng could not be set up");
    int passes = 0;
    TR_TRY(attempt([&] {
      png_set_read_fn(png_, this, supply);
      // Skips all that holds no pixels, such as compressed text.
      png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
      png_read_info(png_, info_);
      png_set_expand(png_);
      png_set_swap(png_);
      passes = png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
    }));
    const bool is_wide = png_get_bit_depth(png_, info_) == 16;
    Pixels out{.width = png_get_image_width(png_, info_),
               .height = png_get_image_height(png_, info_),
               .channels = png_get_channels(png_, info_),
               .type = is_wide ? ElementType::uint16 : ElementType::uint8};
    TR_TRY(out.allocate(room));
    TR_TRY(attempt([&] {
      for (int pass = 0; pass < passes; ++pass) {
        for (size_t y = 0; y < out.height; ++y) {
          png_read_row(png_, octets_of(out) + y * out.row_bytes(), nullptr);
        }
      }
    }));
    return out;
  }

 private:
  /// An error jumps out of `step`, which must therefore own nothing.
  Status attempt(const auto& step) {
    // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp): libpng has no other way.
    if (setjmp(png_jmpbuf(png_)) != 0) return damaged("the PNG is damaged: ", printable(error_));
    step();
    return {};
  }

  static void supply(png_structp png, png_bytep to, size_t size) {
    Bytes& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
    if (size > rest.size()) png_error(png, "it is cut short");
    std::memcpy(to, rest.data(), size);
    rest = rest.subspan(size);
  }
  static void on_error(png_structp png, png_const_charp reason) {
    static_cast<PngReader*>(png_get_error_ptr(png))->error_ = reason;
    png_longjmp(png, 1);
  }
  static void on_warning(png_structp /*png*/, png_const_charp /*reason*/) {}

  Bytes rest_;
  std::string error_;
  png_structp png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning);
  png_infop info_ = png_create_info_struct(png_);
};

Result<Pixels> decode_webp(Bytes file, size_t room) {
  WebPBitstreamFeatures features;
  if (WebPGetFeatures(octets(file), file.size(), &features) != VP8_STATUS_OK) {
    return damaged("the WebP is damaged: its header cannot be read");
  }
  if (features.has_animation != 0) return unsupported("an animated WebP is not decoded");
  const bool has_alpha = features.has_alpha != 0;
  Pixels out{static_cast<uint32_t>(features.width), static_cast<uint32_t>(features.height),
             has_alpha ? 4U : 3U};
  TR_TRY(out.allocate(room));
  const auto decode = has_alpha ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
  if (!decode(octets(file), file.size(), octets_of(out), out.data.size(),
              static_cast<int>(out.row_bytes()))) {
    return damaged("the WebP is damaged: its pixels cannot be read");
  }
  return out;
}

/// A header of an integer and two floats, then a PNG. For a float image, that holds inverse depths,
/// with 0 for none.
Result<Pixels> decode_ros_depth(Bytes file, std::string_view format, size_t room) {
  constexpr size_t header_size = 12;
  if (format.ends_with("rvl")) return unsupported("a depth image in RVL is not decoded");
  if (file.size() < header_size) return damaged("the depth image is cut short");
  TR_ASSIGN(Pixels codes, PngReader(file.subspan(header_size)).read(room));
  if (!format.starts_with("32FC1")) return codes;
  if (codes.channels != 1 || codes.type != ElementType::uint16) {
    return damaged("the depth image's PNG is not 16-bit grey");
  }
  const auto scale = load<float>(&file[4]);
  const auto shift = load<float>(&file[8]);
  Pixels out{
      .width = codes.width, .height = codes.height, .channels = 1, .type = ElementType::float32};
  TR_TRY(out.allocate(room));
  for (size_t i = 0; i < codes.data.size() / 2; ++i) {
    const float code = load<uint16_t>(&codes.data[i * 2]);
    const float depth = code == 0 ? NAN : scale / (code - shift);
    std::memcpy(&out.data[i * sizeof depth], &depth, sizeof depth);
  }
  return out;
}

Result<Pixels> decode_file(Bytes file, std::string_view format, size_t room) {
  const std::string_view found = detail::detect_image_format(file);
  if (found == "jpeg") return decode_jpeg(file, room);
  if (found == "png") return PngReader(file).read(room);
  if (found == "webp") return decode_webp(file, room);
  if (found == "avif") return unsupported("an AVIF image is not decoded");
  if (format.find("compressedDepth") != std::string_view::npos) {
    return decode_ros_depth(file, format, room);
  }
  return unsupported("data is not JPEG, PNG or WebP; its format is \"", printable(format), '"');
}

}  // namespace

Result<Pixels> decode_compressed(Bytes file, std::string_view format, size_t room) {
  TR_ASSIGN(Pixels pixels, decode_file(file, format, room));
  const std::string_view original = format.substr(0, format.find(';'));
  const std::string_view bits = pixels.type == ElementType::uint8 ? "8" : "16";
  if (pixels.channels != 1 || !original.starts_with("bayer_") || !original.ends_with(bits)) {
    return pixels;
  }
  return decode_raw(
      {.width = pixels.width, .height = pixels.height, .encoding = original, .data = pixels.data},
      room);
}

}  // namespace tailrace::views
