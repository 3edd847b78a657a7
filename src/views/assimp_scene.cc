#include "views/assimp_scene.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>

#include <algorithm>
#include <list>
#include <mutex>

#include "base/errors.h"
#include "base/shared_library.h"
#include "base/utf8.h"

namespace tailrace::views {
namespace {

struct Library {
  decltype(&aiImportFileExWithProperties) import_file = nullptr;
  decltype(&aiReleaseImport) release = nullptr;
  decltype(&aiGetErrorString) last_error = nullptr;
  decltype(&aiGetMaterialColor) material_color = nullptr;
  decltype(&aiGetMaterialString) material_text = nullptr;
  decltype(&aiCreatePropertyStore) create_settings = nullptr;
  decltype(&aiReleasePropertyStore) release_settings = nullptr;
  decltype(&aiSetImportPropertyInteger) set_integer = nullptr;
};

Result<Library> load_library() {
  SharedLibrary assimp(TAILRACE_assimp_FILE);
  const Library found{TR_FIND(assimp, aiImportFileExWithProperties),
                      TR_FIND(assimp, aiReleaseImport),
                      TR_FIND(assimp, aiGetErrorString),
                      TR_FIND(assimp, aiGetMaterialColor),
                      TR_FIND(assimp, aiGetMaterialString),
                      TR_FIND(assimp, aiCreatePropertyStore),
                      TR_FIND(assimp, aiReleasePropertyStore),
                      TR_FIND(assimp, aiSetImportPropertyInteger)};
  if (assimp.is_whole()) return found;
  return unsupported("models need the library ", assimp.name(), ", which cannot be loaded");
}

const Result<Library>& library() {
  static const Result<Library> loaded = load_library();
  return loaded;
}

/// A file system of one file. assimp's own way to read from memory falls back on the real one.
class OnlyFile {
 public:
  OnlyFile(std::string name, Bytes content) : name_(std::move(name)), content_(content) {}
  OnlyFile(const OnlyFile&) = delete;
  OnlyFile& operator=(const OnlyFile&) = delete;

  aiFileIO* system() { return &system_; }

 private:
  struct Stream {
    aiFile file;
    Bytes content;
    size_t position = 0;
  };

  static Stream& stream_of(aiFile* file) { return *reinterpret_cast<Stream*>(file->UserData); }

  static size_t read(aiFile* file, char* to, size_t size, size_t count) {
    Stream& stream = stream_of(file);
    const Bytes rest = stream.content.subspan(stream.position);
    count = size == 0 ? 0 : std::min(count, rest.size() / size);
    std::ranges::copy(to_text(rest.first(size * count)), to);
    stream.position += size * count;
    return count;
  }

  static aiReturn seek(aiFile* file, size_t offset, aiOrigin origin) {
    Stream& stream = stream_of(file);
    if (origin == aiOrigin_CUR) offset += stream.position;
    if (origin == aiOrigin_END) offset += stream.content.size();
    if (offset > stream.content.size()) return aiReturn_FAILURE;
    stream.position = offset;
    return aiReturn_SUCCESS;
  }

  static aiFile* open(aiFileIO* system, const char* name, const char* /*mode*/) {
    OnlyFile& self = *reinterpret_cast<OnlyFile*>(system->UserData);
    if (name != self.name_) return nullptr;
    Stream& stream = self.streams_.emplace_back();
    stream.content = self.content_;
    stream.file = {.ReadProc = read,
                   .WriteProc = [](aiFile*, const char*, size_t, size_t) { return size_t{0}; },
                   .TellProc = [](aiFile* file) { return stream_of(file).position; },
                   .FileSizeProc = [](aiFile* file) { return stream_of(file).content.size(); },
                   .SeekProc = seek,
                   .FlushProc = [](aiFile*) {},
                   .UserData = reinterpret_cast<char*>(&stream)};
    return &stream.file;
  }

  const std::string name_;
  const Bytes content_;
  std::list<Stream> streams_;
  aiFileIO system_ = {open, [](aiFileIO*, aiFile*) {}, reinterpret_cast<char*>(this)};
};

}  // namespace

Result<AssimpScene> AssimpScene::read(Bytes file, std::string_view extension) {
  TR_TRY(library().status());
  // No line of a model can spell this name, and so none can include the model in itself.
  const std::string name = concat("the\nmodel.", extension);
  OnlyFile only(name, file);

  const std::shared_ptr<aiPropertyStore> settings(library()->create_settings(),
                                                  library()->release_settings);
  library()->set_integer(settings.get(), AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, 1);

  static std::mutex mutex;  // The library keeps one error for all threads.
  const std::scoped_lock lock(mutex);
  const aiScene* scene =
      library()->import_file(name.c_str(), aiProcess_ValidateDataStructure | aiProcess_Triangulate,
                             only.system(), settings.get());
  if (!scene) return damaged("it is damaged: ", printable(valid_utf8(library()->last_error())));
  AssimpScene owner;
  owner.scene_.reset(scene, library()->release);
  owner.is_collada_ = extension == "dae";
  return owner;
}

aiColor4D AssimpScene::base_color(const aiMesh& mesh) const {
  aiColor4D color(1);
  if (mesh.mMaterialIndex >= scene_->mNumMaterials) return color;
  const aiMaterial* material = scene_->mMaterials[mesh.mMaterialIndex];
  if (!is_collada_) {
    library()->material_color(material, AI_MATKEY_BASE_COLOR, &color);
  } else if (material_name(mesh) != AI_DEFAULT_MATERIAL_NAME) {
    library()->material_color(material, AI_MATKEY_COLOR_DIFFUSE, &color);
  }
  return color;
}

std::string AssimpScene::material_name(const aiMesh& mesh) const {
  aiString name;
  if (mesh.mMaterialIndex < scene_->mNumMaterials) {
    library()->material_text(scene_->mMaterials[mesh.mMaterialIndex], AI_MATKEY_NAME, &name);
  }
  return name.C_Str();
}

}  // namespace tailrace::views
