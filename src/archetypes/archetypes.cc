#include "archetypes/archetypes.h"

#include <algorithm>
#include <array>

#include "archetypes/conversions.h"

namespace tailrace::archetypes {
namespace {

struct Conversion {
  Kind kind;
  std::string_view archetype;
  std::string_view member;  ///< One that shows that an entity has the archetype.
  Converted (*convert)(const Entity&);

  std::string field() const { return concat(archetype, ':', member); }
};

constexpr auto conversions = std::to_array<Conversion>({
    {Kind::image, "Image", "buffer", to_image},
    {Kind::image, "DepthImage", "buffer", to_image},
    {Kind::image, "SegmentationImage", "buffer", to_image},
    {Kind::image, "EncodedImage", "blob", to_encoded_image},
    {Kind::image, "EncodedDepthImage", "blob", to_encoded_image},
    {Kind::tensor, "Tensor", "data", to_tensor},
    {Kind::camera, "Pinhole", "image_from_camera", to_pinhole},
    {Kind::mesh, "Mesh3D", "vertex_positions", to_mesh},
    {Kind::asset, "Asset3D", "blob", to_asset},
    {Kind::video_stream, "VideoStream", "sample", to_compressed_video},
    {Kind::video_asset, "AssetVideo", "blob", to_asset_video},
});

}  // namespace

bool is_entity(const store::Channel& channel) { return channel.encoding == "rerun"; }

bool lacks(const store::Latest& state, Kind kind) {
  return is_entity(*state.channel) &&
         std::ranges::none_of(conversions, [&](const Conversion& conversion) {
           return conversion.kind == kind && !state[conversion.field()].is_null();
         });
}

Result<store::Latest> convert(const store::Latest& state, Kind kind) {
  for (const Conversion& conversion : conversions) {
    if (conversion.kind != kind || state[conversion.field()].is_null()) continue;
    return conversion.convert(Entity(state, conversion.archetype));
  }
  return state;
}

}  // namespace tailrace::archetypes
