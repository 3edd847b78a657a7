#pragma once

#include <array>
#include <string_view>

#include "base/bytes.h"

// Tells a file's format from its first bytes.

namespace tailrace::detail {

inline constexpr std::array<std::string_view, 4> image_formats = {"jpeg", "png", "webp", "avif"};
inline constexpr std::array<std::string_view, 4> model_media_types = {
    "model/gltf-binary", "model/gltf+json", "model/obj", "model/stl"};

/// One of image_formats, or empty.
std::string_view detect_image_format(Bytes contents);

/// One of model_media_types, or empty.
std::string_view detect_model_media_type(Bytes contents);

bool looks_like_mp4(Bytes contents);

}  // namespace tailrace::detail
