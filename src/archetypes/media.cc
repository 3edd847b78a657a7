// Text, images, tensors and video.

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <array>

#include "archetypes/components.h"
#include "archetypes/conversions.h"
#include "tailrace/types.h"

namespace tailrace::archetypes {
namespace {

using columns::Cell;

template <typename Key, typename Value, size_t Size>
std::optional<Value> look_up(const std::array<std::pair<Key, Value>, Size>& table,
                             const std::type_identity_t<Key>& wanted) {
  for (const auto& [key, value] : table) {
    if (key == wanted) return value;
  }
  return std::nullopt;
}

// The numbers of Rerun's enums PixelFormat, ColorModel, ChannelDatatype and VideoCodec.

constexpr auto pixel_formats = std::to_array<std::pair<int64_t, std::string_view>>({
    {26, "nv12"},
    {27, "yuyv"},
    {30, "mono8"},
    {41, "mono8"},
    {128, "bayer_rggb8"},
    {129, "bayer_bggr8"},
    {130, "bayer_gbrg8"},
    {131, "bayer_grbg8"},
});

enum Model : uint8_t { gray = 1, rgb = 2, rgba = 3, bgr = 4, bgra = 5 };
enum Channel : uint8_t { u8 = 6, u16 = 8, f32 = 34 };

constexpr auto encodings = std::to_array<std::pair<std::pair<int64_t, int64_t>, std::string_view>>({
    {{gray, u8}, "mono8"},
    {{gray, u16}, "mono16"},
    {{gray, f32}, "32FC1"},
    {{rgb, u8}, "rgb8"},
    {{rgba, u8}, "rgba8"},
    {{bgr, u8}, "bgr8"},
    {{bgra, u8}, "bgra8"},
});

constexpr auto codecs = std::to_array<std::pair<int64_t, std::string_view>>(
    {{0x61766331, "h264"}, {0x68657631, "h265"}, {0x76703039, "vp9"}, {0x61763031, "av1"}});

struct Variant {
  std::string_view name;
  ElementType element_type;
  arrow::Type::type column_type;
};

/// Apart from U8, which is a blob. Halves were widened when they were read.
constexpr auto tensor_variants = std::to_array<Variant>({
    {"U16", ElementType::uint16, arrow::Type::UINT16},
    {"U32", ElementType::uint32, arrow::Type::UINT32},
    {"U64", ElementType::uint64, arrow::Type::UINT64},
    {"I8", ElementType::int8, arrow::Type::INT8},
    {"I16", ElementType::int16, arrow::Type::INT16},
    {"I32", ElementType::int32, arrow::Type::INT32},
    {"I64", ElementType::int64, arrow::Type::INT64},
    {"F16", ElementType::float32, arrow::Type::FLOAT},
    {"F32", ElementType::float32, arrow::Type::FLOAT},
    {"F64", ElementType::float64, arrow::Type::DOUBLE},
});

Status set_elements(Tensor& tensor, const Cell& buffer) {
  if (!buffer["U8"].is_null()) {
    tensor.element_type = ElementType::uint8;
    tensor.data = buffer["U8"].bytes();
    return {};
  }
  for (const auto& [name, element_type, column_type] : tensor_variants) {
    const auto [column, first, count] = buffer[name].elements();
    if (column == nullptr || column->type->id() != column_type) continue;
    tensor.element_type = element_type;
    const size_t size = element_size(element_type);
    if (count > 0)
      tensor.data = {column->GetValues<std::byte>(1, (column->offset + first) * size),
                     count * size};
    return {};
  }
  return unsupported("the tensor's elements are of no known type");
}

}  // namespace

Result<std::string_view> encoding_of(const Cell& format, bool is_depth) {
  if (format.is_null()) return damaged("the image has no format");
  if (const std::optional<int64_t> pixels = format["pixel_format"].integer()) {
    if (const auto encoding = look_up(pixel_formats, *pixels)) return *encoding;
    return unsupported("no image encoding matches the pixel_format ", *pixels);
  }
  const int64_t model = format["color_model"].integer().value_or(gray);
  const int64_t channel = format["channel_datatype"].integer().value_or(u8);
  if (is_depth && channel == u16) return std::string_view("16UC1");
  if (const auto encoding = look_up(encodings, {model, channel})) return *encoding;
  return unsupported("no image encoding matches the color_model ", model,
                     " with the channel_datatype ", channel);
}

Converted to_image(const Entity& entity) {
  const Cell format = entity["format"];
  TR_ASSIGN(const std::string_view encoding,
            encoding_of(format, entity.archetype() == "DepthImage"));
  return entity.as(Image{.width = static_cast<uint32_t>(format["width"].integer().value_or(0)),
                         .height = static_cast<uint32_t>(format["height"].integer().value_or(0)),
                         .encoding = encoding,
                         .data = entity["buffer"].bytes(),
                         .frame_id = entity.frame()});
}

Converted to_encoded_image(const Entity& entity) {
  return entity.as(EncodedImage{.contents = entity["blob"].bytes(), .frame_id = entity.frame()});
}

Converted to_tensor(const Entity& entity) {
  const Cell data = entity["data"];
  std::vector<uint64_t> shape;
  for (const Cell& extent : data["shape"].items()) shape.push_back(extent.integer().value_or(-1));
  std::vector<std::string_view> names;
  for (const Cell& name : data["names"].items()) names.push_back(to_text(name.bytes()));
  Tensor tensor{.shape = shape, .dimension_names = names};
  TR_TRY(set_elements(tensor, data["buffer"]));
  return entity.as(tensor);
}

Converted to_compressed_video(const Entity& entity) {
  const std::optional<int64_t> codec = entity["codec"].integer();
  if (!codec) return damaged("the video stream has no codec");
  const std::optional<std::string_view> format = look_up(codecs, *codec);
  if (!format) return unsupported("the video stream's codec is none of H.264, H.265, VP9 and AV1");
  return entity.as(CompressedVideo{
      .data = entity["sample"].bytes(), .format = *format, .frame_id = entity.frame()});
}

Converted to_asset_video(const Entity& entity) {
  return entity.as(AssetVideo{entity["blob"].bytes()});
}

}  // namespace tailrace::archetypes
