#include "views/gltf.h"

#include <simdjson.h>

#include <algorithm>
#include <set>
#include <vector>

#include "base/base64.h"
#include "base/json_writer.h"
#include "views/model.h"

namespace tailrace::views {
namespace {

using Element = simdjson::dom::element;
using Member = simdjson::simdjson_result<Element>;
using simdjson::SUCCESS;

constexpr size_t glb_header_size = 20;  // The file's, and that of its first chunk, which is JSON.
constexpr size_t max_json_depth = 64;
constexpr size_t max_node_depth = 256;

std::vector<Element> items_of(const Member& list) {
  std::vector<Element> items;
  if (simdjson::dom::array array; list.get(array) == SUCCESS) {
    for (const Element item : array) items.push_back(item);
  }
  return items;
}

uint64_t number_or(const Member& member, uint64_t otherwise) {
  return member.is_uint64() ? member.get_uint64().value_unsafe() : otherwise;
}

std::string_view text_of(const Member& member) {
  return member.is_string() ? member.get_string().value_unsafe() : "";
}

bool is_kept(std::string_view key) {
  static const std::set<std::string_view> kept = {"asset",
                                                  "version",
                                                  "scene",
                                                  "scenes",
                                                  "nodes",
                                                  "children",
                                                  "matrix",
                                                  "translation",
                                                  "rotation",
                                                  "scale",
                                                  "mesh",
                                                  "meshes",
                                                  "primitives",
                                                  "attributes",
                                                  "POSITION",
                                                  "NORMAL",
                                                  "COLOR_0",
                                                  "indices",
                                                  "mode",
                                                  "material",
                                                  "materials",
                                                  "pbrMetallicRoughness",
                                                  "baseColorFactor",
                                                  "accessors",
                                                  "componentType",
                                                  "normalized",
                                                  "count",
                                                  "type",
                                                  "sparse",
                                                  "values",
                                                  "bufferView",
                                                  "bufferViews",
                                                  "byteOffset",
                                                  "byteLength",
                                                  "byteStride",
                                                  "buffer",
                                                  "buffers",
                                                  "uri"};
  return kept.contains(key);
}

Status copy_kept(Element value, bool with_uvs, JsonWriter& json);
Status copy_members(Element value, bool with_uvs, JsonWriter& json);

/// Names each by its index, since assimp numbers them anew.
Status copy_materials(Element list, JsonWriter& json) {
  json.begin_array();
  for (size_t index = 0; const Element material : items_of(Element(list))) {
    TR_TRY(copy_members(material, true, json.begin_object().member("name", concat(index++))));
    json.end_object();
  }
  json.end_array();
  return {};
}

Status copy_members(Element value, bool with_uvs, JsonWriter& json) {
  simdjson::dom::object object;
  if (value.get(object) != SUCCESS) return {};
  for (const auto [key, member] : object) {
    if (!is_kept(key) && !(with_uvs && key == "TEXCOORD_0")) continue;
    // Sums of larger ones could wrap around.
    const bool is_size = key == "count" || key.starts_with("byte");
    if (is_size && number_or(Element(member), UINT64_MAX) > INT32_MAX) {
      return damaged("a ", key, " in it is not a valid size");
    }
    json.key(key);
    TR_TRY(with_uvs && key == "materials" ? copy_materials(member, json)
                                          : copy_kept(member, with_uvs, json));
  }
  return {};
}

Status copy_kept(Element value, bool with_uvs, JsonWriter& json) {
  if (value.is_object()) {
    TR_TRY(copy_members(value, with_uvs, json.begin_object()));
    json.end_object();
  } else if (simdjson::dom::array array; value.get(array) == SUCCESS) {
    json.begin_array();
    for (const Element item : array) TR_TRY(copy_kept(item, with_uvs, json));
    json.end_array();
  } else {
    json.raw(simdjson::minify(value));
  }
  return {};
}

Status check_needs(Element root) {
  if (!text_of(root["asset"]["version"]).starts_with("2.")) return unsupported("it is not glTF 2");
  for (Element extension : items_of(root["extensionsRequired"])) {
    const std::string_view name = text_of(Element(extension));
    const auto is_about = [&](std::string_view word) {
      return name.find(word) != std::string_view::npos;
    };
    if (!is_about("_materials_") && !is_about("_texture_") && !is_about("_lights_")) {
      return unsupported("it needs the glTF extension ", printable(name));
    }
  }
  for (const Element buffer : items_of(root["buffers"])) {
    const std::string_view uri = text_of(buffer["uri"]);
    if (!uri.empty() && !uri.starts_with("data:")) {
      return unsupported("it refers to \"", printable(uri), "\", and no other file is ever read");
    }
  }
  return {};
}

/// Fails unless the nodes form trees of a bounded depth.
Status check_nodes(Element root) {
  const std::vector<Element> nodes = items_of(root["nodes"]);
  Status no_tree = damaged("its nodes do not form a tree");
  const size_t none = nodes.size();
  std::vector<size_t> parents(nodes.size(), none);
  for (size_t node = 0; node < nodes.size(); ++node) {
    for (Element child : items_of(nodes[node]["children"])) {
      const uint64_t index = number_or(Element(child), none);
      if (index >= none || parents[index] != none) return no_tree;
      parents[index] = node;
    }
  }
  for (size_t above : parents) {
    for (size_t depth = 0; above != none; above = parents[above]) {
      if (++depth == max_node_depth) return damaged("its nodes form a loop, or nest too deeply");
    }
  }
  for (const Element scene : items_of(root["scenes"])) {
    std::set<uint64_t> seen;
    for (Element top : items_of(scene["nodes"])) {
      const uint64_t index = number_or(Element(top), none);
      if (index >= none || parents[index] != none || !seen.insert(index).second) return no_tree;
    }
  }
  return {};
}

/// Sizes are doubles, whose sums cannot wrap around.
Result<double> size_of_mesh(Element mesh, const std::vector<Element>& accessors, bool with_uvs) {
  const auto count_in = [&](const Member& reference) {
    const uint64_t index = number_or(reference, accessors.size());
    return index < accessors.size() ? number_or(accessors[index]["count"], 0) : 0;
  };
  double size = 0;
  for (const Element primitive : items_of(mesh["primitives"])) {
    const Member attributes = primitive["attributes"];
    const uint64_t vertices = count_in(attributes["POSITION"]);
    if (vertices == 0) return damaged("one of its primitives has no positions");
    for (const char* name : {"NORMAL", "COLOR_0", with_uvs ? "TEXCOORD_0" : "POSITION"}) {
      if (attributes[name].error() == SUCCESS && count_in(attributes[name]) != vertices) {
        return damaged("a primitive's ", name, " and POSITION differ in their counts");
      }
    }
    size += static_cast<double>(assimp_object_bytes + vertices * Mesh::vertex_bytes +
                                count_in(primitive["indices"]) * sizeof(uint32_t));
  }
  return size;
}

Status check_size(Element root, size_t room, bool with_uvs) {
  constexpr uint64_t largest_element = 64;
  const std::vector<Element> accessors = items_of(root["accessors"]);
  const std::vector<Element> nodes = items_of(root["nodes"]);
  const size_t objects = nodes.size() + items_of(root["materials"]).size();
  auto size = static_cast<double>(objects * assimp_object_bytes);
  for (const Element accessor : accessors) {
    const Member sparse = accessor["sparse"];
    if (sparse.error() != SUCCESS) continue;
    if (!sparse["indices"].is_object() || !sparse["values"].is_object()) {
      return damaged("a sparse accessor lacks its indices or values");
    }
    size += static_cast<double>(number_or(accessor["count"], 0) * largest_element);
  }
  std::vector<double> mesh_sizes;
  for (const Element mesh : items_of(root["meshes"])) {
    TR_ASSIGN(mesh_sizes.emplace_back(), size_of_mesh(mesh, accessors, with_uvs));
  }
  for (const Element node : nodes) {
    const uint64_t index = number_or(node["mesh"], mesh_sizes.size());
    if (index < mesh_sizes.size()) size += mesh_sizes[index];
  }
  return check_room("it", static_cast<uint64_t>(std::min(size, 0x1p63)), room);
}

struct Chunks {
  std::string_view json;
  std::string_view rest;  ///< With its chunks' headers.
};

Result<Chunks> split_chunks(Bytes file) {
  const std::string_view text = to_text(file);
  if (!text.starts_with("glTF")) return Chunks{text};
  const size_t size = text.size() < glb_header_size ? text.size() : load<uint32_t>(&file[12]);
  if (glb_header_size + size > text.size()) return damaged("it is cut short");
  const size_t padded_end = std::min(glb_header_size + (size + 3) / 4 * 4, text.size());
  return Chunks{text.substr(glb_header_size, size), text.substr(padded_end)};
}

std::string join_chunks(std::string json, std::string_view rest) {
  json.resize((json.size() + 3) / 4 * 4, ' ');
  std::string file = "glTF";
  for (const size_t number :
       {size_t{2}, glb_header_size + json.size() + rest.size(), json.size()}) {
    const auto word = static_cast<uint32_t>(number);
    file += to_text(std::as_bytes(std::span(&word, 1)));
  }
  append(file, "JSON", json, rest);
  return file;
}

/// Empty unless it is a data URI in base64.
Buffer decode_uri(std::string_view uri) {
  constexpr std::string_view mark = ";base64,";
  const size_t start = uri.find(mark);
  Buffer bytes;
  if (!uri.starts_with("data:") || start == std::string_view::npos ||
      !decode_base64(uri.substr(start + mark.size()), &bytes)) {
    bytes.clear();
  }
  return bytes;
}

/// Reads textures apart from assimp. One that is in another file, or is damaged, is left out.
class TextureFinder {
 public:
  /// `rest` is as in Chunks.
  TextureFinder(Element root, std::string_view rest)
      : root_(root),
        binary_(rest.substr(std::min(rest.size(), chunk_header_size))),
        buffers_(items_of(root["buffers"])),
        views_(items_of(root["bufferViews"])) {}

  GltfTextures find(size_t room) {
    const std::vector<Element> textures = items_of(root_["textures"]);
    const std::vector<Element> images = items_of(root_["images"]);
    GltfTextures found;
    for (size_t index = 0; const Element material : items_of(root_["materials"])) {
      const std::string name = concat(index++);
      const Member use = material["pbrMetallicRoughness"]["baseColorTexture"];
      const uint64_t texture = number_or(use["index"], UINT64_MAX);
      if (texture >= textures.size() || number_or(use["texCoord"], 0) != 0) continue;
      const Member webp = textures[texture]["extensions"]["EXT_texture_webp"]["source"];
      const uint64_t image = number_or(textures[texture]["source"], number_or(webp, UINT64_MAX));
      if (image >= images.size()) continue;
      if (!found.images.contains(image)) {
        room -= found.images.emplace(image, file_of(images[image], room)).first->second.size();
      }
      found.by_material[name] = image;
    }
    return found;
  }

 private:
  static constexpr size_t chunk_header_size = 8;

  /// Empty if it has none of at most `room` bytes.
  std::string file_of(Element image, size_t room) {
    const Buffer own = decode_uri(text_of(image["uri"]));
    const std::string_view file =
        own.empty() ? view_at(number_or(image["bufferView"], UINT64_MAX)) : to_text(own.bytes());
    return std::string(file.size() <= room ? file : "");
  }

  std::string_view view_at(uint64_t index) {
    if (index >= views_.size()) return {};
    const Element view = views_[index];
    const uint64_t buffer = number_or(view["buffer"], UINT64_MAX);
    if (buffer >= buffers_.size()) return {};
    const std::string_view uri = text_of(buffers_[buffer]["uri"]);
    if (!decoded_.contains(buffer)) decoded_[buffer] = decode_uri(uri);
    const std::string_view bytes = uri.empty() ? binary_ : to_text(decoded_[buffer].bytes());
    const uint64_t offset = std::min(number_or(view["byteOffset"], 0), bytes.size());
    return bytes.substr(offset, number_or(view["byteLength"], 0));
  }

  const Element root_;
  const std::string_view binary_;
  const std::vector<Element> buffers_;
  const std::vector<Element> views_;
  std::map<uint64_t, Buffer> decoded_;
};

}  // namespace

Result<std::string> reduce_gltf(Bytes file, size_t room, GltfTextures* textures) {
  TR_ASSIGN(const Chunks chunks, split_chunks(file));
  simdjson::dom::parser parser;
  Element root;
  simdjson::error_code error = parser.allocate(chunks.json.size(), max_json_depth);
  if (error == SUCCESS) error = parser.parse(chunks.json.data(), chunks.json.size()).get(root);
  if (error != SUCCESS) return damaged("its JSON is damaged: ", simdjson::error_message(error));

  TR_TRY(check_needs(root));
  std::string kept;
  JsonWriter json(kept);
  TR_TRY(copy_kept(root, textures != nullptr, json));
  TR_TRY(check_nodes(root));
  TR_TRY(check_size(root, room, textures != nullptr));
  if (textures) *textures = TextureFinder(root, chunks.rest).find(room);
  if (chunks.rest.empty()) return kept;
  return join_chunks(std::move(kept), chunks.rest);
}

}  // namespace tailrace::views
