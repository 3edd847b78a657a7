#pragma once

#include "store/latest_at.h"

/// Gives the state of a Rerun entity as a message of one of our built-in types, so that a view
/// needs to know only those. docs/rerun.md lists what each conversion keeps.
namespace tailrace::archetypes {

/// What to make. An entity may be several at once, such as a camera and an image.
enum class Kind : uint8_t {
  image,         ///< Image or EncodedImage
  tensor,        ///< Tensor
  camera,        ///< Pinhole
  mesh,          ///< Mesh3D
  asset,         ///< Asset3D
  video_stream,  ///< CompressedVideo
  video_asset,   ///< AssetVideo
};

bool is_entity(const store::Channel& channel);

/// Whether it is a Rerun entity with nothing of that kind so far, such as a camera before its first
/// picture.
bool lacks(const store::Latest& state, Kind kind);

/// `state` with the fields that the type would have, had it been logged with our SDK. Its time and
/// channel stay. A state with no archetype of that kind, such as any MCAP message, comes back as it
/// is. Fails, naming the cause, if our type cannot hold the data.
Result<store::Latest> convert(const store::Latest& state, Kind kind);

}  // namespace tailrace::archetypes
