#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "tailrace/types/builtin.h"

namespace tailrace {

// NOLINTBEGIN(readability-redundant-member-init): see builtin.h.

/// Pixels, row by row from the top.
struct Image {
  uint32_t width = 0;
  uint32_t height = 0;
  /// As in ROS: "rgb8", "bgra8", "mono8", "mono16", "32FC1", "yuyv", "nv12", "bayer_rggb8" and
  /// more.
  std::string_view encoding = {};
  std::span<const std::byte> data = {};
  uint32_t step = 0;  ///< Bytes from one row to the next. By default, rows have no padding.
  std::string_view frame_id = {};
  std::optional<int64_t> timestamp_ns = {};
};

/// The bytes of an image file.
struct EncodedImage {
  std::span<const std::byte> contents = {};
  std::string_view format = {};  ///< "jpeg", "png", "webp" or "avif". By default, detected.
  std::string_view frame_id = {};
  std::optional<int64_t> timestamp_ns = {};
};

/// A camera's calibration. Lengths are in pixels. In its frame, x is right, y down and z ahead.
struct Pinhole {
  uint32_t width = 0;
  uint32_t height = 0;
  double fx = 0;
  std::optional<double> fy = {};  ///< By default, `fx`.
  std::optional<double> cx = {};  ///< By default, half of `width`.
  std::optional<double> cy = {};  ///< By default, half of `height`.
  /// Or "rational_polynomial", "kannala_brandt" or "fisheye62".
  std::string_view distortion_model = "plumb_bob";
  std::span<const double> distortion = {};  ///< The model's coefficients. By default, zeros.
  std::string_view frame_id = {};
  std::optional<int64_t> timestamp_ns = {};
};

// NOLINTEND(readability-redundant-member-init)

template <>
struct Encoder<Image> : detail::BuiltinEncoder<Image> {};
template <>
struct Encoder<EncodedImage> : detail::BuiltinEncoder<EncodedImage> {};
template <>
struct Encoder<Pinhole> : detail::BuiltinEncoder<Pinhole> {};

}  // namespace tailrace
