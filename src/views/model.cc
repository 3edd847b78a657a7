#include "views/model.h"

#include <cmath>

#include "types/file_formats.h"
#include "views/assimp_scene.h"
#include "views/gltf.h"
#include "views/texture.h"

namespace tailrace::views {
namespace {

/// One use of a mesh by a node.
struct Part {
  const aiMesh& mesh;
  aiMatrix4x4 model_from_mesh;
};

void find_parts(const aiScene& scene, const aiNode& node, const aiMatrix4x4& model_from_parent,
                std::vector<Part>& parts) {
  const aiMatrix4x4 model_from_node = model_from_parent * node.mTransformation;
  for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
    const aiMesh& mesh = *scene.mMeshes[index];
    if ((mesh.mPrimitiveTypes & aiPrimitiveType_TRIANGLE) != 0) {
      parts.push_back({mesh, model_from_node});
    }
  }
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) {
    find_parts(scene, *child, model_from_node, parts);
  }
}

Color to_color(const aiColor4D& color, bool is_linear) {
  const auto level = [is_linear](double value) {
    if (!is_linear) return to_color_level(value);
    return to_color_level(value <= 0.0031308 ? value * 12.92
                                             : 1.055 * std::pow(value, 1 / 2.4) - 0.055);
  };
  return {level(color.r), level(color.g), level(color.b), to_color_level(color.a)};
}

/// glTF's colours are linear, and a vertex's is multiplied by its material's.
void add_colors(const aiMesh& part, const aiColor4D& material, bool is_gltf, Mesh& mesh) {
  if (!part.HasVertexColors(0)) {
    mesh.colors.insert(mesh.colors.end(), part.mNumVertices, to_color(material, is_gltf));
    return;
  }
  for (const aiColor4D& color : std::span(part.mColors[0], part.mNumVertices)) {
    mesh.colors.push_back(to_color(is_gltf ? color * material : color, is_gltf));
  }
}

void add_geometry(const Part& part, Mesh& mesh) {
  const auto first = static_cast<uint32_t>(mesh.positions.size());
  const aiMatrix3x3 linear(part.model_from_mesh);
  const aiMatrix3x3 for_normals = aiMatrix3x3(linear).Inverse().Transpose();
  for (size_t i = 0; i < part.mesh.mNumVertices; ++i) {
    const aiVector3D position = part.model_from_mesh * part.mesh.mVertices[i];
    const aiVector3D normal =
        part.mesh.mNormals ? for_normals * part.mesh.mNormals[i] : aiVector3D();
    mesh.positions.push_back({position.x, position.y, position.z});
    mesh.normals.push_back({normal.x, normal.y, normal.z});
  }
  // A mirror would turn each triangle inside out.
  const bool mirrors = linear.Determinant() < 0;
  for (const aiFace& face : std::span(part.mesh.mFaces, part.mesh.mNumFaces)) {
    if (face.mNumIndices != 3) continue;
    for (const int corner : {0, mirrors ? 2 : 1, mirrors ? 1 : 2}) {
      mesh.indices.push_back(first + face.mIndices[corner]);
    }
  }
}

std::vector<Part> parts_of(const AssimpScene& scene) {
  std::vector<Part> parts;
  find_parts(*scene, *(*scene).mRootNode, {}, parts);
  return parts;
}

Result<Mesh> flatten(const AssimpScene& scene, const std::vector<Part>& parts, bool is_gltf,
                     size_t room) {
  uint64_t vertices = 0;
  uint64_t corners = 0;
  for (const Part& part : parts) {
    vertices += part.mesh.mNumVertices;
    corners += uint64_t{part.mesh.mNumFaces} * 3;
  }
  if (corners == 0) return unsupported("it has no triangles");
  TR_TRY(check_room("it", vertices * Mesh::vertex_bytes + corners * sizeof(uint32_t), room));
  Mesh mesh;
  mesh.positions.reserve(vertices);
  mesh.normals.reserve(vertices);
  mesh.colors.reserve(vertices);
  mesh.indices.reserve(corners);
  for (const Part& part : parts) {
    add_geometry(part, mesh);
    add_colors(part.mesh, scene.base_color(part.mesh), is_gltf, mesh);
  }
  TR_TRY(complete(mesh));
  return mesh;
}

/// assimp makes a vertex of each corner, which takes as little as two bytes of the file, and a
/// node of each group.
uint64_t estimate_obj_bytes(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n\f";
  uint64_t bytes = 0;
  bool lists_corners = false;
  for (size_t start = text.find_first_not_of(blanks); start != std::string_view::npos;) {
    const size_t end = text.find_first_of(blanks, start);
    const std::string_view word = text.substr(start, end - start);
    if (word.front() >= 'a' && word.front() <= 'z') {
      lists_corners = word.starts_with('f') || word.starts_with('l') || word.starts_with('p');
      if (word.starts_with('g') || word.starts_with('o') || word.starts_with('u')) {
        bytes += assimp_object_bytes;
      }
    } else if (lists_corners) {
      bytes += Mesh::vertex_bytes;
    }
    start = text.find_first_not_of(blanks, end);
  }
  return bytes;
}

Result<AssimpScene> open_scene(Bytes file, std::string_view media_type, size_t room,
                               GltfTextures* textures = nullptr) {
  TR_TRY(check_room("its file", file.size(), room));
  if (media_type == "model/stl") return AssimpScene::read(file, "stl");
  if (media_type == "model/obj") {
    TR_TRY(check_room("it", estimate_obj_bytes(to_text(file)), room));
    return AssimpScene::read(file, "obj");
  }
  TR_ASSIGN(const std::string reduced, reduce_gltf(file, room, textures));
  return AssimpScene::read(to_bytes(reduced), reduced.starts_with("glTF") ? "glb" : "gltf");
}

/// By the image that each is painted with, if any.
std::map<std::optional<uint64_t>, std::vector<Part>> group_by_image(const AssimpScene& scene,
                                                                    const GltfTextures& textures) {
  std::map<std::optional<uint64_t>, std::vector<Part>> groups;
  for (const Part& part : parts_of(scene)) {
    const auto found = textures.by_material.find(scene.material_name(part.mesh));
    const bool is_painted = found != textures.by_material.end() && part.mesh.HasTextureCoords(0);
    groups[is_painted ? std::optional(found->second) : std::nullopt].push_back(part);
  }
  return groups;
}

void add_texture(const std::vector<Part>& parts, Bytes file, size_t room, Mesh& mesh) {
  Result<Pixels> texture = decode_texture(file, room);
  if (!texture.ok()) return;
  mesh.texture = *std::move(texture);
  mesh.uvs.reserve(mesh.positions.size());
  for (const Part& part : parts) {
    // assimp has moved glTF's origin to the bottom.
    for (const aiVector3D& uv : std::span(part.mesh.mTextureCoords[0], part.mesh.mNumVertices)) {
      mesh.uvs.push_back({uv.x, 1 - uv.y});
    }
  }
}

}  // namespace

Result<std::vector<Mesh>> import_textured_model(Bytes file, std::string_view media_type,
                                                size_t room) {
  std::vector<Mesh> meshes;
  const std::string_view detected = detail::detect_model_media_type(file);
  if (!detected.starts_with("model/gltf")) {
    TR_ASSIGN(meshes.emplace_back(), import_model(file, media_type, room));
    return meshes;
  }
  GltfTextures textures;
  TR_ASSIGN(const AssimpScene scene, open_scene(file, detected, room, &textures));
  for (const auto& [image, parts] : group_by_image(scene, textures)) {
    TR_ASSIGN(Mesh mesh, flatten(scene, parts, true, room));
    mesh.media_type = detected;
    if (image) add_texture(parts, to_bytes(textures.images.at(*image)), room, mesh);
    room -= std::min(room, mesh.held_bytes());
    meshes.push_back(std::move(mesh));
  }
  if (meshes.empty()) return unsupported("it has no triangles");
  return meshes;
}

Result<Mesh> import_collada(Bytes file, size_t room) {
  TR_TRY(check_room("its file", file.size(), room));
  TR_ASSIGN(const AssimpScene scene, AssimpScene::read(file, "dae"));
  return flatten(scene, parts_of(scene), false, room);
}

Result<Mesh> import_model(Bytes file, std::string_view media_type, size_t room) {
  const std::string_view detected = detail::detect_model_media_type(file);
  if (!detected.empty()) media_type = detected;
  if (std::ranges::count(detail::model_media_types, media_type) == 0) {
    return unsupported("it is not glTF, GLB, OBJ or STL; its media type is \"",
                       printable(media_type), '"');
  }
  TR_ASSIGN(const AssimpScene scene, open_scene(file, media_type, room));
  TR_ASSIGN(Mesh mesh, flatten(scene, parts_of(scene), media_type.starts_with("model/gltf"), room));
  mesh.media_type = media_type;
  return mesh;
}

}  // namespace tailrace::views
