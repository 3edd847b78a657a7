#include <algorithm>
#include <array>
#include <optional>

#include "views/pixels.h"

namespace tailrace::views {
namespace {

enum class Layout : uint8_t { plain, blue_first, bayer, yuv_pairs, yuv_planes };

struct Encoding {
  Layout layout = Layout::plain;
  ElementType type = ElementType::uint8;
  uint32_t channels = 1;  ///< Elements for each pixel, in the first plane.
  /// The colours of a Bayer square, or the order of the bytes that neighbours share.
  std::string_view order;
  bool are_colors = true;
};

/// Such as 16UC1, or 32FC for one channel.
std::optional<Encoding> parse_opencv(std::string_view name) {
  constexpr uint32_t max_channels = 512;
  using enum ElementType;
  constexpr auto prefixes =
      std::to_array<std::pair<std::string_view, ElementType>>({{"8UC", uint8},
                                                               {"8SC", int8},
                                                               {"16UC", uint16},
                                                               {"16SC", int16},
                                                               {"16FC", float16},
                                                               {"32UC", uint32},
                                                               {"32SC", int32},
                                                               {"32FC", float32},
                                                               {"64FC", float64}});
  for (const auto& [prefix, type] : prefixes) {
    if (!name.starts_with(prefix)) continue;
    const uint32_t channels =
        name == prefix ? 1 : parse_integer<uint32_t>(name.substr(prefix.size())).value_or(0);
    if (channels == 0 || channels > max_channels) break;
    return Encoding{.type = type, .channels = channels, .are_colors = channels == 1};
  }
  return std::nullopt;
}

std::optional<Encoding> parse_encoding(std::string_view name) {
  using enum Layout;
  constexpr ElementType byte = ElementType::uint8;
  if (name == "uyvy" || name == "yuv422") return Encoding{yuv_pairs, byte, 2, "uyvy"};
  if (name == "yuyv" || name == "yuv422_yuy2") return Encoding{yuv_pairs, byte, 2, "yuyv"};
  if (name == "nv12") return Encoding{yuv_planes, byte, 1, "uv"};
  if (name == "nv21") return Encoding{yuv_planes, byte, 1, "vu"};
  if (name == "8UC3") return Encoding{blue_first, byte, 3};  // As Foxglove defines it.

  const std::string_view stem = name.substr(0, name.find_first_of("0123456789"));
  const std::string_view bits = name.substr(stem.size());
  if (bits != "8" && bits != "16") return parse_opencv(name);
  const ElementType type = bits == "8" ? byte : ElementType::uint16;
  const auto letters = static_cast<uint32_t>(stem.size());
  if (stem == "mono") return Encoding{plain, type, 1};
  if (stem == "rgb" || stem == "rgba") return Encoding{plain, type, letters};
  if (stem == "bgr" || stem == "bgra") return Encoding{blue_first, type, letters};
  for (const std::string_view order : {"rggb", "bggr", "gbrg", "grbg"}) {
    if (stem == concat("bayer_", order)) return Encoding{bayer, type, 1, order};
  }
  return std::nullopt;
}

/// Returns the step.
Result<size_t> check_size(const RawImage& image, const Encoding& encoding) {
  const bool has_planes = encoding.layout == Layout::yuv_planes;
  const bool has_pairs = has_planes || encoding.layout == Layout::yuv_pairs;
  const uint32_t least = encoding.layout == Layout::bayer ? 2 : 1;
  const std::string what = concat(image.width, " by ", image.height, " pixels of ", image.encoding);
  if (image.width < least || image.height < least) return damaged(what, " are too few");
  if ((has_pairs && image.width % 2 != 0) || (has_planes && image.height % 2 != 0)) {
    return damaged(what, " cannot share their colours in pairs");
  }
  const uint64_t row = uint64_t{image.width} * encoding.channels * element_size(encoding.type);
  const uint64_t step = image.step == 0 ? row : image.step;
  if (step < row) return damaged("step is ", step, ", but a row has ", row, " bytes");
  const uint64_t rows = uint64_t{image.height} + (has_planes ? image.height / 2 : 0);
  // The last row need not be padded.
  const uint64_t needed = saturating_product({step, rows}) - (step - row);
  if (image.data.size() >= needed) return step;
  return damaged("data has ", count_of(image.data.size(), "byte"), ", but ", what, " need ",
                 needed);
}

void copy_rows(const RawImage& image, size_t step, Pixels& out) {
  const size_t row = out.row_bytes();
  for (size_t y = 0; y < image.height; ++y) {
    std::memcpy(&out.data[y * row], &image.data[y * step], row);
  }
  const size_t size = element_size(out.type);
  if (!image.is_big_endian || size == 1) return;
  for (auto at = out.data.begin(); at != out.data.end(); at += size) std::reverse(at, at + size);
}

template <size_t Size>
void swap_red_and_blue(Pixels& pixels) {
  const size_t stride = pixels.channels * Size;
  for (auto at = pixels.data.begin(), end = pixels.data.end(); at != end; at += stride) {
    std::swap_ranges(at, at + Size, at + 2 * Size);
  }
}

/// Bilinear: each colour is the mean of the nearest samples that have it.
template <typename T>
void demosaic(const RawImage& image, size_t step, std::string_view order, Pixels& out) {
  const auto sample = [&](size_t x, size_t y) -> uint32_t {
    const T value = load<T>(&image.data[y * step + x * sizeof(T)]);
    return sizeof(T) == 2 && image.is_big_endian ? __builtin_bswap16(value) : value;
  };
  // Mirrored at the edges, which keeps each neighbour's colour.
  const auto neighbours = [](size_t at, size_t count) {
    return std::pair(at == 0 ? 1 : at - 1, at + 1 == count ? at - 1 : at + 1);
  };
  std::array<size_t, 4> channels{};
  std::ranges::transform(order, channels.begin(),
                         [](char color) { return std::string_view("rgb").find(color); });
  std::byte* to = out.data.data();
  for (size_t y = 0; y < image.height; ++y) {
    const auto [up, down] = neighbours(y, image.height);
    for (size_t x = 0; x < image.width; ++x) {
      const auto [left, right] = neighbours(x, image.width);
      const size_t place = y % 2 * 2 + x % 2;
      const uint32_t across = sample(left, y) + sample(right, y);
      const uint32_t along = sample(x, up) + sample(x, down);
      std::array<T, 3> rgb{};
      rgb[channels[place]] = static_cast<T>(sample(x, y));
      if (channels[place] == 1) {
        rgb[channels[place ^ 1]] = static_cast<T>((across + 1) / 2);
        rgb[channels[place ^ 2]] = static_cast<T>((along + 1) / 2);
      } else {
        const uint32_t corners =
            sample(left, up) + sample(right, up) + sample(left, down) + sample(right, down);
        rgb[1] = static_cast<T>((across + along + 2) / 4);
        rgb[channels[place ^ 3]] = static_cast<T>((corners + 2) / 4);
      }
      std::memcpy(to, rgb.data(), sizeof rgb);
      to += sizeof rgb;
    }
  }
}

/// BT.601 with luma from 16 to 235, which is also what ROS's cv_bridge assumes.
void put_rgb(std::byte* to, std::byte y, std::byte u, std::byte v) {
  constexpr auto fixed = [](double factor) { return static_cast<int>(factor * 65536); };
  const int luma = fixed(1.164384) * (std::to_integer<int>(y) - 16) + fixed(0.5);
  const int blue = std::to_integer<int>(u) - 128;
  const int red = std::to_integer<int>(v) - 128;
  const auto level = [](int sum) { return static_cast<std::byte>(std::clamp(sum >> 16, 0, 255)); };
  to[0] = level(luma + fixed(1.596027) * red);
  to[1] = level(luma - fixed(0.391762) * blue - fixed(0.812968) * red);
  to[2] = level(luma + fixed(2.017232) * blue);
}

void convert_yuv(const RawImage& image, size_t step, const Encoding& encoding, Pixels& out) {
  const bool has_planes = encoding.layout == Layout::yuv_planes;
  const size_t first_y = has_planes ? 0 : encoding.order.find('y');
  const size_t u = encoding.order.find('u');
  const size_t v = encoding.order.find('v');
  std::byte* to = out.data.data();
  for (size_t row = 0; row < image.height; ++row) {
    const std::byte* luma = &image.data[row * step + first_y];
    const std::byte* chroma = &image.data[(has_planes ? image.height + row / 2 : row) * step];
    for (size_t x = 0; x < image.width; ++x, to += 3) {
      const std::byte* shared = chroma + x / 2 * encoding.order.size();
      put_rgb(to, luma[x * encoding.channels], shared[u], shared[v]);
    }
  }
}

}  // namespace

Result<Pixels> decode_raw(const RawImage& image, size_t room) {
  const std::optional<Encoding> encoding = parse_encoding(image.encoding);
  if (!encoding) {
    return unsupported("the image encoding \"", printable(image.encoding), "\" is not known");
  }
  TR_ASSIGN(const size_t step, check_size(image, *encoding));
  Pixels out{.width = image.width,
             .height = image.height,
             .channels = encoding->order.empty() ? encoding->channels : 3,
             .are_colors = encoding->are_colors,
             .type = encoding->type};
  TR_TRY(out.allocate(room));
  const bool is_wide = out.type == ElementType::uint16;
  switch (encoding->layout) {
    case Layout::plain: copy_rows(image, step, out); break;
    case Layout::blue_first:
      copy_rows(image, step, out);
      (is_wide ? swap_red_and_blue<2> : swap_red_and_blue<1>)(out);
      break;
    case Layout::bayer:
      (is_wide ? demosaic<uint16_t> : demosaic<uint8_t>)(image, step, encoding->order, out);
      break;
    case Layout::yuv_pairs:
    case Layout::yuv_planes: convert_yuv(image, step, *encoding, out); break;
  }
  return out;
}

}  // namespace tailrace::views
