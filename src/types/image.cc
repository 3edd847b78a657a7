#include "tailrace/types/image.h"

#include <cmath>

#include "types/adapter.h"
#include "types/checks.h"
#include "types/file_formats.h"
#include "types/foxglove.h"

namespace tailrace {
namespace {

using foxglove::Fixed32;

struct RawImage {
  foxglove::Timestamp timestamp;
  Fixed32 width;
  Fixed32 height;
  std::string_view encoding;
  Fixed32 step;
  Bytes data;
  std::string_view frame_id;
  TAILRACE_FIELDS("foxglove.RawImage", timestamp, width, height, encoding, step, data, frame_id);
};

struct CompressedImage {
  foxglove::Timestamp timestamp;
  Bytes data;
  std::string_view format;
  std::string_view frame_id;
  TAILRACE_FIELDS("foxglove.CompressedImage", timestamp, data, format, frame_id);
};

struct CameraCalibration {
  foxglove::Timestamp timestamp;
  Fixed32 width;
  Fixed32 height;
  std::string_view distortion_model;
  std::span<const double> distortion;
  std::array<double, 9> intrinsics;
  std::array<double, 9> rectification;
  std::array<double, 12> projection;
  std::string_view frame_id;
};

/// Which neighbouring pixels share their colour.
enum class Chroma : uint8_t { own, pairs, squares };

struct PixelEncoding {
  std::string_view name;
  uint32_t bytes_per_pixel;  ///< In the first plane.
  Chroma chroma = Chroma::own;
};

constexpr auto pixel_encodings = std::to_array<PixelEncoding>({
    {"rgb8", 3},
    {"rgba8", 4},
    {"bgr8", 3},
    {"bgra8", 4},
    {"mono8", 1},
    {"mono16", 2},
    {"8UC1", 1},
    {"8UC3", 3},
    {"16UC1", 2},
    {"32FC1", 4},
    {"bayer_rggb8", 1},
    {"bayer_bggr8", 1},
    {"bayer_gbrg8", 1},
    {"bayer_grbg8", 1},
    {"uyvy", 2, Chroma::pairs},
    {"yuv422", 2, Chroma::pairs},
    {"yuyv", 2, Chroma::pairs},
    {"yuv422_yuy2", 2, Chroma::pairs},
    {"nv12", 1, Chroma::squares},
});

struct DistortionModel {
  std::string_view name;
  size_t coefficients;
  size_t optional_coefficients = 0;
};

constexpr auto distortion_models = std::to_array<DistortionModel>(
    {{"plumb_bob", 5}, {"rational_polynomial", 8}, {"kannala_brandt", 4}, {"fisheye62", 6, 1}});
constexpr std::array<double, 8> no_distortion = {};

Status check_size(uint32_t width, uint32_t height) {
  if (width > 0 && height > 0) return {};
  return invalid_argument("width and height must be positive, not ", width, " and ", height);
}

uint64_t step_of(const Image& image) {
  if (image.step != 0) return image.step;
  const PixelEncoding* pixels = detail::find_named(pixel_encodings, image.encoding);
  return pixels ? uint64_t{image.width} * pixels->bytes_per_pixel : 0;
}

std::string_view format_of(const EncodedImage& image) {
  return image.format.empty() ? detail::detect_image_format(image.contents) : image.format;
}

std::span<const double> distortion_of(const Pinhole& camera) {
  const DistortionModel* model = detail::find_named(distortion_models, camera.distortion_model);
  if (!camera.distortion.empty() || !model) return camera.distortion;
  return std::span(no_distortion).first(model->coefficients);
}

}  // namespace

template <>
constexpr auto field_table<CameraCalibration> = FieldTable(
    "foxglove.CameraCalibration", field("timestamp", &CameraCalibration::timestamp),
    field("width", &CameraCalibration::width), field("height", &CameraCalibration::height),
    field("distortion_model", &CameraCalibration::distortion_model),
    field("D", &CameraCalibration::distortion), field("K", &CameraCalibration::intrinsics),
    field("R", &CameraCalibration::rectification), field("P", &CameraCalibration::projection),
    field("frame_id", &CameraCalibration::frame_id));

namespace detail {

template <>
struct Adapter<Image> {
  static constexpr std::string_view name = "Image";

  static Status check(const Image& image) {
    const PixelEncoding* pixels = find_named(pixel_encodings, image.encoding);
    if (!pixels) return not_in_table("encoding", image.encoding, pixel_encodings);
    TR_TRY(check_size(image.width, image.height));
    if (pixels->chroma != Chroma::own && image.width % 2 != 0) {
      return invalid_argument("width must be even for ", image.encoding, ", not ", image.width);
    }
    if (pixels->chroma == Chroma::squares && image.height % 2 != 0) {
      return invalid_argument("height must be even for ", image.encoding, ", not ", image.height);
    }
    const uint64_t row_size = uint64_t{image.width} * pixels->bytes_per_pixel;
    if (row_size > UINT32_MAX) return invalid_argument("width is too large: ", image.width);
    const uint64_t step = step_of(image);
    if (step < row_size) {
      return invalid_argument("step is ", step, ", but a row has ", row_size, " bytes");
    }
    const uint64_t plane = step * image.height;
    const uint64_t chroma_plane = pixels->chroma == Chroma::squares ? plane / 2 : 0;
    if (image.data.size() >= plane && image.data.size() - plane == chroma_plane) return {};
    return invalid_argument("data has ", count_of(image.data.size(), "byte"), ", but ", image.width,
                            " by ", image.height, " pixels of ", image.encoding, " need ",
                            plane + chroma_plane);
  }

  static RawImage to_wire(const Image& image, int64_t time_ns) {
    return {.timestamp = foxglove::timestamp_of(image, time_ns),
            .width = Fixed32{image.width},
            .height = Fixed32{image.height},
            .encoding = image.encoding,
            .step = static_cast<Fixed32>(step_of(image)),
            .data = image.data,
            .frame_id = image.frame_id};
  }
};

template <>
struct Adapter<EncodedImage> {
  static constexpr std::string_view name = "EncodedImage";

  static Status check(const EncodedImage& image) {
    if (image.contents.empty()) return invalid_argument("contents is empty");
    const std::string_view format = format_of(image);
    if (format.empty()) return invalid_argument("contents is not JPEG, PNG, WebP or AVIF");
    if (std::ranges::count(image_formats, format) > 0) return {};
    return not_one_of("format", format, image_formats);
  }

  static CompressedImage to_wire(const EncodedImage& image, int64_t time_ns) {
    return {foxglove::timestamp_of(image, time_ns), image.contents, format_of(image),
            image.frame_id};
  }
};

template <>
struct Adapter<Pinhole> {
  static constexpr std::string_view name = "Pinhole";

  static Status check(const Pinhole& camera) {
    TR_TRY(check_size(camera.width, camera.height));
    const double fy = camera.fy.value_or(camera.fx);
    if (camera.fx <= 0 || fy <= 0 || !std::isfinite(camera.fx + fy)) {
      return invalid_argument("fx and fy must be positive and finite, not ", camera.fx, " and ",
                              fy);
    }
    if (!std::isfinite(camera.cx.value_or(0) + camera.cy.value_or(0))) {
      return invalid_argument("cx and cy must be finite");
    }
    const DistortionModel* model = find_named(distortion_models, camera.distortion_model);
    if (!model) return not_in_table("distortion_model", camera.distortion_model, distortion_models);
    const size_t count = distortion_of(camera).size();
    if (count >= model->coefficients &&
        count <= model->coefficients + model->optional_coefficients) {
      return {};
    }
    return invalid_argument("distortion has ", count_of(count, "coefficient"), ", but ",
                            model->name, " takes ", model->coefficients);
  }

  static CameraCalibration to_wire(const Pinhole& camera, int64_t time_ns) {
    const double fx = camera.fx;
    const double fy = camera.fy.value_or(fx);
    const double cx = camera.cx.value_or(camera.width / 2.0);
    const double cy = camera.cy.value_or(camera.height / 2.0);
    return {.timestamp = foxglove::timestamp_of(camera, time_ns),
            .width = Fixed32{camera.width},
            .height = Fixed32{camera.height},
            .distortion_model = camera.distortion_model,
            .distortion = distortion_of(camera),
            .intrinsics = {fx, 0, cx, 0, fy, cy, 0, 0, 1},
            .rectification = {1, 0, 0, 0, 1, 0, 0, 0, 1},
            .projection = {fx, 0, cx, 0, 0, fy, cy, 0, 0, 0, 1, 0},
            .frame_id = camera.frame_id};
  }
};

template struct BuiltinEncoder<Image>;
template struct BuiltinEncoder<EncodedImage>;
template struct BuiltinEncoder<Pinhole>;

}  // namespace detail
}  // namespace tailrace
