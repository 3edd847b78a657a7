#pragma once

#include <assimp/scene.h>

#include <memory>
#include <string>

#include "base/bytes.h"
#include "tailrace/status.h"

namespace tailrace::views {

/// A model that assimp has read, checked and cut into triangles. The library is loaded on first
/// use, since that takes longer than a small query.
class AssimpScene {
 public:
  /// `extension` picks the format. Any other file that the model names appears not to exist.
  static Result<AssimpScene> read(Bytes file, std::string_view extension);

  const aiScene& operator*() const { return *scene_; }
  /// Of its material. White if that has none, or is not in the model's own file.
  aiColor4D base_color(const aiMesh& mesh) const;
  std::string material_name(const aiMesh& mesh) const;

 private:
  std::shared_ptr<const aiScene> scene_;
  bool is_collada_ = false;
};

}  // namespace tailrace::views
